"""The views of a journal that GRD's layout has: thread.json, the ledgers and the results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from findout.agents.pending import Ask
from findout.lab.experiment import recorded_trials
from findout.research.finding import finding_text
from findout.research.history import History, Iteration
from findout.research.pending import Gate
from findout.research.steering.checkpoint import Checkpoint
from findout.research.steering.files import as_grds, write_steering_files
from findout.store import formats
from findout.store.files import json_text, write_if_changed
from findout.store.imprint import imprinted
from findout.store.markdown import inline


def write_thread_files(history: History, *, since: int = 1) -> None:
    """thread.json goes last: once it names the journal's head, every other view is current.

    The experiments before `since` are known to have theirs.
    """
    write_steering_files(history)
    for path, text in views_of(history, since):
        write_if_changed(path, text)


def views_of(history: History, since: int = 1) -> Iterator[tuple[Path, str]]:
    folder, iterations = history.folder, history.iterations
    state = _state(history)
    yield folder / "THREAD.md", _thread_text(state)
    yield folder / "HYPOTHESES.md", "\n".join(_ledger(history, iterations))
    if takeaways := [_takeaway(each) for each in iterations if each.takeaway]:
        yield folder / "TAKEAWAYS.md", "\n".join(takeaways)
    for iteration in iterations[max(0, since - 1) :]:
        if iteration.procedure:
            place = history.experiment_folder(iteration.number)
            yield place / "plan.json", json_text(_plan(history, iteration))
            if iteration.verdict:
                yield place / "result.json", json_text(_result(history, iteration))
    if history.has_concluded:
        yield folder / "FINDING.md", imprinted(finding_text(history))
    if persisted := history.journal.find("persist"):
        read, wrote = [each.id for each in history.passages], persisted.get("source")
        yield folder / "kg.json", json_text({"read": read, "wrote": [wrote] if wrote else []})
    yield folder / "thread.json", json_text(state)


def are_current(history: History) -> bool:
    state, finding = history.folder / "thread.json", history.folder / "FINDING.md"
    return (
        finding.exists() and state.exists() and history.journal.head.encode() in state.read_bytes()
    )


def _state(history: History) -> dict[str, Any]:
    brief, settings, pending = history.brief, history.settings, history.pending
    waiting = "paused" if pending else "error" if history.error else "active"
    station = "persist" if history.has_concluded else "run"
    if isinstance(pending, Ask):
        station = "seed" if pending.role == "frame" else pending.role
    elif isinstance(pending, Checkpoint):
        station = pending.point
    return {
        "format": formats.JOURNAL,
        "id": history.id,
        "question": brief.question,
        "status": history.ending or waiting,
        "iteration": max(1, len(history.journal.all("hypothesis"))),
        "maxIterations": history.max_iterations,
        "baseMaxIterations": brief.max_iterations,
        "gates": {"execute": settings.execute_gate, "kg_write": settings.memory_gate},
        "budgetUsed": len(history.journal.all("trial")),
        "currentStation": "finalize" if history.ending else station,
        "pendingGate": pending.gate if isinstance(pending, Gate) else None,
        **({"pendingCheckpoint": as_grds(pending)} if isinstance(pending, Checkpoint) else {}),
        "resurveyCount": len(history.journal.all("resurvey")),
        "createdAt": history.journal.entries[0].at,
        **({"errorReason": history.error["message"]} if history.error else {}),
        "journalHead": history.journal.head,
    }


def _bullets(heading: str, values: dict[str, object]) -> str:
    lines = (f"- **{key}:** {inline(str(value or 'none'))}" for key, value in values.items())
    return "\n".join((heading, "", *lines, ""))


def _thread_text(state: dict[str, Any]) -> str:
    values = {
        "id": state["id"],
        "status": state["status"],
        "iteration": f"{state['iteration']} / {state['maxIterations']}",
        "station": state["currentStation"],
        "pending gate": state["pendingGate"],
        "created": state["createdAt"],
    }
    return _bullets(f"# Research Thread: {inline(state['question'])}", values)


def _ledger(history: History, iterations: list[Iteration]) -> Iterator[str]:
    if iterations:
        assert history.frame
        predicted = history.frame.contract.in_words(history.design)
        yield from (_hypothesis(history, each, predicted) for each in iterations)


def _hypothesis(history: History, iteration: Iteration, predicted: str) -> str:
    number, verdict = iteration.number, iteration.verdict and iteration.verdict.verdict
    values: dict[str, object] = {
        "statement": iteration.hypothesis.statement,
        "rationale": iteration.hypothesis.rationale,
        "predicted_outcome": predicted,
        "parent": f"h{number - 1}" if number > 1 and not history.brief.plan else None,
        "verdict": verdict,
        "origin": "synthesis" if number == 1 and history.brief.hypothesis else "loop",
        "source_node_ids": ", ".join(iteration.hypothesis.cites),
    }
    return _bullets(f"### h{number} (iter {number}) [{verdict or 'testing'}]", values)


def _takeaway(iteration: Iteration) -> str:
    assert iteration.takeaway
    assert iteration.verdict
    values: dict[str, object] = {
        "content": iteration.takeaway.content,
        "evidence": f"{iteration.verdict.verdict}: {iteration.verdict.measured}",
        "written_by": iteration.takeaway.by,
    }
    return _bullets(f"### iter {iteration.number}: {iteration.takeaway.kind}", values)


def _plan(history: History, iteration: Iteration) -> dict[str, Any]:
    assert history.frame
    assert iteration.procedure
    contract, how = (
        history.frame.contract,
        iteration.procedure.commands or iteration.procedure.table,
    )
    assert how
    return {
        "procedure": iteration.hypothesis.statement,
        "metricKey": contract.metric,
        "comparator": contract.comparator,
        "target": contract.target,
        "design": iteration.procedure.design,
        **how.model_dump(mode="json", exclude_defaults=True),
    }


def _result(history: History, iteration: Iteration) -> dict[str, Any]:
    assert history.frame
    assert iteration.verdict
    estimate = iteration.verdict.estimate
    trials = recorded_trials(history.journal, iteration.number)
    return {
        "metrics": {} if estimate is None else {history.frame.contract.metric: estimate},
        **iteration.verdict.to_json(),
        "values": [trial.value for trial in trials],
    }
