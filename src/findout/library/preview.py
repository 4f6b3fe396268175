"""Reading a page or a file without storing it, for a call that may yet be refused."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from findout.lab.table.files import read_bytes
from findout.library.batch import remote
from findout.library.drafts import Draft, draft_of
from findout.library.readers.formats import format_of
from findout.library.readers.pool import Pool
from findout.library.readers.reading import Raw
from findout.library.remote import RemoteReader
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.workspace import Store

_AT_ONCE = 4


def preview(addresses: Sequence[str]) -> dict[str, Draft | FindoutError]:
    """URLs, arXiv ids and DOIs. `Library.keep` stores a draft."""
    with _reading() as read, ThreadPoolExecutor(_AT_ONCE) as threads:
        reader = RemoteReader(read)

        def fetch(address: str) -> Draft | FindoutError:
            wanted = remote(address.strip())
            if wanted is None:
                return FindoutError(
                    "bad_url",
                    "It is not a URL, an arXiv id or a DOI.",
                    'Give a local file as "file".',
                )
            try:
                with plain_os_errors():
                    return reader.read(wanted)
            except FindoutError as error:
                return error

        distinct = list(dict.fromkeys(addresses))
        return dict(zip(distinct, threads.map(fetch, distinct), strict=True))


def preview_file(store: Store, given: str) -> Draft:
    path = store.locate(given)
    if not path.is_file():
        raise FindoutError("unsupported", f"{given} is not a regular file.", "Name a file.")
    with _reading() as read:
        return replace(read(Raw(read_bytes(path), path.name)), origin=store.portable(path))


@contextmanager
def _reading() -> Iterator[Callable[[Raw], Draft]]:
    with Pool(1) as isolated, Pool(1, hurried=True) as here:
        yield lambda raw: (isolated if format_of(raw) == "pdf" else here).call(draft_of, raw)
