"""`ingest`: each thing is read or fails by itself, and the rest of the batch is kept."""

import os
import time
from collections.abc import Callable, Sequence
from typing import Literal

from findout.library.acquire import acquire_all
from findout.library.batch import NotRead, Wanted, batch_of, not_read
from findout.library.catalog import identity_of
from findout.library.drafts import Draft
from findout.library.index import Index
from findout.library.snapshots import Source, digest_of
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.web.publication import NOT_CHECKED

Progress = Callable[[str, int, int], None]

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
    read = acquire_all(wanted, lambda: _latest_versions(index, wanted))
    for done, (each, outcome) in enumerate(zip(wanted, read, strict=True), 1):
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


def _latest_versions(index: Index, wanted: Sequence[Wanted]) -> list[Source | None]:
    def look_up() -> list[Source | None]:
        found = [_current(index, each.origin, each.kind) for each in wanted]
        index.require_unchanged(source.id for source in found if source)
        return found

    return index.read(look_up) if index.has_sources else [None] * len(wanted)
