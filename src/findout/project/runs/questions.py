"""Questions for a person, each with a recommended answer."""

from collections.abc import Mapping, Sequence

from findout.research.steering.checkpoint import (
    Answerer,
    Checkpoint,
    Question,
    Resolution,
    options,
)
from findout.research.steering.choices import choice_in, refusal
from findout.store.journal import Journal
from findout.store.text import shorten, visible

# Each question's words, and its options with what they mean. The first option is recommended.
Asked = Mapping[str, Mapping[str, str] | Sequence[str]]


def checkpoint_of(name: str, context: str, asked: Asked, *, open: bool) -> Checkpoint:
    questions = [
        Question(
            f"q{number}",
            ask,
            options(dict(choices) if isinstance(choices, Mapping) else dict.fromkeys(choices, "")),
            "your own answer" if open else "a note",
            open=open,
        )
        for number, (ask, choices) in enumerate(asked.items(), 1)
    ]
    return Checkpoint(name, "seed", 0, 1, visible(context), questions)


def resolve(
    journal: Journal, checkpoint: Checkpoint, given: object, *, by: Answerer, how: str
) -> None:
    """A question with no answer takes its recommended option. A wrong answer never does."""
    asked = {question.id: question for question in checkpoint.questions}
    if not isinstance(given, dict):
        raise refusal('they must be one JSON object, as in {"q1": LABEL}')
    if unknown := next((name for name in given if name not in asked), None):
        known = ", ".join(asked)
        raise refusal(f"{shorten(unknown, 60)!r} was not asked; the questions are {known}")
    choices = [choice_in(given.get(name), question) for name, question in asked.items()]
    resolution = Resolution(checkpoint=checkpoint, choices=choices, by=by, how=how)
    journal.step("checkpoint", checkpoint.id, resolution.to_json)
