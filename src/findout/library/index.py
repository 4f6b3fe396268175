"""Keeping the index true to the snapshots. It is a cache: when in doubt, it is rebuilt."""

import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from findout.library import snapshots
from findout.library.catalog import Catalog, identity_of
from findout.library.index_home import full_disk_named, home_of_index
from findout.library.passages import Analysed, analyse
from findout.library.snapshots import Snapshot
from findout.library.text_index import TextIndex, signature_of
from findout.store.errors import FindoutError
from findout.store.workspace import Store

Result = TypeVar("Result")

# Raise it when passages, terms or tables change: every index is then rebuilt.
_VERSION = 2


class Stale(Exception):
    """A snapshot turned out to have changed in place, which its folder's time does not show."""


class Index:
    """Open between calls, so that a search pays only for a look at a few file times."""

    catalog: Catalog
    text: TextIndex

    def __init__(self, store: Store) -> None:
        self.store = store
        self._home = home_of_index(store)
        self.folder = self._home.cache / "library"
        self._mutex = threading.RLock()
        self._opened_at: tuple[str, ...] | None = None

    def read(self, work: Callable[[], Result], *, thorough: bool = False) -> Result:
        """`thorough` looks at every snapshot, and not only at whether any came or went."""
        with self._mutex:
            # What goes wrong here goes wrong again below, unless the index was the cause.
            with suppress(Stale, sqlite3.Error, ValueError, LookupError):
                if not thorough and self._open_if_fresh():
                    with self._one_view():
                        return work()
            with self._lock():
                self._refresh(thorough=True)
                try:
                    return work()
                except (sqlite3.DatabaseError, ValueError, LookupError):
                    self._rebuild()
                    return work()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """For `put` and `delete`. Snapshots are written first, so a crash loses only index work."""
        with self._mutex, self._lock():
            self._refresh(thorough=False)
            with self._transaction():
                yield

    def put(self, snapshot: Snapshot, analysed: list[Analysed]) -> None:
        snapshots.write_snapshot(self.store, snapshot)
        self._forget(snapshot.id)
        self._register(snapshot, analysed)

    def delete(self, source_id: str) -> None:
        snapshots.path_of(self.store, source_id).unlink(missing_ok=True)
        self._forget(source_id)

    def require_unchanged(self, source_ids: Iterable[str]) -> None:
        for source_id in source_ids:
            recorded = self.catalog.rows("SELECT signature FROM files WHERE id = ?", source_id)
            if recorded != [(_signature(snapshots.path_of(self.store, source_id)),)]:
                raise Stale

    def damaged(self) -> list[tuple[str, str]]:
        return sorted(self.catalog.rows("SELECT id, damage FROM files WHERE damage IS NOT NULL"))

    @property
    def has_sources(self) -> bool:
        """Known without opening anything, so that a look at an empty workspace writes nothing."""
        return snapshots.folder_of(self.store).is_dir()

    @property
    def generation(self) -> object:
        """Differs whenever the index does."""
        return self._opened_at

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with self._home.lock("library", wait_seconds=3600), full_disk_named(self.folder):
            yield

    def _marks(self) -> tuple[str, ...]:
        sources = _signature(snapshots.folder_of(self.store))
        return str(_VERSION), signature_of(self.folder / "text"), sources

    def _open_if_fresh(self) -> bool:
        marks = self._marks()
        if marks != self._opened_at and not (self._open() and self._recorded() == marks):
            return False
        self._opened_at = marks
        return True

    def _recorded(self) -> tuple[str, ...]:
        state = self.catalog.state()
        return tuple(state.get(key, "") for key in ("version", "text", "sources"))

    def _open(self) -> bool:
        """False if it is missing, or is not as it was last committed."""
        self.close()
        if not (self.folder / "catalog.db").exists():
            return False
        try:
            self.catalog = Catalog(self.folder / "catalog.db")
            if self._recorded()[:2] != self._marks()[:2]:
                return False
            self.text = TextIndex(self.folder / "text")
        except (sqlite3.Error, ValueError):
            return False
        return True

    def close(self) -> None:
        self._opened_at = None
        if hasattr(self, "catalog"):
            self.catalog.db.close()

    @contextmanager
    def _one_view(self) -> Iterator[None]:
        """Another process may commit meanwhile."""
        self.catalog.db.execute("BEGIN")
        try:
            if self._recorded() != self._opened_at:
                raise Stale
            yield
        finally:
            self.catalog.db.rollback()

    def _refresh(self, *, thorough: bool) -> None:
        try:
            if (self._opened_at == self._marks() == self._recorded()) or self._open():
                if thorough or self._recorded() != self._marks():
                    self._reconcile()
                self._opened_at = self._marks()
                return
        except (sqlite3.DatabaseError, ValueError):
            pass
        self._rebuild()

    def _rebuild(self) -> None:
        self.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.text = TextIndex(self.folder / "text")
        self.catalog = Catalog(self.folder / "catalog.db")
        self.catalog.create()
        self._reconcile()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._opened_at = None
        try:
            yield
            self.text.commit()
            marks = self._marks()
            self.catalog.set_state(version=marks[0], text=marks[1], sources=marks[2])
            self.catalog.db.commit()
            self._opened_at = marks
        finally:
            self.text.abandon()
            self.catalog.db.rollback()

    def _reconcile(self) -> None:
        with self._transaction():
            paths = snapshots.folder_of(self.store).glob(f"*{snapshots.ENDING}")
            present = {path.stem: _signature(path) for path in paths if snapshots.is_id(path.stem)}
            known = dict(self.catalog.rows("SELECT id, signature FROM files"))
            for source_id in sorted(known.keys() | present.keys()):
                if known.get(source_id) == present.get(source_id):
                    continue
                self._forget(source_id)
                try:
                    if source_id in present:
                        self._register(snapshots.read_snapshot(self.store, source_id))
                except FindoutError as error:
                    values = (source_id, present[source_id], error.message)
                    self.catalog.rows("REPLACE INTO files VALUES (?, ?, ?)", *values)

    def _register(self, snapshot: Snapshot, analysed: list[Analysed] | None = None) -> None:
        identity = identity_of(snapshot.origin, snapshot.kind)
        signature = _signature(snapshots.path_of(self.store, snapshot.id))
        self.catalog.rows("REPLACE INTO files VALUES (?, ?, NULL)", snapshot.id, signature)
        fields = snapshot.source.model_dump_json()
        self.catalog.rows(
            "INSERT INTO sources VALUES (?, ?, ?, 0, ?)",
            snapshot.id,
            identity,
            snapshot.version,
            fields,
        )
        self._settle(identity, snapshot, analysed)

    def _forget(self, source_id: str) -> None:
        self.catalog.rows("DELETE FROM files WHERE id = ?", source_id)
        for identity, current in self.catalog.rows(
            "SELECT identity, current FROM sources WHERE id = ?", source_id
        ):
            if current:
                self._unsearchable(source_id)
            self.catalog.rows("DELETE FROM sources WHERE id = ?", source_id)
            self._settle(identity)

    def _settle(
        self, identity: str, at_hand: Snapshot | None = None, analysed: list[Analysed] | None = None
    ) -> None:
        """Only a source's newest version is searched. The others stay, so that old quotes hold."""
        for (current,) in self.catalog.rows(
            "SELECT id FROM sources WHERE identity = ? AND current", identity
        ):
            self._unsearchable(current)
        for newest in self.catalog.versions(identity)[:1]:
            with suppress(FindoutError):  # damaged or gone too, which is dealt with in its turn
                if at_hand is None or at_hand.id != newest.id:
                    at_hand, analysed = snapshots.read_snapshot(self.store, newest.id), None
                analysed = analysed or analyse(at_hand.title, at_hand.text, at_hand.pages)
                for row, each in zip(
                    self.catalog.add_current(at_hand, analysed), analysed, strict=True
                ):
                    self.text.add(at_hand.id, row, each.terms)

    def _unsearchable(self, source_id: str) -> None:
        self.catalog.drop_current(source_id)
        self.text.remove(source_id)


def _signature(path: Path) -> str:
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return ""
    return f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"
