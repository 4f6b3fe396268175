"""What each of the four checkpoints shows and asks."""

from findout.research.answers import Clarification
from findout.research.gates import numbered
from findout.research.history import History
from findout.research.proposals import Frame, Hypothesis, Procedure
from findout.research.steering import checkpoint as labels
from findout.research.steering.budget import may_add_iterations
from findout.research.steering.checkpoint import Question, options
from findout.research.steering.checkpoints import Asked
from findout.research.steering.contract_edits import EDITABLE
from findout.store.budgets import Budget
from findout.store.text import count, one_line

_MOST_DIFF_LINES = 200


def at_seed(history: History, frame: Frame, unclear: list[Clarification]) -> Asked:
    context = [
        f"Question: {one_line(history.brief.question)}",
        f"Read as: {frame.mode} mode, in which {_supported_means(history, frame)}",
    ]
    asked = [(each.ask, dict.fromkeys(each.options, "")) for each in unclear]
    asked.append(("Is that the question that you mean?", {labels.AS_READ: "keep this reading"}))
    return context, [
        Question(f"q{number}", ask, options(described), "what you mean", open=True)
        for number, (ask, described) in enumerate(asked, 1)
    ]


def at_hypothesize(history: History, candidates: list[Hypothesis]) -> Asked:
    described = options({each.statement: each.rationale for each in candidates})
    ask = "Which hypothesis should be tested?"
    return _so_far(history), [Question("q1", ask, described, "a hypothesis of your own", open=True)]


def at_design(history: History, procedure: Procedure, *, may_revise: bool) -> Asked:
    assert history.frame
    assert history.latest
    context = [
        f"Hypothesis: {one_line(history.latest.hypothesis.statement)}",
        f"Contract: {one_line(history.frame.contract.in_words(procedure.design))}",
    ]
    if procedure.table:
        context.append(f"Table: {procedure.table.model_dump_json(exclude_defaults=True)}")
    for name, text in procedure.files.items():
        # Numbered, so that a script's own text cannot pass for the checkpoint's.
        lines = text.removesuffix("\n").split("\n")
        context += [f"--- {name}", *(f"{at:4}  {line}" for at, line in enumerate(lines, 1))]
    arms = procedure.commands.arms if procedure.commands else {}
    context += [f"Command ({arm}): {one_line(command)}" for arm, command in arms.items()]
    is_gated = procedure.commands and history.settings.execute_gate
    described = {
        labels.APPROVE: "go on to the gate, which only a person passes" if is_gated else "go on",
        **({labels.REVISE: "have it designed again"} if may_revise else {}),
        labels.ABORT: "abandon it, and run nothing more",
    }
    questions = [Question("q1", "Is this the experiment?", options(described), "what to change")]
    if not history.is_frozen:
        ask = "Keep the contract? It is frozen before the first trial."
        edits = f"edits such as `target: 0.6; comparator: >=`, to {', '.join(EDITABLE)}"
        questions.append(Question("q2", ask, options({labels.KEEP: ""}), edits, open=True))
    return context, questions


def at_decide(history: History) -> Asked:
    left = count(history.max_iterations - len(history.judged), "iteration")
    pivot = {labels.PIVOT: "survey again, and try a different approach"}
    described = {
        labels.CONTINUE: f"{left} left",
        **({} if history.brief.plan or history.brief.change else pivot),
        labels.STOP: "finish with the verdicts so far",
    }
    if change := history.brief.change:
        described[labels.STOP] = "try no more changes" + (
            ", and run the final tests" if change.screen or change.holdout else ""
        )
    if may_add_iterations(history):
        described[labels.ADJUST] = (
            f"{labels.MORE_ITERATIONS} more iterations; or, with text such as 4h, a new budget"
        )
    elif history.settings.budget != Budget():
        described[labels.ADJUST] = "go on, with a new total as the text, such as 4h"
    return _so_far(history), [Question("q1", "Go on?", options(described), "what to try next")]


def at_change(history: History, number: int, statement: str) -> Asked:
    diff = history.diff_path(number).read_bytes()
    lines = numbered(diff)
    if len(lines) > _MOST_DIFF_LINES:
        lines[_MOST_DIFF_LINES:] = [f"(the rest is in experiments/{number}/change.diff)"]
    described = {labels.APPROVE: "measure it", labels.SKIP: "drop it, and go on to the next"}
    question = Question("q1", "Is it worth its trials?", options(described), "what to try next")
    return [f"Change: {one_line(statement)}", *lines], [question]


def _supported_means(history: History, frame: Frame) -> str:
    return f"supported means {one_line(frame.contract.in_words(history.design or frame.design))}"


def _so_far(history: History) -> list[str]:
    assert history.frame
    lines = [f"{one_line(history.brief.question)} ({_supported_means(history, history.frame)})"]
    for iteration, verdict in history.judged[-10:]:
        statement = one_line(iteration.hypothesis.statement)
        lines += [
            f"h{iteration.number} {verdict.verdict}: {statement}",
            f"   {one_line(verdict.reason)}",
        ]
    return lines
