"""What can be done with the library. The CLI, the server and the API all come through here."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from findout.library import graph, snapshots
from findout.library.catalog import identity_of
from findout.library.hits import Hit
from findout.library.index import Index
from findout.library.snapshots import Snapshot, Source
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.agents.embeddings import Embedder
    from findout.library.drafts import Draft
    from findout.library.ingest import IngestResult, Progress
    from findout.library.meaning import Meaning
    from findout.library.quotes.check import QuoteCheck
    from findout.library.semantic import SemanticIndex

MOST_HITS = 1000

_LONGEST_QUERY = 20_000


class Damaged(Record):
    id: str
    reason: str


class Hits(Record):
    """`damaged` snapshots were not searched."""

    hits: list[Hit] = []
    damaged: list[Damaged] = []
    empty_library: bool = False


class SourceList(Record):
    sources: list[Source] = []
    damaged: list[Damaged] = []


class Removed(Record):
    removed: list[str]


def _quietly(_doing: str, _done: int, _total: int) -> None:
    """Progress that nobody watches."""


class Library:
    """Keep one for many calls: it holds the index open."""

    def __init__(self, store: Store, progress: "Progress" = _quietly) -> None:
        self.store = store
        self._progress = progress
        self._index = Index(store)

    def ingest(
        self,
        given: Sequence[str | os.PathLike[str]],
        origin: str | None = None,
        progress: "Progress | None" = None,
    ) -> "IngestResult":
        from findout.library.ingest import ingest

        progress, embedder = progress or self._progress, self._embedder()
        result = ingest(self._index, given, origin, progress)
        if embedder and result.sources:
            try:
                self._index.read(
                    lambda: self._semantic.vectors(embedder, partial(progress, "Embedding"))
                )
            except FindoutError as error:
                message = f"The sources were stored, but not embedded. {error.message}"
                raise FindoutError(error.code, message, error.next) from None
        return result

    def add_own(self, origin: str, title: str, text: str, cites: Sequence[str]) -> Source:
        """Something that findout wrote. It grounds later work, but is no outside evidence."""
        from findout.library.drafts import draft_from
        from findout.library.ingest import store_all
        from findout.library.readers.reading import Reading

        draft = draft_from(Reading(text, "text", title), text.encode())
        draft.origin, draft.kind, draft.cites = origin, "own", [f"source:{name}" for name in cites]
        return store_all(self._index, [draft])[0]

    def close(self) -> None:
        self._index.close()

    def keep(self, draft: "Draft") -> Source:
        """Store what `preview` read."""
        from findout.library.ingest import store_all

        return store_all(self._index, [draft])[0]

    def retrieve(
        self,
        query: str,
        k: int = 10,
        *,
        use_graph: bool = True,
        within: Collection[str] | None = None,
    ) -> Hits:
        """`within` are the ids of the only sources to search."""
        if not 1 <= k <= MOST_HITS:
            raise FindoutError(
                "usage", f"k must be from 1 to {MOST_HITS}.", "Ask for that many passages."
            )
        query = query[:_LONGEST_QUERY].encode("utf-8", "replace").decode().strip()
        if not query or not self._index.has_sources:
            return Hits(empty_library=not self._index.has_sources)
        from findout.library.ranking import rank  # numpy is slow to import

        embedder = self._embedder()

        def search() -> Hits:
            meaning = self._meaning(embedder, query) if embedder else None
            hits = rank(self._index, query, k, meaning, graph=use_graph, within=within)
            damaged = self._damaged()
            has_any = hits or damaged or self._index.catalog.rows("SELECT 1 FROM sources LIMIT 1")
            return Hits(hits=hits, damaged=damaged, empty_library=not has_any)

        return self._index.read(search)

    def source(self, source_id: str) -> Snapshot:
        """By its id, or by the path or address that it was ingested from."""
        if not snapshots.is_id(source_id) and self._index.has_sources:
            source_id = self._index.read(partial(self._newest_from, source_id)) or source_id
        return snapshots.read_snapshot(self.store, source_id)

    def _newest_from(self, origin: str) -> str | None:
        origin = origin.encode("utf-8", "replace").decode()
        paths = (os.path.abspath(os.path.join(base, origin)) for base in ("", self.store.root))
        named = [(self.store.portable(Path(path)), "local") for path in paths]
        for name, kind in (*named, (origin, "web"), (origin, "supplied")):
            if versions := self._index.catalog.versions(identity_of(name, kind)):
                return versions[0].id
        return None

    def check_quote(self, source_id: str, quote: str) -> "QuoteCheck":
        from findout.library.quotes.check import check_quote

        return check_quote(self.source(source_id), quote)

    def sources(self, *, old_versions: bool = False) -> SourceList:
        def listed() -> SourceList:
            rows = self._index.catalog.rows(
                "SELECT id FROM sources WHERE current OR ? ORDER BY identity, version", old_versions
            )
            return SourceList(
                sources=[self._index.catalog.source(name) for (name,) in rows],
                damaged=self._damaged(),
            )

        return self._index.read(listed, thorough=True) if self._index.has_sources else SourceList()

    def remove(self, source_id: str) -> Removed:
        """The newest version takes the older ones with it, or one of them would take its place."""
        if not snapshots.is_id(source_id) or not snapshots.path_of(self.store, source_id).exists():
            snapshots.read_snapshot(self.store, source_id)
        with self._index.writing():
            names, catalog = [source_id], self._index.catalog
            if catalog.rows("SELECT 1 FROM sources WHERE id = ? AND current", source_id):
                source = catalog.source(source_id)
                names = [
                    each.id for each in catalog.versions(identity_of(source.origin, source.kind))
                ]
            for name in reversed(names):
                self._index.delete(name)
        return Removed(removed=names)

    def neighbours(self, node: str) -> graph.Neighbourhood:
        if not self._index.has_sources:
            raise graph.no_such_node(node)
        return self._index.read(
            lambda: graph.neighbourhood(self._index.catalog, node), thorough=True
        )

    def whole_graph(self) -> graph.Graph:
        if not self._index.has_sources:
            return graph.Graph()
        return self._index.read(lambda: graph.whole_graph(self._index.catalog), thorough=True)

    def _damaged(self) -> list[Damaged]:
        return [Damaged(id=name, reason=reason) for name, reason in self._index.damaged()]

    def _embedder(self) -> "Embedder | None":
        config = self.store.config()
        if config.research_semantic is None and "GRD_EMBED_API_KEY" not in os.environ:
            return None  # without waiting for numpy to load
        from findout.agents.embeddings import choose_embedder

        return choose_embedder(config)

    @cached_property
    def _semantic(self) -> "SemanticIndex":
        from findout.library.semantic import SemanticIndex

        return SemanticIndex(self._index)

    def _meaning(self, embedder: "Embedder", query: str) -> "Meaning | None":
        from findout.library.meaning import Meaning

        rows, vectors = self._semantic.vectors(embedder, partial(self._progress, "Embedding"))
        return Meaning(embedder.embed([query])[0], rows, vectors) if len(rows) else None
