"""Reading cited sources again: which quotes are gone, and which papers are retracted."""

from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.results import Refetched
from findout.library import snapshots
from findout.library.drafts import Draft
from findout.library.preview import preview, preview_file
from findout.library.quotes.check import check_quote
from findout.library.snapshots import Extent, Snapshot
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.text import shorten
from findout.web.fetch import Fetcher
from findout.web.retractions import look_up

_AT_ONCE = 32


def refetch_sources(book: Casebook) -> Iterator[Refetched]:
    """Nothing that is read is stored."""
    citers = defaultdict(list)
    for node in book.nodes.values():
        for below in node.rests_on:
            citers[below].append(node)
    paths = sorted(snapshots.folder_of(book.store).glob(f"src-*{snapshots.ENDING}"))
    nodes = filter(None, (book.get("source", path.stem) for path in paths))
    cited = [node for node in nodes if node.id in citers and node.strength != "broken"]
    fetcher = Fetcher()
    for start in range(0, len(cited), _AT_ONCE):
        batch = cited[start : start + _AT_ONCE]
        sources = [snapshots.read_snapshot(book.store, n.name.rpartition("/")[2]) for n in batch]
        pages = preview([each.origin for each in sources if each.kind == "web"])
        for node, source in zip(batch, sources, strict=True):
            if source.kind != "own":
                live = pages[source.origin] if source.kind == "web" else _file(book, source)
                quotes = [each for each in citers[node.id] if each.state.startswith("located")]
                found = _compared(book, source, live, node, quotes)
                retracted = _retracted(book, source, live, node, fetcher)
                yield found.model_copy(update={"retracted": retracted})


def _file(book: Casebook, source: Snapshot) -> Draft | FindoutError:
    if source.kind == "supplied":
        return FindoutError("supplied", "It is a copy that someone gave.", "")
    try:
        with plain_os_errors():
            return preview_file(book.store, str(book.store.root / source.origin))
    except FindoutError as error:
        return error


def _compared(
    book: Casebook, source: Snapshot, live: Draft | FindoutError, node: Node, quotes: list[Node]
) -> Refetched:
    path, extents = snapshots.path_of(book.store, source.id), get_args(Extent)
    found = Refetched(source=source.id, origin=source.origin, outcome="not checked")
    if isinstance(live, FindoutError) or extents.index(live.extent) > extents.index(source.extent):
        why = (
            live.message if isinstance(live, FindoutError) else f"Only its {live.extent} is there."
        )
        book.unchecked(path, f"{source.origin} was not read again. {why}", node)
        return found.model_copy(update={"why": why})
    book.counts["refetch"] += 1
    today = live.snapshot(source.version, None)
    gone = [each for each in quotes if not check_quote(today, each.title).found]
    for each in gone:
        book.problem(path, f'{source.origin} no longer says "{shorten(each.title, 120)}"', each)
    outcome = "unchanged" if today.text_sha256 == source.text_sha256 else "changed"
    return found.model_copy(update={"outcome": outcome, "gone": [each.title for each in gone]})


def _retracted(
    book: Casebook, source: Snapshot, live: Draft | FindoutError, node: Node, fetcher: Fetcher
) -> bool | None:
    """A paper's page may be down, or its file local, and its record still be there."""
    path = snapshots.path_of(book.store, source.id)
    retracted = source.retracted or (live.retracted if isinstance(live, Draft) else None)
    if retracted is None and source.doi:
        record = look_up(fetcher, source.doi)
        retracted = record.work.retracted if record.work else None
        if retracted is None:
            book.unchecked(path, " ".join(record.notes) or "Retraction: not checked.", node)
    if retracted:
        book.problem(path, f"{source.origin} has been RETRACTED.", node)
    return retracted
