"""Reading failures, and what worked, off the journals of every kind of run."""

import re
from collections.abc import Iterator
from pathlib import Path

from findout.lab.verdict import Verdict
from findout.project.harness.traces import CHECKS, EXPERIMENT, Kind, Sign, Trace, moment
from findout.store.errors import FindoutError
from findout.store.journal import Data, Entry, Journal
from findout.store.workspace import Store

_PROJECT_RUNS = ".planning/runs"
_PLACES = (
    ".planning/research/threads",
    ".planning/research/synthesis/runs",
    _PROJECT_RUNS,
    ".research/surveys",
)
# The entries that list the claims which were dropped, and in what kind of run.
_DROPPING = {"stop": "survey", "content": "synthesis"}
_EXCEPTION = re.compile(r"\b\w+(?:Error|Exception)\b[^\n]{0,120}")
_TURNED_BACK = re.compile(r"dead[ _]end|\brepeats\b")

# A sign's kind, topic, pattern and text.
_Found = Iterator[tuple[Kind, str, str, str]]


def read_journals(store: Store, unread: list[str]) -> Iterator[Trace]:
    """Without the harness's own runs. A damaged journal is no evidence, and goes on `unread`."""
    for place in _PLACES:
        for path in sorted((store.root / place).glob("*/journal.jsonl")):
            if place == _PROJECT_RUNS and path.parent.name.startswith("harness-"):
                continue
            try:
                yield _trace(store, path)
            except FindoutError as error:
                unread.append(error.message)


def _trace(store: Store, path: Path) -> Trace:
    journal = Journal(path)
    entries = journal.entries
    trace = Trace(path.parent.name, moment(entries[0].at), moment(entries[-1].at))
    for line, entry in enumerate(entries, 1):
        trace.topics |= _topics(entry)
        where = f"{store.portable(path)}:{line}"
        trace.signs += [Sign(*found, where) for found in _signs(entry, journal)]
        trace.refusals += filter(None, [_refusal(entry)])
    return trace


def _topics(entry: Entry) -> set[str]:
    if entry.kind in ("answer", "task", "rejected_answer", "failed_call"):
        return {entry.data["role"]} if "role" in entry.data else set()
    if entry.kind in _DROPPING and "dropped" in entry.data:
        return {_DROPPING[entry.kind]}
    return {"verdict": {EXPERIMENT}, "work_checked": {CHECKS}}.get(entry.kind, set())


def _signs(entry: Entry, journal: Journal) -> _Found:
    data = entry.data
    match entry.kind:
        case "rejected_answer":
            role, problem = data["role"], data["problem"]
            yield "gotcha", role, problem, f"The {role} answer was rejected: {problem}"
        case "failed_call" if data["cause"] in ("timeout", "failed"):  # no advice mends an outage
            said = f"The back end failed at {data['role']}: {data['message']}"
            yield "gotcha", data["role"], data["cause"], said
        case "turned_back":
            said = f"A hypothesis was turned back, as it repeats {data['repeats']}."
            yield "gotcha", "hypothesize", "dead end", said
        case "verdict" | "attempt":
            yield from _of_verdict(entry, journal)
        case "work_checked" | "merge_checked":
            yield from _of_checks(data, is_merge=entry.kind == "merge_checked")
        case kind if kind in _DROPPING:
            for reason in (each["reason"] for each in data.get("dropped", ())):
                said = f"A {_DROPPING[kind]} dropped a claim: {reason}"
                yield "gotcha", _DROPPING[kind], reason, said


def _of_verdict(entry: Entry, journal: Journal) -> _Found:
    verdict = Verdict.model_validate(entry.data)
    if verdict.verdict == "inconclusive" and verdict.cause:
        raised = _EXCEPTION.findall(verdict.reason)[-1:]
        pattern = " ".join([verdict.cause, *raised])
        yield "gotcha", EXPERIMENT, pattern, f"An experiment was inconclusive: {verdict.reason}"
    elif entry.kind == "verdict" and verdict.verdict == "supported" and not verdict.doubts:
        numbers = range(1, len(journal.all("hypothesis")) + 1)
        for number in (each for each in numbers if journal.find("verdict", each) is entry.data):
            statement = (journal.find("hypothesis", number) or {})["statement"]
            commands = (journal.find("procedure", number) or {}).get("commands")
            how = f" It ran `{commands['run']}`." if commands else ""
            yield (
                "runbook",
                EXPERIMENT,
                statement,
                f"Supported: {statement} ({verdict.measured}).{how}",
            )


def _of_checks(outcome: Data, *, is_merge: bool) -> _Found:
    if cause := outcome.get("cause"):
        raised = _EXCEPTION.findall(" ".join(r.get("output", "") for r in outcome["results"]))[-1:]
        said = f"An agent's work was refused ({cause}): {outcome['why']} {''.join(raised)}"
        yield "gotcha", CHECKS, " ".join([cause, *raised]), said
    elif not is_merge:
        passed = [each["check"] for each in outcome["results"] if each["status"] == "passed"]
        if commands := sorted({check["run"] for check in passed if check.get("run")}):
            listed = ", ".join(f"`{command}`" for command in commands)
            yield "runbook", CHECKS, " ".join(commands), f"An agent's work passed {listed}."


def _refusal(entry: Entry) -> str | None:
    data = entry.data
    if entry.kind == "turned_back":
        return str(data["repeats"])
    if entry.kind == "stop":
        error = data.get("error") or data
        return str(error["message"]) if error.get("code") == "dead_end" else None
    if entry.kind == "verdict":
        return str(data["reason"]) if data.get("cause") == "dead_end" else None
    if entry.kind == "rejected_answer" and _TURNED_BACK.search(data["problem"]):
        return str(data["problem"])
    return None
