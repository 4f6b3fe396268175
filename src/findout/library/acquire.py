"""Reading many files and pages at once. Each gives a draft, or its own reason for giving none."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from findout.lab.table.files import read_bytes
from findout.library.batch import Wanted
from findout.library.drafts import Draft, draft_of
from findout.library.readers.formats import format_of
from findout.library.readers.pool import Pool
from findout.library.readers.reading import Raw
from findout.library.snapshots import Source
from findout.store.errors import FindoutError, plain_os_errors

Outcome = Draft | Source | FindoutError

_MOST_WORKERS = 8
_FETCHES_AT_ONCE = 4
# Fewer are read sooner here than a worker can start.
_FEWEST_FOR_WORKERS = 12


def acquire_all(
    wanted: Sequence[Wanted], look_up: Callable[[], Sequence[Source | None]]
) -> Iterator[Outcome]:
    """In order, with only a few read ahead, so that memory stays level. A file that is as it was
    gives the source that `look_up` has in its place."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with (
        ThreadPoolExecutor(workers + _FETCHES_AT_ONCE) as threads,
        Pool(workers) as isolated,
        Pool(workers if len(wanted) >= _FEWEST_FOR_WORKERS else 1, hurried=True) as shared,
    ):
        # After the pool, which cannot fork once the index has started its threads.
        known = look_up()

        def read(raw: Raw) -> Draft:
            # pdfium is not safe among threads, and a broken PDF can crash it.
            return (isolated if format_of(raw) == "pdf" else shared).call(draft_of, raw)

        read_remote = None
        if any(each.path is None for each in wanted):
            from findout.library.remote import RemoteReader  # httpx is slow to import

            read_remote = RemoteReader(read).read

        def acquire(each: Wanted, latest: Source | None) -> Draft | Source:
            if each.path is None:
                assert read_remote
                return read_remote(each)
            content = _content_of(each.path)
            if latest and latest.raw_sha256 == hashlib.sha256(content).hexdigest():
                return latest
            name = os.fsencode(each.path.name).decode("utf-8", "replace")
            return replace(read(Raw(content, name)), origin=each.origin, kind=each.kind)

        ahead: deque[Future[Outcome]] = deque()
        for each, latest in zip(wanted, known, strict=True):
            ahead.append(threads.submit(_outcome, acquire, each, latest))
            if len(ahead) > 4 * (workers + _FETCHES_AT_ONCE):
                yield ahead.popleft().result()
        for future in ahead:
            yield future.result()


def _content_of(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except FindoutError as error:  # its advice on size is for a table of data
        advice = "Split it." if error.code == "too_large" else error.next
        raise FindoutError(error.code, error.message, advice) from None


def _outcome(acquire: Callable[..., Draft | Source], *arguments: object) -> Outcome:
    try:
        with plain_os_errors():
            return acquire(*arguments)
    except FindoutError as error:
        return error
    except Exception as error:  # a parser's fault with one file must not lose the batch
        return FindoutError(
            "damaged",
            f"It could not be read ({type(error).__name__}: {error}).",
            "Convert it to text or PDF.",
        )
