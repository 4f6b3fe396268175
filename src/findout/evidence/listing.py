"""All of a store's findings in brief. Each call looks at every file's stamp, and parses only the
files that changed, or whose snapshots or journals did."""

import hashlib
import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from findout.evidence.finding import Finding, FindingFile, folder_of
from findout.evidence.grades import Grade
from findout.evidence.policy import Policy, policy_of
from findout.evidence.sources import Scales
from findout.store import digests
from findout.store.authored import markdown_names
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.files import write_atomic
from findout.store.text import one_line, read_text
from findout.store.workspace import Store, per_user_folder

Stamp = tuple[int, ...]

# A file written this recently could be written again with the same times.
_UNSETTLED_NS, _UNSETTLED_NS_IN_WHOLE_SECONDS = 20_000_000, 2_000_000_000
_UNKNOWN: Stamp = (-1,)
# With fewer to parse, a command is no slower for having no cache on disk.
_WORTH_SAVING = 200


class Row(NamedTuple):
    """A file that cannot be read has only its `name` and `damage`."""

    name: str
    id: str = ""
    status: str = ""
    evidence: str = ""
    grade: Grade = "UNVERIFIED"
    asserted: bool = False
    title: str = ""
    problem: str | None = None
    line: str = ""
    words: str = ""
    digest: str = ""
    damage: str | None = None
    read: tuple[str, ...] = ()
    content: str = ""


class Listing:
    """Keep one for many calls. Its copy on disk is in the per-user folder, since reading a
    project changes nothing in it."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, folder_of(store)
        self._lock = threading.Lock()
        self._policy: Policy | None = None
        self._rows: dict[str, Row] = {}
        self._stamps: dict[str, Stamp] = {}
        self._read: dict[str, Stamp] = {}
        self._in_order: list[Row] | None = None

    def rows(self) -> list[Row]:
        """In id order."""
        with self._lock:
            if (policy := policy_of(self._store.root)) != self._policy:
                self._load(policy)
            if self._refresh(policy) >= _WORTH_SAVING:
                self._save()
            if self._in_order is None:
                self._in_order = sorted(self._rows.values(), key=id_order)
            return self._in_order

    def _refresh(self, policy: Policy) -> int:
        began, stamps = time.time_ns(), _stamps_in(self._folder)
        moved = {path for path, stamp in self._read.items() if _stamp(path) != stamp}
        if stamps == self._stamps and not moved:
            return 0
        for name in self._rows.keys() - stamps.keys():
            del self._rows[name]
        for name in [n for n, row in self._rows.items() if moved and moved.intersection(row.read)]:
            del self._rows[name], self._stamps[name]
        self._read = {path: stamp for path, stamp in self._read.items() if path not in moved}
        stale = [name for name, stamp in stamps.items() if self._stamps.get(name) != stamp]
        scales = Scales(self._store)
        for name in stale:
            row = self._rows[name] = self._row(name, scales, policy)
            stamps[name] = _settled(stamps[name], began)
            for path in row.read:
                if path not in self._read:
                    self._read[path] = _settled(_stamp(path), began)
        self._stamps, self._in_order = stamps, None
        return len(stale)

    def _row(self, name: str, scales: Scales, policy: Policy) -> Row:
        path = self._folder / name
        try:
            with plain_os_errors():
                text = read_text(path)
            content = hashlib.sha256(text.encode()).hexdigest()[:16]
            if (known := self._rows.get(name)) and known.content == content:
                return known
            file = FindingFile.parse(text, path)
        except FindoutError as error:
            return Row(name, damage=error.message)
        sources = file.weighed(scales)
        read = tuple({str(path) for each in sources for path in each.read})
        return row_of(file, file.view(sources, policy))._replace(read=read, content=content)

    @property
    def _cache(self) -> Path:
        name = digests.of_value(str(self._store.root))[:24]
        return per_user_folder() / "cache" / "findings" / f"{name}.json"

    @property
    def _valid_for(self) -> list[object]:
        """Another installation may grade by other rules."""
        return [self._policy, *_stamp(__file__)]

    def _load(self, policy: Policy) -> None:
        self._policy, self._rows, self._stamps, self._read = policy, {}, {}, {}
        self._in_order = None
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            saved = json.loads(self._cache.read_bytes())
            if saved["for"] == self._valid_for:
                self._rows, self._stamps, self._read = (
                    {row[0]: Row(*row) for row in saved["rows"]},
                    {name: tuple(stamp) for name, stamp in saved["stamps"].items()},
                    {path: tuple(stamp) for path, stamp in saved["read"].items()},
                )

    def _save(self) -> None:
        saved = {"rows": list(self._rows.values()), "stamps": self._stamps, "read": self._read}
        with suppress(OSError):  # it only saves time
            write_atomic(self._cache, json.dumps({"for": self._valid_for, **saved}))


def row_of(file: FindingFile, found: Finding) -> Row:
    return Row(
        file.path.name,
        *(found.id, found.status, found.evidence, found.grade, found.asserted, found.title),
        problem=found.problem,
        line=" | ".join(map(one_line, (found.id, found.status, found.label, found.title))),
        words=f"{found.title} {found.claim}".casefold(),
        digest=file.digest,
    )


def id_order(row: Row) -> tuple[int, str, str]:
    return len(row.id), row.id, row.name


def _stamps_in(folder: Path) -> dict[str, Stamp]:
    names = markdown_names(folder)
    if not names or os.stat not in os.supports_dir_fd:
        return {name: _stamp(str(folder / name)) for name in names}
    descriptor = os.open(folder, os.O_RDONLY)  # spares the kernel a walk of the path for each
    try:
        return {name: _stamp(name, descriptor) for name in names}
    finally:
        os.close(descriptor)


def _stamp(path: str, folder: int | None = None) -> Stamp:
    """The change time catches an edit that keeps the size and puts the modified time back."""
    try:
        found = os.stat(path, dir_fd=folder)
    except (OSError, ValueError):
        return ()
    return found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino


def _settled(stamp: Stamp, began: int) -> Stamp:
    if not stamp:
        return stamp
    window = _UNSETTLED_NS if stamp[0] % 10**9 else _UNSETTLED_NS_IN_WHOLE_SECONDS
    return stamp if stamp[0] < began - window else _UNKNOWN
