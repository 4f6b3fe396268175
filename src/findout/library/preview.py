"""Reading a page or a file without storing it, for a call that may yet be refused."""

from collections.abc import Sequence

from findout.library.acquire import acquire_all
from findout.library.batch import Wanted, local, remote
from findout.library.drafts import Draft
from findout.library.snapshots import Source
from findout.store.errors import FindoutError
from findout.store.workspace import Store


def preview(addresses: Sequence[str]) -> dict[str, Draft | FindoutError]:
    """URLs, arXiv ids and DOIs. `Library.keep` stores a draft."""
    wanted = {address: each for address in addresses if (each := remote(address.strip()))}
    read = dict(zip(wanted, _drafts(list(wanted.values())), strict=True))
    not_an_address = FindoutError(
        "bad_url", "It is not a URL, an arXiv id or a DOI.", 'Give a local file as "file".'
    )
    return {address: read.get(address, not_an_address) for address in addresses}


def preview_file(store: Store, given: str) -> Draft:
    path = store.locate(given)
    if not path.is_file():
        raise FindoutError("unsupported", f"{given} is not a regular file.", "Name a file.")
    (draft,) = _drafts([local(store, path)])
    if isinstance(draft, FindoutError):
        raise draft
    return draft


def _drafts(wanted: list[Wanted]) -> list[Draft | FindoutError]:
    """With none known, no outcome is a source."""
    outcomes = acquire_all(wanted, lambda: [None] * len(wanted))
    return [each for each in outcomes if not isinstance(each, Source)]
