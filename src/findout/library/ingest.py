"""`ingest`: each thing is read or fails by itself, and the rest of the batch is kept."""

import hashlib
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

from findout.lab.table.files import read_bytes
from findout.library.batch import NotRead, Wanted, batch_of, not_read
from findout.library.catalog import identity_of
from findout.library.drafts import Draft, draft_of
from findout.library.index import Index
from findout.library.readers.formats import format_of
from findout.library.readers.pool import Pool
from findout.library.readers.reading import Raw
from findout.library.snapshots import Source, digest_of
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.records import Record
from findout.web.publication import NOT_CHECKED

Progress = Callable[[str, int, int], None]

_MOST_WORKERS = 8
_FETCHES_AT_ONCE = 4
# Fewer are read sooner here than a worker can start.
_FEWEST_FOR_WORKERS = 12
# Storing early keeps the cores busy in a short run. Storing seldom is cheaper in a long one.
_SECONDS_BETWEEN_COMMITS = (0.4, 3.0)
_MOST_CHARACTERS_WAITING = 20_000_000
_EXTENTS = ("record", "abstract", "full")


class Ingested(Source):
    status: Literal["new", "updated", "unchanged"]


class IngestResult(Record):
    """`skipped` are the files in a folder that are not documents."""

    sources: list[Ingested] = []
    failed: list[NotRead] = []
    skipped: list[NotRead] = []


def ingest(
    index: Index,
    given: Sequence[str | os.PathLike[str]],
    origin: str | None,
    progress: Progress,
) -> IngestResult:
    batch = batch_of(index.store, given, origin)
    wanted, result = batch.wanted, IngestResult(failed=batch.failed, skipped=batch.skipped)
    outcomes: list[Draft | Source] = []
    started = committed_at = time.monotonic()
    waiting, (soonest, latest) = 0, _SECONDS_BETWEEN_COMMITS
    for done, (each, outcome) in enumerate(_read_all(index, wanted), 1):
        if isinstance(outcome, FindoutError):
            result.failed.append(not_read(each.origin, outcome))
        else:
            outcomes.append(outcome)
            waiting += len(outcome.reading.text) if isinstance(outcome, Draft) else 0
        if (
            done == len(wanted)
            or waiting > _MOST_CHARACTERS_WAITING
            or time.monotonic() - committed_at
            > min(latest, max(soonest, (committed_at - started) / 4))
        ):
            result.sources.extend(store_all(index, outcomes))
            outcomes, committed_at, waiting = [], time.monotonic(), 0
        progress("Reading", done, len(wanted))
    return result


def store_all(index: Index, outcomes: Sequence[Draft | Source]) -> list[Ingested]:
    if not any(isinstance(each, Draft) for each in outcomes):
        return [_as("unchanged", each) for each in outcomes if isinstance(each, Source)]
    with index.writing():
        return [
            _store(index, each) if isinstance(each, Draft) else _as("unchanged", each)
            for each in outcomes
        ]


def _store(index: Index, draft: Draft) -> Ingested:
    current = _current(index, draft.origin, draft.kind)
    if current:
        is_same = current.text_sha256 == digest_of(draft.reading.text)
        # A publisher that is down today is no reason to swap a paper for its abstract.
        is_less = _EXTENTS.index(draft.extent) < _EXTENTS.index(current.extent)
        if current.retracted:  # no failed look-up or lost notice undoes that
            draft.retracted = True
        is_news = (draft.retracted and not current.retracted) or (
            is_same and not is_less and current.retracted is None and draft.retracted is False
        )
        if (is_same or is_less) and not is_news:
            return _as("unchanged", _as_of_today(current, draft, is_less=is_less))
    snapshot = draft.snapshot(
        current.version + 1 if current else 1, current.id if current else None
    )
    index.put(snapshot, draft.passages)
    return _as("updated" if current else "new", snapshot.source)


def _as_of_today(current: Source, draft: Draft, *, is_less: bool) -> Source:
    """An earlier clean record does not stand in for a look-up that failed this time."""
    today = draft.reading.notes
    notes = [
        *(note for note in current.notes if not note.startswith(NOT_CHECKED)),
        *(note for note in today if note.startswith(NOT_CHECKED)),
        *(f"It was kept as it was. This time: {note}" for note in today if is_less),
    ]
    return current.model_copy(update={"notes": tuple(notes), "retracted": draft.retracted})


def _current(index: Index, origin: str, kind: str) -> Source | None:
    return next(iter(index.catalog.versions(identity_of(origin, kind))), None)


def _as(status: Literal["new", "updated", "unchanged"], source: Source) -> Ingested:
    return Ingested(**dict(source), status=status)


def _read_all(
    index: Index, wanted: list[Wanted]
) -> Iterator[tuple[Wanted, Draft | Source | FindoutError]]:
    """In order, with only a few read ahead, so that memory stays level."""

    def latest_versions() -> list[Source | None]:
        found = [_current(index, each.origin, each.kind) for each in wanted]
        index.require_unchanged(source.id for source in found if source)
        return found

    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with (
        ThreadPoolExecutor(workers + _FETCHES_AT_ONCE) as threads,
        Pool(workers) as isolated,
        Pool(workers if len(wanted) >= _FEWEST_FOR_WORKERS else 1, hurried=True) as shared,
    ):
        # After the pool, which cannot fork once the index has started its threads.
        known = index.read(latest_versions) if index.has_sources else [None] * len(wanted)

        def read(raw: Raw) -> Draft:
            # pdfium is not safe among threads, and a broken PDF can crash it.
            return (isolated if format_of(raw) == "pdf" else shared).call(draft_of, raw)

        read_remote = None
        if any(each.path is None for each in wanted):
            from findout.library.remote import RemoteReader  # httpx is slow to import

            read_remote = RemoteReader(read).read

        def acquire(each: Wanted, latest: Source | None) -> Draft | Source | FindoutError:
            try:
                with plain_os_errors():
                    if each.path is None:
                        assert read_remote
                        return read_remote(each)
                    content = read_bytes(each.path)
                    if latest and latest.raw_sha256 == hashlib.sha256(content).hexdigest():
                        return latest
                    name = os.fsencode(each.path.name).decode("utf-8", "replace")
                    return replace(read(Raw(content, name)), origin=each.origin, kind=each.kind)
            except FindoutError as error:
                return error
            except Exception as error:  # a parser's fault with one file must not lose the batch
                return FindoutError(
                    "damaged",
                    f"It could not be read ({type(error).__name__}: {error}).",
                    "Convert it to text or PDF.",
                )

        ahead: deque[tuple[Wanted, Future[Draft | Source | FindoutError]]] = deque()
        for each, latest in zip(wanted, known, strict=True):
            ahead.append((each, threads.submit(acquire, each, latest)))
            if len(ahead) > 4 * (workers + _FETCHES_AT_ONCE):
                first, future = ahead.popleft()
                yield first, future.result()
        for each, future in ahead:
            yield each, future.result()
