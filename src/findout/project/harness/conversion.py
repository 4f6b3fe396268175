"""Whether recorded lessons changed anything: the overrides first, and then later runs."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import Any

from findout.memory.dead_ends import read_entries as read_dead_ends
from findout.project.harness import rounds
from findout.project.harness.effect import Effect, effect_of
from findout.project.harness.lessons import mine
from findout.project.harness.recurrence import Recurrence, recurrence
from findout.project.harness.traces import Trace
from findout.store import overrides
from findout.store.records import Record
from findout.store.text import count, shorten
from findout.store.workspace import Store

_MOST_UNCONVERTED = 5
_CAVEAT = (
    "Before and after is no experiment: other things change too, and a gotcha is picked when it is "
    "at its worst."
)


class Event(Record):
    """A merged patch that cites a lesson. The latency counts rounds since it was first gathered."""

    lesson: str
    text: str
    round: str
    paths: list[str]
    latency_rounds: int
    reverted: bool


class DeadEnd(Record):
    """`converted` if a merged patch names it. `turned_back` lists the runs that it stopped."""

    slug: str
    converted: bool
    turned_back: list[str]


class Unconverted(Record):
    lesson: str
    text: str
    rounds: int


class Conversion(Record):
    rounds_total: int
    rounds_live: int
    rounds_applied: int
    lessons_total: int
    lessons_converted: int
    conversion_rate: float | None
    median_latency_rounds: float | None
    harness_policy: dict[str, Any]
    events: list[Event]
    dead_ends: list[DeadEnd]
    top_unconverted: list[Unconverted]
    recurrence: list[Recurrence]
    notes: list[str]

    def lines(self) -> Iterator[str]:
        yield (
            f"{self.lessons_converted} of {count(self.lessons_total, 'lesson')} led to a merged "
            f"patch, in {self.rounds_applied} of {count(self.rounds_total, 'round')}."
        )
        measured = {each.lesson: each for each in self.recurrence}
        for event in self.events:
            yield f"  {event.lesson}{' (reverted)' * event.reverted}  {shorten(event.text, 120)}"
            if event.lesson in measured:
                yield f"    {measured[event.lesson].in_words}"
        if self.top_unconverted:
            yield "No patch yet for:"
            yield from (f"  {e.lesson}  {shorten(e.text, 120)}" for e in self.top_unconverted)
        stopping = [each for each in self.dead_ends if each.turned_back]
        yield f"{len(stopping)} of {count(len(self.dead_ends), 'dead end')} turned a repeat back."
        yield from (f"  {each.slug}: in {', '.join(each.turned_back)}" for each in stopping)
        yield from self.notes


def conversion(store: Store) -> Conversion:
    mined = mine(store)
    notes = list(mined.notes)
    every = rounds.read_rounds(store, notes)
    live = [each for each in every if each.is_live]
    texts: dict[str, str] = {}
    first: dict[str, int] = {}
    seen: Counter[str] = Counter()
    events: dict[str, Event] = {}
    effects: dict[str, Effect | None] = {}
    patched = ""
    for number, round in enumerate(live):
        evidence = rounds.read_evidence(store, round.round_id)
        texts |= evidence
        first = dict.fromkeys(evidence, number) | first
        seen.update(evidence.keys())
        effect = effect_of(store, round)
        if not effect and round.status not in ("applied", "reverted"):
            continue
        effects[round.round_id] = effect
        entries = list(filter(_changes_behaviour, rounds.read_entries(store, round.round_id)))
        patched += "".join(f"{e.get('content')}\n{' '.join(rounds.cited_by(e))}\n" for e in entries)
        for name in (name for name in first if name not in events):
            if paths := [str(e.get("path")) for e in entries if name in rounds.cited_by(e)]:
                events[name] = Event(
                    lesson=name,
                    text=texts[name],
                    round=round.round_id,
                    paths=paths,
                    latency_rounds=number - first[name],
                    reverted=bool(effect.until) if effect else round.status == "reverted",
                )
    measured = _recurrences(list(events.values()), effects, mined.traces)
    latencies = [each.latency_rounds for each in events.values()]
    return Conversion(
        rounds_total=len(every),
        rounds_live=len(live),
        rounds_applied=len(effects),
        lessons_total=len(texts),
        lessons_converted=len(events),
        conversion_rate=_share(len(events), len(texts)),
        median_latency_rounds=median(latencies) if latencies else None,
        harness_policy=store.config().harness.to_json(),
        events=list(events.values()),
        dead_ends=[_dead_end(each.slug, patched, mined.traces) for each in read_dead_ends(store)],
        top_unconverted=[
            Unconverted(lesson=name, text=texts[name], rounds=times)
            for name, times in seen.most_common()
            if name not in events
        ][:_MOST_UNCONVERTED],
        recurrence=measured,
        notes=notes + [_CAVEAT] * any(each.p is not None for each in measured),
    )


def _changes_behaviour(entry: dict[str, Any]) -> bool:
    """Not a note in the planning files, which GRD's rounds could write."""
    path = str(entry.get("path"))
    return path.startswith(overrides.FOLDER) or not re.fullmatch(r"\.planning/.*\.md", path)


def _recurrences(
    events: list[Event], effects: dict[str, Effect | None], traces: list[Trace]
) -> list[Recurrence]:
    gotchas = [each for each in events if each.lesson.startswith("gotcha-")]
    return [
        recurrence(each.lesson, each.round, effect, traces, len(gotchas))
        for each in gotchas
        if (effect := effects[each.round])
    ]


def _dead_end(slug: str, patched: str, traces: list[Trace]) -> DeadEnd:
    named = re.compile(rf"(?<![\w-]){re.escape(slug)}(?![\w-])")
    return DeadEnd(
        slug=slug,
        converted=bool(named.search(patched)),
        turned_back=[each.id for each in traces if any(map(named.search, each.refusals))],
    )


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
