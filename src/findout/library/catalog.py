"""The index's tables: sources, passages, and the graph's edges. All are derived from snapshots."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from findout.library.passages import Analysed
from findout.library.snapshots import Snapshot, Source
from findout.web.identifiers import key_of, key_or_self

_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (id TEXT PRIMARY KEY, signature TEXT, damage TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sources (
    id TEXT PRIMARY KEY, identity TEXT, version INTEGER, current INTEGER, fields TEXT);
CREATE INDEX IF NOT EXISTS sources_by_identity ON sources (identity);
CREATE INDEX IF NOT EXISTS damaged_files ON files (damage) WHERE damage IS NOT NULL;
CREATE TABLE IF NOT EXISTS passages (
    row INTEGER PRIMARY KEY, source TEXT, number INTEGER, start INTEGER, end INTEGER,
    page INTEGER, length INTEGER, counts BLOB);
-- Apart, since a search scores many passages and reads the words of only a few.
CREATE TABLE IF NOT EXISTS words (row INTEGER PRIMARY KEY, terms TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source, number);
CREATE TABLE IF NOT EXISTS names (key TEXT, source TEXT, PRIMARY KEY (key, source)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS names_by_source ON names (source);
CREATE TABLE IF NOT EXISTS edges (
    source TEXT, number INTEGER, key TEXT, PRIMARY KEY (source, number, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS edges_by_key ON edges (key);
"""
_PASSAGE_COLUMNS = "row, source, number, start, end, page, length, counts"


class Passage(NamedTuple):
    row: int
    source: str
    number: int
    start: int
    end: int
    page: int | None
    length: int
    counts: bytes

    @property
    def id(self) -> str:
        return f"{self.source}#{self.number}"


def identity_of(origin: str, kind: str) -> str:
    """Versions of one source share this. A supplied copy never replaces what findout fetched."""
    name = f"file:{origin}" if kind == "local" else key_or_self(origin)
    return f"supplied:{name}" if kind == "supplied" else name


class Catalog:
    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self.db.execute("PRAGMA synchronous = OFF")  # a cache: what a power cut breaks is rebuilt

    def create(self) -> None:
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.executescript(_SCHEMA)

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.db.execute(query, values).fetchall()

    def state(self) -> dict[str, Any]:
        return {"passages": 0, "length": 0, **dict(self.rows("SELECT key, value FROM state"))}

    def set_state(self, **values: object) -> None:
        self.db.executemany("REPLACE INTO state VALUES (?, ?)", values.items())

    def source(self, source_id: str) -> Source:
        return _parsed(self.rows("SELECT fields FROM sources WHERE id = ?", source_id)[0][0])

    def versions(self, identity: str) -> list[Source]:
        """The newest first."""
        found = self.rows(
            "SELECT fields FROM sources WHERE identity = ? ORDER BY version DESC, id", identity
        )
        return [_parsed(fields) for (fields,) in found]

    def passages_at(self, rows: Sequence[int]) -> list[Passage]:
        query = (
            f"SELECT {_PASSAGE_COLUMNS} FROM passages WHERE row IN ({','.join('?' * len(rows))})"
        )
        return [Passage(*row) for row in self.rows(query, *rows)]

    def passages_of(self, source_id: str, most: int = -1) -> list[Passage]:
        query = f"SELECT {_PASSAGE_COLUMNS} FROM passages WHERE source = ? ORDER BY number LIMIT ?"
        return [Passage(*row) for row in self.rows(query, source_id, most)]

    def words_of(self, passage: Passage) -> tuple[list[str], str]:
        """Its distinct terms, in the order of its counts; and its text."""
        ((terms, text),) = self.rows("SELECT terms, text FROM words WHERE row = ?", passage.row)
        return terms.split(), text

    def cited_by(self, source_id: str) -> list[tuple[str, int]]:
        """The sources that it cites, each with the number of a passage that does."""
        return self.rows(
            "SELECT DISTINCT names.source, edges.number FROM edges JOIN names USING (key) "
            "WHERE edges.source = ?1 AND names.source != ?1 ORDER BY 1, 2",
            source_id,
        )

    def citing(self, source_id: str) -> list[tuple[str, int]]:
        return self.rows(
            "SELECT DISTINCT edges.source, edges.number FROM names JOIN edges USING (key) "
            "WHERE names.source = ?1 AND edges.source != ?1 ORDER BY 1, 2",
            source_id,
        )

    def add_current(self, snapshot: Snapshot, analysed: Sequence[Analysed]) -> list[int]:
        """Make it searchable and put it in the graph. Returns each passage's row."""
        source, links, rows = snapshot.id, sorted(snapshot.links, reverse=True), []
        for number, each in enumerate(analysed, 1):
            place = (source, number, each.start, each.end, snapshot.page_at(each.start))
            values = (*place, each.length, each.counts)
            added = self.db.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values
            )
            rows.append(added.lastrowid or 0)
            text = snapshot.text[each.start : each.end]
            self.db.execute("INSERT INTO words VALUES (?, ?, ?)", (rows[-1], each.distinct, text))
            keys = {f"phrase:{phrase}" for phrase in each.phrases}
            while links and links[-1][0] < each.end:
                keys.add(links.pop()[1])
            self.db.executemany(
                "INSERT INTO edges VALUES (?, ?, ?)", ((source, number, key) for key in keys)
            )
        self.db.executemany(
            "INSERT INTO names VALUES (?, ?)", ((key, source) for key in self._names(snapshot))
        )
        self.db.execute("UPDATE sources SET current = 1 WHERE id = ?", (source,))
        self._count(len(rows), sum(each.length for each in analysed))
        return rows

    def drop_current(self, source_id: str) -> None:
        ((count, length),) = self.rows(
            "SELECT count(*), total(length) FROM passages WHERE source = ?", source_id
        )
        self.rows(
            "DELETE FROM words WHERE row IN (SELECT row FROM passages WHERE source = ?)", source_id
        )
        for table in ("passages", "edges", "names"):
            self.db.execute(f"DELETE FROM {table} WHERE source = ?", (source_id,))
        self.db.execute("UPDATE sources SET current = 0 WHERE id = ?", (source_id,))
        self._count(-count, -int(length))

    def _count(self, more_passages: int, more_length: int) -> None:
        state = self.state()
        self.set_state(
            passages=state["passages"] + more_passages, length=state["length"] + more_length
        )

    def _names(self, snapshot: Snapshot) -> Iterable[str]:
        """Every key by which another source could cite it. A link to an old version leads here."""
        identity = identity_of(snapshot.origin, snapshot.kind)
        names = {
            key_of(name) for name in (snapshot.origin, snapshot.read_from, snapshot.doi) if name
        }
        names |= {identity, *(f"source:{version.id}" for version in self.versions(identity))}
        return filter(None, names)


@lru_cache(maxsize=4096)
def _parsed(fields: str) -> Source:
    return Source.model_validate_json(fields)
