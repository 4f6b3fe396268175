"""Providers' recent answers. An entry that cannot be read is only a miss."""

import json
import time
from contextlib import suppress
from pathlib import Path

from findout.store import digests
from findout.store.files import write_atomic
from findout.store.workspace import Store
from findout.web.search.provider import Provider
from findout.web.search.results import Page

_FORMAT = 1


class Cache:
    def __init__(self, store: Store, hours: float) -> None:
        self._store, self._seconds = store, hours * 3600

    def get(self, provider: Provider, query: str, most: int) -> Page | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            entry = json.loads(self._path(provider, query).read_bytes())
            is_fresh = 0 <= time.time() - entry["at"] < self._seconds
            if entry["format"] == _FORMAT and is_fresh and entry["most"] >= most:
                page = Page.model_validate(entry["page"])
                return page.model_copy(update={"listings": page.listings[:most]})
        return None

    def put(self, provider: Provider, query: str, most: int, page: Page) -> None:
        """Not an empty answer, which may be an outage that the provider did not own up to."""
        if not self._seconds or not page.listings:
            return
        entry = {"format": _FORMAT, "at": time.time(), "most": most, "page": page.to_json()}
        with suppress(OSError), self._store.lock("search"):  # a read-only workspace can search
            write_atomic(self._path(provider, query), json.dumps(entry))

    def _path(self, provider: Provider, query: str) -> Path:
        name = digests.of_value([provider.name, provider.base, query.casefold()])[:32]
        return self._store.cache / "search" / f"{name}.json"
