"""Passages' embeddings. They are kept by content, so that a rebuilt index does not redo them."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing

import numpy as np

from findout.agents.embeddings import Embedder, Vectors
from findout.library.index import Index

_BATCH = 32


class SemanticIndex:
    """Use it inside `Index.read`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._path = index.folder.with_name("embeddings.db")
        self._loaded_for: object = None
        self._rows = np.zeros(0, np.int64)
        self._vectors: Vectors = np.zeros((0, 0), np.float32)

    def vectors(
        self, embedder: Embedder, progress: Callable[[int, int], None]
    ) -> tuple[np.ndarray, Vectors]:
        """Every passage's row, in order, and its vector."""
        wanted = (embedder.name, self._index.generation)
        if wanted != self._loaded_for:
            try:
                self._load(embedder, progress)
            except sqlite3.DatabaseError:
                self._path.unlink(missing_ok=True)
                self._load(embedder, progress)
            self._loaded_for = wanted
        return self._rows, self._vectors

    def _load(self, embedder: Embedder, progress: Callable[[int, int], None]) -> None:
        passages = self._index.catalog.db.execute(
            "SELECT row, json_extract(fields, '$.title'), text FROM passages "
            "JOIN words USING (row) "
            "JOIN sources ON sources.id = source ORDER BY row"
        )
        with closing(sqlite3.connect(self._path, timeout=60)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            rows, keys, vectors, missing = [], [], {}, {}
            for row, title, text in passages:
                content = text if text.lstrip("# ").startswith(title) else f"{title}\n{text}"
                key = hashlib.sha256(f"{embedder.name}\n{content}".encode()).digest()
                rows.append(row)
                keys.append(key)
                if found := db.execute(
                    "SELECT vector FROM vectors WHERE key = ?", (key,)
                ).fetchone():
                    vectors[key] = found[0]
                else:
                    missing[key] = content
            waiting = list(missing)
            for at in range(0, len(waiting), _BATCH):
                batch = waiting[at : at + _BATCH]
                made = dict(
                    zip(
                        batch,
                        map(np.ndarray.tobytes, embedder.embed([missing[key] for key in batch])),
                        strict=True,
                    )
                )
                with db:
                    db.executemany("REPLACE INTO vectors VALUES (?, ?)", made.items())
                vectors |= made
                progress(at + len(batch), len(waiting))
        self._rows = np.array(rows, np.int64)
        joined = np.frombuffer(b"".join(vectors[key] for key in keys), np.float32)
        self._vectors = joined.reshape(len(rows), -1 if rows else 0)
