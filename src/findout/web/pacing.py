"""Taking turns at a host, across threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext


class Pace:
    def __init__(self, seconds_apart: float, *, one_at_a_time: bool = False) -> None:
        self._seconds_apart, self._free_at = seconds_apart, 0.0
        self._counting = threading.Lock()
        self._connection = threading.Lock() if one_at_a_time else nullcontext()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._connection:
            while (wait := self._take_or_wait()) > 0:
                time.sleep(wait)
            yield

    def back_off(self, seconds: float) -> None:
        with self._counting:
            self._free_at = max(self._free_at, time.monotonic() + seconds)

    def _take_or_wait(self) -> float:
        with self._counting:
            if (wait := self._free_at - time.monotonic()) <= 0:
                self._free_at = time.monotonic() + self._seconds_apart
            return wait


_ARXIV = Pace(3.0, one_at_a_time=True)
# These services set a pace for the whole client, so all of a process's fetchers keep to it.
SERVICE_PACES = {
    "arxiv.org": _ARXIV,
    "www.arxiv.org": _ARXIV,
    "export.arxiv.org": _ARXIV,
    "api.crossref.org": Pace(0.25, one_at_a_time=True),
    "api.search.brave.com": Pace(1.0),
}
