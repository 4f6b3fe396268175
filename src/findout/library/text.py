"""The library's results as plain text, for a terminal or an agent."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from findout.library.graph import Graph, Neighbourhood
from findout.library.operations import Damaged, Hits, SourceList
from findout.library.sentences import excerpt
from findout.library.snapshots import Snapshot, Source, warning
from findout.store.text import count, one_line, shorten

if TYPE_CHECKING:
    from findout.library.ingest import IngestResult
    from findout.library.quotes.check import QuoteCheck

_MOST_LISTED = 40


def _line(source: Source) -> str:
    version = f", version {source.version}" if source.version > 1 else ""
    about = f"{source.standing}{version}: {one_line(source.origin)}"
    return f"{source.id}  {shorten(source.title, 80)} ({about})"


def _remarks(source: Source) -> Iterator[str]:
    yield from source.notes
    if source.flags:
        kinds = ", ".join(dict.fromkeys(flag.category for flag in source.flags))
        yield f"Flagged as possible prompt injection: {kinds}."


def _damage(damaged: list[Damaged]) -> Iterator[str]:
    return (f"Left out: {each.reason}" for each in damaged[:_MOST_LISTED])


def ingest_lines(result: "IngestResult") -> Iterator[str]:
    for at, source in enumerate(result.sources):
        remarks = list(_remarks(source))
        if at < _MOST_LISTED or remarks:
            yield f"{source.status:9}  {_line(source)}"
            yield from (f"           {remark}" for remark in remarks)
    for each in result.failed:
        yield f"failed: {one_line(each.origin)}: {each.reason} {each.next}"
    if result.skipped:
        names = ", ".join(one_line(each.origin) for each in result.skipped[:5]) + ", ..." * (
            len(result.skipped) > 5
        )
        yield f"Skipped {count(len(result.skipped), 'file')}, as binary or not documents: {names}"
    tally = Counter[str](source.status for source in result.sources) + Counter(
        failed=len(result.failed)
    )
    yield ", ".join(f"{number:,} {status}" for status, number in tally.items()) + "."


def hit_lines(result: Hits, query: str, size: int) -> Iterator[str]:
    for rank, hit in enumerate(result.hits, 1):
        page = f", page {hit.page}" if hit.page else ""
        yield f"{rank}. {hit.title}{page} ({hit.standing}: {one_line(hit.origin)})"
        yield f"   {warning(hit.flags)}{excerpt(hit.text, query, size)}"
        yield f"   {hit.source}, score {hit.score:.2f}: {hit.why}"
        yield ""
    if result.empty_library:
        yield "The library is empty. Add sources with `findout ingest`, or the ingest tool."
    elif not result.hits:
        yield "Nothing in the library matches."
    yield from _damage(result.damaged)


def quote_lines(check: "QuoteCheck") -> Iterator[str]:
    page = f" on page {check.page}" if check.page else ""
    if not check.passage:
        yield "Not found, and no passage is near it."
        return
    yield f"Found{page}:" if check.found else f"Not found. The nearest passage{page} is:"
    in_context = one_line(f"...{check.before}>>>{check.passage}<<<{check.after}...")
    yield f"   {warning(check.flags)}{in_context}"
    yield f"Source: {check.source} ({check.standing})"
    yield from (f"Passed over: {one_line(text)}" for text in check.skipped)
    for each in check.differences:
        ours, theirs = (
            repr(one_line(text)) if text else "nothing" for text in (each.quote, each.source)
        )
        yield f"The quote has {ours} where the source has {theirs}."


def source_lines(source: Source) -> Iterator[str]:
    yield _line(source)
    known = {
        "Authors": ", ".join(source.authors[:20]),
        "Date": source.date,
        "DOI": source.doi,
        "Read": source.read_at,
    }
    yield from (f"{name}: {value}" for name, value in known.items() if value)
    yield from _remarks(source)


def marked(snapshot: Snapshot, start: int, end: int) -> str:
    """Part of its text, with page numbers, and a warning before whatever was flagged."""
    marks = [
        (at, f"[page {number}]\n")
        for number, at in enumerate(snapshot.pages, 1)
        if start <= at < end
    ]
    marks += [
        (max(start, flag.start or 0), warning([flag.category]))
        for flag in snapshot.flags
        if flag.touches(start, end)
    ]
    parts = []
    for at, mark in sorted(dict.fromkeys(marks), key=lambda each: each[0]):
        parts += [snapshot.text[start:at], mark]
        start = at
    return "".join((*parts, snapshot.text[start:end]))


def list_lines(result: SourceList) -> Iterator[str]:
    yield from map(_line, result.sources)
    if not result.sources:
        yield "No sources yet. Add some with `findout ingest`."
    yield from _damage(result.damaged)


def neighbour_lines(near: Neighbourhood) -> Iterator[str]:
    yield f"{near.node.kind} {one_line(near.node.id)}: {near.node.label}"
    for each in near.neighbours:
        label = f"  {each.label}" if each.kind in ("source", "passage") else ""
        yield f"  {each.relation:14}  {one_line(each.id)}{label}"


def graph_lines(graph: Graph) -> Iterator[str]:
    kinds = Counter(node.kind for node in graph.nodes)
    yield (
        ", ".join(
            [
                *(count(number, kind) for kind, number in kinds.items()),
                count(len(graph.edges), "edge"),
            ]
        )
        + "."
    )
    yield "Name a node to see its neighbours, or write it all with --export."
