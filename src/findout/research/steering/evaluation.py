"""EVAL.md, in GRD's sections. Code writes it from the journal, and nothing reads it back."""

from collections.abc import Iterator

from findout.lab.verdict import Verdict, figure
from findout.research.history import History
from findout.research.wording import caveat_lines, evidence_lines
from findout.store.files import write_if_changed
from findout.store.markdown import inline, table


def write_evaluation(history: History, number: int) -> None:
    if history.store.config().research_eval_report:
        path = history.experiment_folder(number) / "EVAL.md"
        write_if_changed(path, evaluation_text(history, number))


def evaluation_text(history: History, number: int) -> str:
    return "\n\n".join(_blocks(history, number)) + "\n"


def _blocks(history: History, number: int) -> Iterator[str]:
    iteration, verdict = history.judged[number - 1]
    assert history.frame
    assert iteration.takeaway
    contract = history.frame.contract
    metric = inline(contract.metric)
    yield f"iteration={number} metric={metric} verdict={verdict.verdict}"
    yield "## Results"
    gap = "none" if verdict.estimate is None else figure(verdict.estimate - contract.target)
    yield table(
        ["metric", "value", "target", "gap"], [(metric, verdict.measured, contract.goal, gap)]
    )
    yield inline(verdict.reason)
    yield "## Delta vs previous iteration"
    yield _delta(verdict, history.judged[number - 2][1] if number > 1 else None)
    yield "## Reproducibility"
    facts = [*evidence_lines(verdict), *caveat_lines(verdict)] or ["Nothing was measured."]
    yield "\n".join(f"- {inline(fact)}" for fact in facts)
    yield "## Recommendation"
    by = (
        "The model's words, not checked" if iteration.takeaway.by == "model" else "From the verdict"
    )
    yield f"{by}: {inline(iteration.takeaway.content)}"


def _delta(verdict: Verdict, previous: Verdict | None) -> str:
    if previous is None:
        return "This is the first iteration."
    if verdict.estimate is None or previous.estimate is None:
        return "None: one of the two has no estimate."
    return (
        f"{figure(verdict.estimate - previous.estimate)}, from {figure(previous.estimate)} to "
        f"{figure(verdict.estimate)}. This difference was not tested."
    )
