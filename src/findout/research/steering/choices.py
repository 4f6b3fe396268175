"""Reading the answers to a checkpoint. Nothing is recorded unless all of them are valid."""

from findout.research.history import History
from findout.research.repeats import repeat_of
from findout.research.steering.budget import adjust_budget
from findout.research.steering.checkpoint import (
    ADJUST,
    KEEP,
    REVISE,
    Answerer,
    Checkpoint,
    Choice,
    Question,
    Resolution,
)
from findout.research.steering.contract_edits import edited_frame, require_unfrozen
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.text import one_line, shorten

_LONGEST_TEXT = 4000
_FORM = '{"q1": {"label": LABEL, "text": TEXT}}'


def resolve(
    history: History, checkpoint: Checkpoint, given: object, *, by: Answerer, how: str
) -> Resolution:
    """A question with no answer takes its recommended option. A wrong answer never does."""
    if not isinstance(given, dict):
        raise refusal(f"they must be one JSON object, as in {_FORM}")
    asked = {question.id: question for question in checkpoint.questions}
    for name, answer in given.items():
        if (checkpoint.point, name) == ("design", "q2") and name not in asked:
            if answer not in (KEEP, {"label": KEEP}):  # one file may answer every design
                require_unfrozen(history)
        elif name not in asked:
            raise refusal(f"{_quoted(name)} was not asked; the questions are {', '.join(asked)}")
    choices = [choice_in(given.get(name), question) for name, question in asked.items()]
    own = checkpoint.point == "hypothesize" and choices[0].label is None and choices[0].text
    if own and (repeat := repeat_of(history, own)):
        raise refusal(f"that hypothesis repeats {repeat['repeats']} ({one_line(repeat['why'])})")
    if checkpoint.point == "design" and len(choices) > 1 and choices[1].text:
        may_revise = any(option.label == REVISE for option in checkpoint.questions[0].options)
        try:
            edited_frame(history, choices[1].text, may_revise=may_revise)
        except ValueError as problem:
            raise refusal(f"q2: {problem}") from None
    resolution = Resolution(checkpoint=checkpoint, choices=choices, by=by, how=how)
    if (checkpoint.point, choices[0].label) == ("decide", ADJUST):
        try:
            adjust_budget(history, resolution)
        except ValueError as problem:
            raise refusal(str(problem)) from None
    history.journal.step("checkpoint", checkpoint.id, resolution.to_json)
    return resolution


def choice_in(answer: object, question: Question) -> Choice:
    fields = answer if isinstance(answer, dict) else {"label": answer}
    label, text = fields.get("label"), fields.get("text")
    if fields.keys() - {"label", "text"} or not isinstance(text, str | None):
        raise refusal(f"{question.id} must be a label, or be written as in {_FORM}")
    text = (text or "").strip().encode(errors="replace").decode()
    if len(text) > _LONGEST_TEXT:
        raise refusal(f"the text of {question.id} is over {_LONGEST_TEXT:,} characters")
    is_blank = label in (None, "")
    found = None if is_blank else _label(str(label), question)
    if found is None and text and question.open:
        return Choice(question=question.id, label=None, text=text)
    if found is None and not is_blank:
        labels = [option.label for option in question.options]
        hint = did_you_mean(shorten(str(label), 200), labels)
        raise refusal(
            f"{_quoted(label)} is not an option of {question.id}"
            + (hint or f", which has {', '.join(map(_quoted, labels))}")
        )
    return Choice(question=question.id, label=found or question.recommended, text=text)


def refusal(problem: str) -> FindoutError:
    return FindoutError(
        "invalid_answer",
        f"Those answers were not accepted: {problem}.",
        "Correct them and answer again; the checkpoint is still waiting.",
    )


def _label(given: str, question: Question) -> str | None:
    """By its words, whatever their case and spacing, or else by its number."""
    known = {str(number): option.label for number, option in enumerate(question.options, 1)}
    known |= {_folded(option.label): option.label for option in question.options}
    return known.get(_folded(given))


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())


def _quoted(value: object) -> str:
    return repr(shorten(one_line(str(value)), 60))
