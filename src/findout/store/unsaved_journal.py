"""A journal that is only in memory, for showing a run that another program stored."""

from pathlib import Path

from findout.store.journal import Data, Entry, Journal, _hash


class Unsaved(Journal):
    """Every entry has the time `at`, so the same run always gives the same hashes."""

    def __init__(self, path: Path, start: Data, at: str) -> None:
        super().__init__(path)
        self._at = at
        self.note("start", start)

    def _read(self) -> None:
        pass

    def _append(self, kind: str, key: str | None, data: Data) -> Data:
        previous = self.head if self.entries else None
        fields: Data = {"kind": kind, "key": key, "at": self._at, "data": data, "prev": previous}
        entry = Entry(**fields, hash=_hash(fields))
        self._accept(entry, entry.line())
        return data
