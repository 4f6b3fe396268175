"""A run's append-only, hash-chained record. A step that is in it is not done again."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from findout.store import digests, formats
from findout.store.clock import now
from findout.store.errors import FindoutError, naming
from findout.store.files import write_atomic

Data = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    kind: str
    key: str | None
    at: str
    data: Data
    prev: str | None
    hash: str

    def line(self) -> bytes:
        text = json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))
        return text.encode("utf-8", "backslashreplace") + b"\n"


class Journal:
    """Anyone may read one at any time. To write, hold the run's lock from before opening it.

    The threads of that process may share it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[Entry] = []
        self._steps: dict[str, Entry] = {}
        self._whole_bytes = 0
        self._lacks_line_end = False
        self._writing = threading.Lock()
        self._doing: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._read()

    @classmethod
    def create(cls, path: Path, start: Data) -> "Journal":
        first = _sealed("start", None, {"format": formats.JOURNAL, **start}, None, now())
        write_atomic(path, first.line())
        return cls(path)

    @property
    def head(self) -> str:
        return self.entries[-1].hash

    def until(self, head: str) -> "Journal | None":
        """For reading: as it stood when that was its last hash, if it ever was."""
        hashes = [entry.hash for entry in self.entries]
        if head not in hashes:
            return None
        earlier = copy(self)
        earlier.entries = self.entries[: hashes.index(head) + 1]
        earlier._steps = {entry.key: entry for entry in earlier.entries if entry.key}
        return earlier

    def all(self, kind: str) -> list[Data]:
        return [entry.data for entry in self.entries if entry.kind == kind]

    def find(self, kind: str, inputs: object = None) -> Data | None:
        entry = self._steps.get(_key(kind, inputs))
        return entry.data if entry else None

    def step(self, kind: str, inputs: object, do: Callable[[], Data]) -> Data:
        """What the step gave for these inputs, doing it only if it has not been done."""
        key = _key(kind, inputs)
        with self._writing:
            doing = self._doing[key]
        with doing:
            done = self._steps.get(key)
            return done.data if done else self._append(kind, key, do())

    def note(self, kind: str, data: Data) -> None:
        """Record an event that is not a step, and so may happen many times."""
        self._append(kind, None, data)

    def _append(self, kind: str, key: str | None, data: Data) -> Data:
        with self._writing:
            entry = _sealed(kind, key, data, self.head, now())
            line = b"\n" * self._lacks_line_end + entry.line()
            with naming(self.path), self.path.open("r+b") as file:
                file.truncate(self._whole_bytes)  # drops what a crash left of a last line
                file.seek(self._whole_bytes)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
            self._accept(entry, line)
        return entry.data

    def _accept(self, entry: Entry, line: bytes) -> None:
        self.entries.append(entry)
        if entry.key:
            self._steps[entry.key] = entry
        self._whole_bytes += len(line)
        self._lacks_line_end = not line.endswith(b"\n")

    def _read(self) -> None:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    fields = json.loads(line)
                    if number == 1:
                        formats.require_readable(
                            fields["data"].get("format"), formats.JOURNAL, self.path
                        )
                    entry = Entry(**fields)
                    intact = entry.hash == _hash(fields)
                except (ValueError, TypeError, KeyError, AttributeError):
                    if not line.endswith(b"\n") or not file.read().strip():
                        break  # a torn last line is a crash, or a write that is under way
                    raise self._damaged(f"line {number} is not a journal entry") from None
                if not intact:
                    raise self._damaged(f"line {number} was changed after it was written")
                if entry.prev != (self.head if self.entries else None):
                    raise self._damaged(f"a line before line {number} was removed or moved")
                self._accept(entry, line)
        if not self.entries:
            raise self._damaged("it is empty")

    def _damaged(self, cause: str) -> FindoutError:
        return FindoutError(
            "journal_damaged",
            f"{self.path} is damaged: {cause}.",
            "Restore it from version control or a backup, or start a new thread.",
        )


class Unsaved(Journal):
    """Only in memory. Every entry has the time `at`, so one run always gives the same hashes."""

    def __init__(self, path: Path, start: Data, at: str) -> None:
        super().__init__(path)
        self._at = at
        self.note("start", start)

    def _read(self) -> None:
        pass

    def _append(self, kind: str, key: str | None, data: Data) -> Data:
        entry = _sealed(kind, key, data, self.head if self.entries else None, self._at)
        self._accept(entry, entry.line())
        return entry.data


def _key(kind: str, inputs: object) -> str:
    return f"{kind}:{digests.of_value(inputs)[:24]}"


def _hash(fields: Data) -> str:
    """Over the values and not the bytes, so that git may change the line ends."""
    return digests.of_value({name: value for name, value in fields.items() if name != "hash"})


def _sealed(kind: str, key: str | None, data: Data, prev: str | None, at: str) -> Entry:
    # Through JSON, so that a step sees the same values now as when it is replayed.
    fields = json.loads(
        json.dumps({"kind": kind, "key": key, "at": at, "data": data, "prev": prev})
    )
    return Entry(**fields, hash=_hash(fields))
