"""How far a long job has come, on standard error."""

import sys
import time
from typing import Self

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 2


class Counter:
    """One line that is rewritten at a terminal, and a line now and then elsewhere."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._to_erase = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.erase()

    def show(self, doing: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        self._to_erase = sys.stderr.isatty()
        self._due = time.monotonic() + (0.1 if self._to_erase else _SECONDS_BETWEEN_LINES)
        line = f"{doing}: {done:,} of {total:,}"
        print(
            f"\r{line}\x1b[K" if self._to_erase else f"{line}\n",
            end="",
            file=sys.stderr,
            flush=True,
        )

    def erase(self) -> None:
        if self._to_erase:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._to_erase = False
