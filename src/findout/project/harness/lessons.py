"""Gotchas and runbooks: what the runs and transcripts show, gathered by likeness."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from findout.library.readers.secrets import redact
from findout.library.scan.patterns import find
from findout.project.harness.journals import read_journals
from findout.project.harness.traces import Kind, Sign, Trace
from findout.project.harness.transcripts import read_transcripts
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

_RUNS_TO_RECUR = 2
_MOST_PLACES = 5


class Lesson(Record):
    """`text` is from the latest run that showed it. `evidence` holds files and lines."""

    id: str
    kind: Kind
    topic: str
    text: str
    runs: int
    last_seen: datetime
    evidence: list[str]


@dataclass(frozen=True)
class Mined:
    """The lessons that most runs showed come first. `notes` say what was left out."""

    traces: list[Trace]
    lessons: list[Lesson]
    notes: list[str]


def mine(store: Store) -> Mined:
    notes: list[str] = []
    traces = [*read_journals(store, notes), *read_transcripts(store, notes)]
    lessons = []
    for lesson in _gathered(traces):
        if find(lesson.text):
            notes.append(f"{lesson.evidence[0]} reads like a prompt injection.")
        else:
            lessons.append(lesson)
    lessons.sort(key=lambda each: (each.runs, each.last_seen), reverse=True)
    return Mined(traces, lessons, [f"Left out: {note}" for note in notes])


def _gathered(traces: list[Trace]) -> Iterable[Lesson]:
    """A failure counts once it has come up in two runs. For what worked, one will do."""
    seen: defaultdict[str, list[tuple[Trace, Sign]]] = defaultdict(list)
    for trace in sorted(traces, key=lambda each: each.ended, reverse=True):
        for name, sign in {sign.lesson: sign for sign in trace.signs}.items():
            seen[name].append((trace, sign))
    for name, found in seen.items():
        trace, sign = found[0]
        if sign.kind == "runbook" or len(found) >= _RUNS_TO_RECUR:
            yield Lesson(
                id=name,
                kind=sign.kind,
                topic=sign.topic,
                text=shorten(one_line(redact(sign.text)), 500),
                runs=len(found),
                last_seen=trace.began,
                evidence=[each.where for _, each in found[:_MOST_PLACES]],
            )
