"""`check`: whether what a report cites exists, and holds the quotes and numbers given to it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from findout.evidence.negation import seems_opposed
from findout.library.operations import Library
from findout.library.snapshots import Snapshot
from findout.store.errors import FindoutError
from findout.store.text import count, one_line, read_text, shorten
from findout.survey.check.claims import Claim, claims_in
from findout.survey.check.entries import YEAR, Entry
from findout.survey.check.figures import figures_claimed
from findout.survey.check.markers import Marker
from findout.survey.check.relevance import is_on_another_matter, names_another_work
from findout.survey.check.results import Citation, ReportCheck, Sought, State, Uncited
from findout.survey.check.seeking import nearest_passage, seek_figure, seek_quote
from findout.survey.check.sources import Cited, name_of, read_all
from findout.web.crossref import crossref_doi_for
from findout.web.fetch import Fetcher
from findout.web.guard import without_secrets
from findout.web.quality.rating import Rater
from findout.web.retractions import LOOK_UP_FAILED

MOST_BYTES = 2_000_000
MOST_SOURCES = 500
MOST_CITATIONS = 5000

_NO_CITATIONS = (
    "It cites nothing that can be checked. findout looks for links, URLs, DOIs and arXiv ids, "
    "and for markers that lead to a list of references."
)


@dataclass(frozen=True)
class _Use:
    marker: Marker
    source: Cited


def check_report(library: Library, file: str | os.PathLike[str]) -> ReportCheck:
    """What is read is kept in the library."""
    store = library.store
    path, rater = store.locate(file), Rater.of(store)
    if path.suffix.lower() in (".pdf", ".docx", ".doc", ".odt", ".rtf") or (
        not path.is_file() and not path.is_dir()
    ):
        raise FindoutError(
            "unsupported", f"{file} is not a Markdown file.", "Export the report as Markdown."
        )
    claims = claims_in(read_text(path, MOST_BYTES))
    markers = [marker for claim in claims for marker in claim.markers]
    entries = {id(each.entry): each.entry for each in markers if each.entry}
    targets = {key: entry.targets for key, entry in entries.items()}
    names = {name_of(each.target) for each in markers if each.target}
    names |= {name_of(target) for listed in targets.values() for target in listed}
    unlinked = [key for key, listed in targets.items() if not listed]
    _require_within_limits(len(names) + len(unlinked), len(markers))

    fetcher, unresolved = Fetcher(), {}
    for key in unlinked:
        found = _identified(entries[key], fetcher)
        if isinstance(found, Cited):
            unresolved[key] = found
        else:
            targets[key] = [found]
            names.add(name_of(found))
    sources = read_all(library, sorted(names), path.parent)

    def uses(marker: Marker) -> list[Cited]:
        if marker.target:
            return [sources[name_of(marker.target)]]
        if marker.entry is None:
            cause = f"{marker.written} leads to no entry in a list of references. Add one."
            return [Cited(marker.written, failure=("unresolved", cause))]
        key = id(marker.entry)
        return [sources[name_of(target)] for target in targets[key]] or [unresolved[key]]

    citations: list[Citation] = []
    for claim in claims:
        used = {
            each.origin: _Use(marker, each) for marker in claim.markers for each in uses(marker)
        }
        citations += _citations(claim, list(used.values()), rater)
    return ReportCheck(
        ok=bool(citations) and all(each.state == "ok" for each in citations),
        file=store.portable(path),
        problems=[] if citations else [_NO_CITATIONS],
        citations=citations,
        uncited=[
            Uncited(line=claim.line, claim=_brief(claim.text))
            for claim in claims
            if not claim.markers and (claim.quotes or figures_claimed(claim.text))
        ],
    )


def _require_within_limits(sources: int, citations: int) -> None:
    for number, most, noun in (
        (sources, MOST_SOURCES, "source"),
        (citations, MOST_CITATIONS, "citation"),
    ):
        if number > most:
            raise FindoutError(
                "too_large",
                f"The report has {count(number, noun)}, and the limit is {most:,}.",
                "Check it in parts.",
            )


def _identified(entry: Entry, fetcher: Fetcher) -> str | Cited:
    """The DOI of an entry that gives no address, or why there is none."""
    state: State = "unresolved"
    cause = "Its entry gives no URL, DOI or arXiv id"
    if len(entry.words.split()) >= 5 and re.search(YEAR, entry.words):
        try:
            if doi := crossref_doi_for(fetcher, entry.words):
                return doi
            cause += ", and Crossref has no work of that title and author"
        except FindoutError as error:
            state, cause = "unreachable", f"{cause}, and the search failed: {error.message[:-1]}"
    return Cited(_brief(entry.words, 200), failure=(state, f"{cause}. Add its address."))


def _citations(claim: Claim, uses: list[_Use], rater: Rater) -> Iterator[Citation]:
    """A sentence's quotes and numbers may be in any of its sources."""
    sources = [use.source for use in uses]
    if not any(each.snapshot for each in sources):
        quotes, numbers = [], []
    else:
        quotes = [seek_quote(quote, claim.text, sources) for quote in claim.quotes]
        unquoted = claim.text
        for quote in claim.quotes:
            unquoted = unquoted.replace(quote, " ")
        numbers = [seek_figure(each, claim.text, sources) for each in figures_claimed(unquoted)]
    is_all_read = all(each.snapshot and each.snapshot.extent == "full" for each in sources)
    absences = list(_absences(quotes, numbers, is_all_read=is_all_read))
    for use in uses:
        source, snapshot = use.source, use.source.snapshot
        problems = [source.failure] if source.failure else []
        problems += [*_faults(claim, use, snapshot), *absences] if snapshot else []
        is_borne = any(
            each.found and snapshot and each.source == snapshot.id for each in (*quotes, *numbers)
        )
        if snapshot and not is_borne and is_on_another_matter(claim.text, snapshot):
            verdict: State = "mismatch" if snapshot.extent == "full" else "unchecked"
            problems.append((verdict, "What was read of it shares no word with the claim."))
        state = min((state for state, _ in problems), key=get_args(State).index, default="ok")
        nearest = nearest_passage(claim.text, source) if claim.text else None
        notes = [note for note in source.notes if not any(note in text for _, text in problems)]
        if snapshot and claim.text and not nearest and state == "ok":
            notes.append("No passage of it shares a word with the claim.")
        elif nearest and state == "ok" and seems_opposed(claim.text, nearest.text):
            notes.append("The nearest passage seems to say the opposite: read it.")
        yield Citation(
            origin=source.origin,
            state=state,
            problems=[text for _, text in problems],
            line=claim.line,
            marker=_brief(without_secrets(use.marker.written), 100),
            claim=_brief(claim.text),
            exists={"missing": False}.get(source.failure[0]) if source.failure else True,
            source=snapshot and snapshot.id,
            title=snapshot and snapshot.title,
            standing=snapshot and snapshot.standing,
            retracted=snapshot and snapshot.retracted,
            rating=snapshot
            and rater.rate(
                snapshot.origin, retracted=snapshot.retracted, read_from=snapshot.read_from
            ),
            quotes=quotes if snapshot else [],
            numbers=numbers if snapshot else [],
            nearest=nearest,
            notes=notes,
        )


def _absences(
    quotes: list[Sought], numbers: list[Sought], *, is_all_read: bool
) -> Iterator[tuple[State, str]]:
    state: State = "mismatch" if is_all_read else "unchecked"
    where = "the source" if is_all_read else "what could be read"
    for each in quotes:
        if each.negation:
            cause = f'leaves out or puts in a negation ("{each.negation}")'
            yield "mismatch", f'The quote "{_brief(each.text, 300)}" {cause}: "{each.passage}"'
        elif not each.found:
            nearest = f' Nearest: "{each.passage}"' if each.passage else ""
            yield state, f'The quote "{_brief(each.text, 300)}" is not in {where}.{nearest}'
    for each in numbers:
        if not each.found:
            apart = (
                f', except apart from the claim\'s words: "{each.passage}"' if each.passage else "."
            )
            yield state, f"The number {each.text} is not in {where}{apart}"


def _faults(claim: Claim, use: _Use, snapshot: Snapshot) -> Iterator[tuple[State, str]]:
    for note in use.source.notes:
        if (note.startswith(LOOK_UP_FAILED) and not snapshot.retracted) or (
            snapshot.extent == "record" and claim.text and note.startswith("Only the")
        ):
            yield "unchecked", note
    if snapshot.retracted:
        yield "retracted", "This paper has been RETRACTED."
    if use.marker.entry and names_another_work(use.marker.entry, snapshot):
        cause = f'Its entry names another work: its address leads to "{snapshot.title}".'
        yield "mismatch", cause


def _brief(text: str, most: int = 600) -> str:
    return shorten(one_line(text), most)
