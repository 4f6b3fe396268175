"""Reading a page without storing it, for a call that may yet be refused."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from findout.library.batch import remote
from findout.library.drafts import Draft, draft_of
from findout.library.readers.formats import format_of
from findout.library.readers.pool import Pool
from findout.library.readers.reading import Raw
from findout.library.remote import RemoteReader
from findout.store.errors import FindoutError, plain_os_errors

_AT_ONCE = 4


def preview(addresses: Sequence[str]) -> dict[str, Draft | FindoutError]:
    """URLs, arXiv ids and DOIs. `Library.keep` stores a draft."""
    with Pool(1) as isolated, ThreadPoolExecutor(_AT_ONCE) as threads:

        def read(raw: Raw) -> Draft:
            return isolated.call(draft_of, raw) if format_of(raw) == "pdf" else draft_of(raw)

        reader = RemoteReader(read)

        def fetch(address: str) -> Draft | FindoutError:
            wanted = remote(address.strip())
            if wanted is None:
                return FindoutError(
                    "bad_url",
                    "It is not a URL, an arXiv id or a DOI.",
                    "Ingest a local file first, and cite its id.",
                )
            try:
                with plain_os_errors():
                    return reader.read(wanted)
            except FindoutError as error:
                return error

        distinct = list(dict.fromkeys(addresses))
        return dict(zip(distinct, threads.map(fetch, distinct), strict=True))
