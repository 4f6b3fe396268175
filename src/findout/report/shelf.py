"""The findings, quotes and threads that a page cites. Each is on the page once."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

from findout.evidence.finding import Finding
from findout.evidence.findings import Findings
from findout.evidence.grades import GRADES, WITHDRAWN
from findout.evidence.listing import Row
from findout.evidence.policy import policy_of
from findout.evidence.sources import Entry, Scales, Weighed, names_a_thread
from findout.evidence.verdicts import split_reference
from findout.library.quotes.check import QuoteCheck, check_quote
from findout.report.view import Subject, anchor, place
from findout.research.threads import thread_ids
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.front_matter import as_text
from findout.store.workspace import Store

_LINE_ENDS = re.compile(r"\n+")
_MEANINGS = {
    "CONFIRMED": "it has two independent sources, and contrary evidence was looked for",
    "REASONED": "it rests on a source that was read, or on a thread's verdict",
    "LOW": "no checked source bears it out",
    "UNVERIFIED": "it claims no support",
}


@dataclass(frozen=True)
class Citation:
    """One source of a finding. `place` is its quote in the snapshot; `link` leads to its trials."""

    anchor: str
    weighed: Weighed
    place: QuoteCheck | None
    link: str | None

    @property
    def state(self) -> str:
        snapshot = self.weighed.snapshot
        return "retracted" if snapshot and snapshot.retracted else self.weighed.cited.state

    @property
    def name(self) -> str:
        cited = self.weighed.cited
        return cited.title or place(cited.origin or cited.text)

    @property
    def context(self) -> list[str]:
        """What is before the quote, the quote, and what is after it, in whole words."""
        place, snapshot = self.place, self.weighed.snapshot
        assert place and snapshot and place.start is not None and place.end is not None
        before, after = place.before, place.after
        if place.start > len(before):
            before = "\u2026" + re.sub(r"^\S{1,30}(?=\s)", "", before)
        if place.end + len(after) < len(snapshot.text):
            after = re.sub(r"(?<=\s)\S{1,30}\Z", "", after) + "\u2026"
        return [
            _LINE_ENDS.sub(_one_break, each) for each in (before, place.passage, after.rstrip())
        ]


@dataclass(frozen=True)
class Card:
    """With no `finding`, `damage` says why."""

    id: str
    finding: Finding | None
    citations: list[Citation]
    damage: str | None = None

    @property
    def anchor(self) -> str:
        return anchor("finding", self.id)

    @property
    def standing(self) -> str:
        """Its grade, unless it no longer stands."""
        if self.finding is None:
            return "missing"
        return self.finding.status if self.finding.status in WITHDRAWN else self.finding.grade

    @property
    def label(self) -> str:
        assert self.finding
        return self.finding.label


class Shelf:
    def __init__(self, store: Store) -> None:
        self.store, self._findings, self._scales = store, Findings(store), Scales(store)
        self._thread_ids = cache(thread_ids)
        self.cards: dict[str, Card] = {}
        self.passages: dict[tuple[str, str], Citation] = {}
        self.threads: dict[Subject, None] = {}

    @cached_property
    def rows(self) -> list[Row]:
        try:
            return self._findings.rows()
        except FindoutError:  # research.json is damaged, which the audit reports
            return []

    @cached_property
    def _sound_rows(self) -> dict[str, Row]:
        times = Counter(row.id for row in self.rows)
        return {row.id: row for row in self.rows if not row.damage and times[row.id] == 1}

    def every_card(self) -> list[Card]:
        names = (row.id or row.name.partition("-")[0] for row in self.rows)
        return [self.card(name) for name in dict.fromkeys(names)]

    def card(self, finding_id: str) -> Card:
        if finding_id not in self.cards:
            try:
                with plain_os_errors():
                    self.cards[finding_id] = self._read(finding_id)
            except FindoutError as error:
                self.cards[finding_id] = Card(finding_id, None, [], error.message)
        return self.cards[finding_id]

    def passage(self, source: str, text: str) -> Citation:
        """A quote that belongs to no finding."""
        if (source, text) not in self.passages:
            entry = {"source": source, "quote": text.strip(". \u2026")}
            name = f"passage-{len(self.passages) + 1}"
            self.passages[source, text] = self._citation(name, entry, self._scales.weigh(entry, ""))
        return self.passages[source, text]

    def thread(self, reference: str, workspace: str | None = None) -> str | None:
        """The anchor of a thread or of its hypothesis. None if there is no such thread."""
        thread_id, number = split_reference(reference)
        home = Store((self.store.root / workspace).resolve()) if workspace else self.store
        if thread_id not in self._thread_ids(home):
            return None
        self.threads[subject := Subject(home, "thread", thread_id)] = None
        return f"{subject.anchor}--h{number}" if number else subject.anchor

    def _read(self, finding_id: str) -> Card:
        row = self._sound_rows.get(finding_id) or self._findings.row(finding_id)
        file = self._findings.file_of(row)
        weighed = file.weighed(self._scales)
        citations = [
            self._citation(f"{anchor('finding', finding_id)}--{at}", *each)
            for at, each in enumerate(zip(file.entries, weighed, strict=True), 1)
        ]
        return Card(finding_id, file.view(weighed, policy_of(self.store.root)), citations)

    def _citation(self, name: str, entry: Entry, weighed: Weighed) -> Citation:
        place = link = None
        if weighed.snapshot and weighed.cited.quote:
            with suppress(FindoutError):
                place = check_quote(weighed.snapshot, weighed.cited.quote)
        if names_a_thread(entry):
            reference = weighed.cited.thread or as_text(entry["thread"])
            link = self.thread(reference, as_text(entry.get("workspace")))
        return Citation(name, weighed, place, link)


def _one_break(ends: re.Match[str]) -> str:
    """A paragraph's end stays, and a line's goes."""
    return "\n" if len(ends[0]) > 1 else " "


def grades_of(cards: Iterable[Card]) -> dict[str, int]:
    """How many findings have each standing, the strongest first."""
    found = Counter(each.standing for each in cards)
    order = (*reversed(GRADES), *WITHDRAWN, "missing")
    return {name: found[name] for name in order if found[name]}


def grades_in_words(cards: Iterable[Card]) -> str:
    cards = list(cards)
    grades = grades_of(cards)
    said = ", ".join(f"{many:,} {name.lower()}" for name, many in grades.items()) + "."
    for lowest in [name for name in grades if name in _MEANINGS][-1:]:
        said += f" {lowest.capitalize()} means that {_MEANINGS[lowest]}."
    asserted = sum(bool(each.finding and each.finding.asserted) for each in cards)
    unread = f" The grade of {asserted:,} rests on sources that findout did not check."
    return said + unread * bool(asserted)
