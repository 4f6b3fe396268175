"""A session's sources: read where they can be, asserted where they cannot, and numbered once."""

import re
from collections.abc import Iterator, Sequence

from findout.evidence.citations.formats import citation
from findout.evidence.citations.reference import Reference, asserted_reference, reference_of
from findout.library import snapshots
from findout.library.batch import remote
from findout.library.operations import Library
from findout.store import markdown
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.survey.markup import remark
from findout.survey.sessions.stored import Session, Tracked
from findout.web.guard import without_credentials, without_secrets
from findout.web.identifiers import key_or_self
from findout.web.quality.rating import TIERS, Rater, Rating
from findout.web.sites import host_of

_LONGEST_URL = 2000
# For whoever runs findout, and not for a report's reader.
_ADVICE = re.compile(r" [A-Z][^.]* with --origin[^.]*\.")


class Numbered(Record):
    """`problem` says why it is asserted. `warnings` are what reading it showed. It `counts`
    as read unless it is asserted, retracted, or known only by its record."""

    number: int
    url: str
    source: str | None
    state: str
    counts: bool
    problem: str | None
    warnings: list[str]
    reference: Reference
    rating: Rating


def look_up(library: Library, session: Session, named: str) -> Tracked:
    """With the number 0 if the session lacks it. A path is never opened: a model may name one."""
    named = named.strip()
    if snapshots.is_id(named):
        return Tracked(number=0, url=library.source(named).origin, source=named)
    wanted = remote(named) if len(named) <= _LONGEST_URL and named.isprintable() else None
    if (
        wanted is None
        or not re.match("https?://", wanted.origin, re.I)
        or not host_of(wanted.origin)
    ):
        if wanted is None and (held := _in_library(library, named)):
            return Tracked(number=0, url=named, source=held)
        raise FindoutError(
            "bad_url",
            f"{shorten(one_line(without_credentials(named)), 80)!r} is not an http(s) URL, a DOI, "
            "an arXiv id or a source in the library.",
            "Give the page's whole address. Ingest a local file first, and give its id.",
        )
    url = without_secrets(wanted.origin)
    if (known := same_in(session, Tracked(number=0, url=url))) and known.source:
        return known
    ingested = library.ingest([wanted.origin])
    source = next((each.id for each in ingested.sources), None) or _in_library(library, url)
    problem = None if source else ingested.failed[0].reason
    return Tracked(number=0, url=url, source=source, problem=problem)


def same_in(session: Session, source: Tracked) -> Tracked | None:
    key = key_or_self(source.url)
    return next((each for each in session.sources if key_or_self(each.url) == key), None)


def track(session: Session, source: Tracked) -> Tracked:
    """One that is there already keeps its number, and the snapshot that was first read."""
    if (known := same_in(session, source)) is None:
        numbers = (session.last_number, *(each.number for each in session.sources))
        session.last_number = max(numbers) + 1
        session.sources.append(source.model_copy(update={"number": session.last_number}))
        return session.sources[-1]
    if known.source is None:
        known.source, known.problem = source.source, source.problem
    for detail in ("title", "author", "date", "site_name"):
        setattr(known, detail, getattr(source, detail) or getattr(known, detail))
    return known


def numbered(library: Library, sources: Sequence[Tracked]) -> list[Numbered]:
    rater = Rater.of(library.store)
    return [_numbered(library, rater, each) for each in sources]


def added_lines(source: Numbered) -> Iterator[str]:
    yield f"[{source.number}] {citation(source.reference)}"
    yield f"Quality: {markdown.inline(source.rating.summary)}"
    if source.source:
        yield f"Snapshot: {source.source} ({source.reference.standing})"
    else:
        cause = markdown.inline(source.problem or "")
        yield f"Kept as asserted, since it could not be read: {cause} It counts toward no grade."
        yield "If you have a copy, ingest it with this URL as its origin, and add it again."
    yield from (f"Warning: {markdown.inline(warning)}" for warning in source.warnings)


def lines_by_tier(sources: Sequence[Numbered]) -> Iterator[str]:
    for score, tier in TIERS.items():
        if of_tier := [each for each in sources if each.rating.score == score]:
            yield from (f"### {tier} ({score})", "")
        for each in of_tier:
            remarks = (each.rating.reason[:1].upper() + each.rating.reason[1:], each.problem)
            said = " ".join(f"{text.rstrip('.')}." for text in (*remarks, *each.warnings) if text)
            said = _ADVICE.sub("", said)
            snapshot = f" Snapshot {each.source}." if each.source else ""
            yield f"- [{each.number}] {citation(each.reference)}. {remark(said)}{snapshot}"
        yield from [""] if of_tier else []


def _numbered(library: Library, rater: Rater, tracked: Tracked) -> Numbered:
    details = {name: getattr(tracked, name) for name in ("title", "author", "date", "site_name")}
    problem = tracked.problem
    try:
        if tracked.source:
            source = library.source(tracked.source)
            injected = ["It holds text that the scan takes for prompt injection."]
            return Numbered(
                **tracked.model_dump(include={"number", "url", "source"}),
                state=source.state,
                counts=source.extent != "record" and not source.retracted,
                problem=None,
                warnings=[*source.notes, *injected * bool(source.flags)],
                reference=reference_of(source, **details),
                rating=rater.rate(
                    source.origin, retracted=source.retracted, read_from=source.read_from
                ),
            )
    except FindoutError as error:  # removed or damaged since, which must not lose the others
        problem = error.message
    return Numbered(
        **tracked.model_dump(include={"number", "url"}),
        source=None,
        state="asserted",
        counts=False,
        problem=problem,
        warnings=[],
        reference=asserted_reference(tracked.url, **details),
        rating=rater.rate(tracked.url),
    )


def _in_library(library: Library, origin: str) -> str | None:
    key = key_or_self(origin)
    held = (each for each in library.sources().sources if each.kind != "own")
    return next((each.id for each in held if key_or_self(each.origin) == key), None)
