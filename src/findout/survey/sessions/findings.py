"""A session's findings, which are the findings that decisions use."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AliasChoices, Field, ValidationError, model_validator

from findout.evidence.findings import Findings, Recorded
from findout.evidence.grades import Grade
from findout.evidence.negation import turns_around
from findout.library.operations import Library
from findout.library.quotes.check import LONGEST_QUOTE, check_quote
from findout.library.quotes.numbers import without_derived
from findout.library.terms import terms_of
from findout.store.authored import given_text
from findout.store.errors import FindoutError
from findout.store.records import Authored, Words, describe
from findout.store.text import one_line, shorten
from findout.survey.sessions import sources
from findout.survey.sessions.stored import Session, Tracked
from findout.survey.support.statements import lack_of_support, without_markers
from findout.survey.support.widening import whole_sentences

Given = str | Mapping[str, Any]

MOST_AT_ONCE = 50

_TITLE = 80
_SHORT_WORD = 10


class _Support(Authored):
    source: int | Words = Field(validation_alias=AliasChoices("source", "url"))
    quote: Annotated[str, Field(max_length=LONGEST_QUOTE)] | None = None


class _Finding(Authored):
    claim: Words = Field(validation_alias=AliasChoices("claim", "text", "statement"))
    sources: list[_Support] = Field(default=[], max_length=20)
    disconfirmation: Annotated[str, Field(max_length=4000)] = ""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {"claim": given}
        rest = dict(given)
        own = {key: rest.pop(key) for key in ("source", "url", "quote") if key in rest}
        if isinstance(listed := rest.get("sources", []), list):
            named = (each if isinstance(each, Mapping) else {"source": each} for each in listed)
            rest["sources"] = [*([own] if own else []), *named]
        return rest


@dataclass(frozen=True)
class Prepared:
    """Its sources are read and its quotes located, so storing it will not be refused."""

    claim: str
    support: list[tuple[Tracked, str | None]]
    disconfirmation: str


def title_of(claim: str) -> str:
    return shorten(one_line(claim), _TITLE)


def prepared(library: Library, session: Session, given: Given, place: int) -> Prepared:
    try:
        finding = _Finding.model_validate(given)
        given_text(finding.claim, "claim")
        given_text(finding.disconfirmation, "disconfirmation")
        support = [(_source(library, session, each.source), each.quote) for each in finding.sources]
        Findings(library.store).citing.cite(_entries(library, support), "open", ())
        support = [(each, _widened(library, each.source, quote)) for each, quote in support]
    except ValidationError as error:
        raise FindoutError(
            "bad_finding",
            f"Finding {place}: {describe(error, _Finding)}. Nothing was recorded.",
            'Give a string, or {"claim", "sources": [{"source": NUMBER or URL, "quote"}]}.',
        ) from None
    except FindoutError as error:
        message = f"Finding {place}: {error.message} Nothing was recorded."
        raise FindoutError(error.code, message, error.next) from None
    return Prepared(finding.claim, support, finding.disconfirmation)


def record(
    library: Library, session: Session, given: Sequence[Prepared]
) -> list[tuple[Recorded, str | None]]:
    """Each with why its quotes keep its grade down, if they do. A claim that the session has
    already gains the sources, so a repeated call adds nothing."""
    findings, recorded = Findings(library.store), []
    held = [row for row in findings.rows() if row.id in session.findings and not row.damage]
    by_claim = {" ".join(each.claim.split()): each.id for each in findings.read(held)}
    for each in given:
        entries = _entries(library, [(sources.track(session, s), q) for s, q in each.support])
        if (known := by_claim.get(" ".join(each.claim.split()))) is None:
            grade, doubt = _ceiling(library, each.claim, entries)
            finding = findings.create(
                title_of(each.claim),
                each.claim,
                evidence=grade,
                sources=entries,
                disconfirmation=each.disconfirmation,
                at_most=True,
            )
            session.findings.append(finding.id)
            by_claim[" ".join(each.claim.split())] = finding.id
        else:
            merged = {
                (
                    entry.get("source") or entry.get("url") or entry["text"],
                    entry.get("quote"),
                ): entry
                for entry in (*findings.file(known).entries, *entries)
            }
            grade, doubt = _ceiling(library, each.claim, list(merged.values()))
            finding = findings.update(
                known,
                evidence=grade if entries or (merged and each.disconfirmation) else None,
                sources=list(merged.values()) if entries else None,
                disconfirmation=each.disconfirmation or None,
                at_most=True,
            )
        recorded.append((finding, doubt))
    return recorded


def _widened(library: Library, source: str | None, quote: str | None) -> str | None:
    """One short word stays as it is, and so counts for nothing."""
    if not (source and quote) or (len(terms_of(quote)) < 2 and len(quote) < _SHORT_WORD):
        return quote
    snapshot = library.source(source)
    check = check_quote(snapshot, quote.strip())
    return whole_sentences(snapshot, check) if check.found else quote


def _ceiling(
    library: Library, claim: str, entries: Sequence[Mapping[str, Any]]
) -> tuple[Grade, str | None]:
    """The most that the checks of a survey's statements allow, and why no more."""
    quotes, snapshots = [], {}
    for entry in (each for each in entries if each.get("source") and each.get("quote")):
        with suppress(FindoutError):  # a source that is lost counts toward no grade anyway
            snapshots[entry["source"]] = library.source(entry["source"])
            quotes.append(str(entry["quote"]))
    if not quotes:
        return "CONFIRMED" if entries else "UNVERIFIED", None
    claim, read = without_markers(without_derived(claim)), list(snapshots.values())
    if doubt := lack_of_support(claim, quotes, " ".join(each.text for each in read), read):
        return "LOW", doubt
    if any(turns_around(claim, each) for each in quotes):
        return "REASONED", "one of its quotes says the opposite"
    return "CONFIRMED", None


def _source(library: Library, session: Session, named: int | str) -> Tracked:
    if not (number := re.fullmatch(r"\[?(-?\d{1,9})\]?", str(named))):
        found = sources.look_up(library, session, str(named))
        known = sources.same_in(session, found)
        return known if known and known.source and known.source == found.source else found
    for each in session.sources:
        if each.number == int(number[1]):
            return each
    raise FindoutError(
        "no_such_source",
        f"The session has no source [{number[1]}].",
        "Add the source first, or give its URL.",
    )


def _entries(
    library: Library, support: Sequence[tuple[Tracked, str | None]]
) -> list[dict[str, Any]]:
    """The quote of a page that was not read is left out, since nothing can locate it."""
    return [
        {"tier": each.rating.evidence}
        | ({"source": each.source, "quote": quote or None} if each.source else {"url": each.url})
        for each, (_, quote) in zip(
            sources.numbered(library, [tracked for tracked, _ in support]), support, strict=True
        )
    ]
