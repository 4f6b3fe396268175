"""Views of how a thread was steered: GRD's files, and the lines for FINDING.md."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from findout.research.history import History
from findout.research.steering.checkpoint import Checkpoint, Resolution, checkpoint_lines
from findout.store.files import json_text, write_if_changed
from findout.store.journal import Data
from findout.store.markdown import fenced, inline
from findout.store.text import count

_TYPES = {
    "seed": "clarification",
    "hypothesize": "selection",
    "design": "approval",
    "decide": "branch",
}


def write_steering_files(history: History) -> None:
    lines = []
    resolved_at = [entry.at for entry in history.journal.entries if entry.kind == "checkpoint"]
    for resolution, at in zip(history.resolutions, resolved_at, strict=True):
        name = resolution.checkpoint.id
        answers = [
            {
                "questionId": c.question,
                "label": c.label,
                "text": c.text,
                "answeredBy": resolution.by,
            }
            for c in resolution.choices
        ]
        line = as_grds(resolution.checkpoint) | {"answers": answers, "resolvedAt": at}
        if speeches := [
            each for each in history.journal.all("panel") if each["checkpoint"] == name
        ]:
            line["discussionFile"] = file = f"discussions/{name}.md"
            text = "\n\n".join(_discussion(resolution, speeches)) + "\n"
            write_if_changed(history.folder / file, text)
        lines.append(json.dumps(line) + "\n")
    if lines:
        write_if_changed(history.folder / "checkpoints.jsonl", "".join(lines))
    for iteration in history.iterations:
        for attempt in range(1, iteration.repairs + 1):
            path = history.experiment_folder(iteration.number) / f"debug-attempt-{attempt}.json"
            write_if_changed(path, json_text(_attempt(history, iteration.number, attempt)))


def as_grds(checkpoint: Checkpoint) -> dict[str, Any]:
    return {"checkpoint_version": 1, "type": _TYPES[checkpoint.point], **asdict(checkpoint)}


def steering_lines(history: History) -> Iterator[str]:
    for resolution in history.resolutions:
        yield (
            f"**checkpoint {resolution.checkpoint.id}:** {inline(_chosen(resolution))} "
            f"({resolution.by}: {inline(resolution.how)})"
        )
    for each in history.journal.all("repair"):
        yield f"**h{each['iteration']} was repaired after:** {inline(each['trigger'])}"
    for each in history.journal.all("resurvey"):
        failures = "".join(f"; not fetched: {inline(failure)}" for failure in each["failures"])
        yield (
            f"**re-survey after h{each['after']} ({each['cause']}):** "
            f"{count(len(each['passages']), 'passage')}, "
            f"{count(len(each['fetched']), 'new source')}{failures}"
        )


def _chosen(resolution: Resolution) -> str:
    return "; ".join(": ".join(filter(None, (c.label, c.text))) for c in resolution.choices)


def _discussion(resolution: Resolution, speeches: list[Data]) -> Iterator[str]:
    yield f"# The panel at {resolution.checkpoint.id}"
    yield fenced("\n".join(checkpoint_lines(resolution.checkpoint)))
    for each in speeches:
        yield f"## Round {each['round']}: {inline(each['member'])}"
        if "absent" in each:
            yield f"Absent: {inline(each['absent'])}"
        else:
            yield "\n".join(f"- {name}: {inline(label)}" for name, label in each["votes"].items())
            yield f"Reason: {inline(each['reason'])}"
    yield "## Outcome"
    yield f"Chosen: {inline(_chosen(resolution))} ({resolution.how})."


def _attempt(history: History, number: int, attempt: int) -> Data:
    repair = history.journal.find("repair", [number, attempt])
    assert repair
    outcome = history.journal.find("attempt", [number, attempt])
    return {
        "attempt": attempt,
        "maxDepth": repair["depth"],
        "trigger": {"reason": repair["trigger"]},
        "fixed": outcome is not None and outcome["estimate"] is not None,
        "folder": history.scripts_folder(number, attempt).name,
    }
