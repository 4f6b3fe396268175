"""The tantivy index, which finds the passages that are worth scoring."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

import tantivy

_HEAP_BYTES = 30_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("source", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("row", fast=True)
    return builder.build()


class TextIndex:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._schema = _schema()
        self._index = tantivy.Index(self._schema, str(folder))
        self._index.config_reader("manual")
        self._folder = folder
        self._writer: tantivy.IndexWriter | None = None
        self._reload()

    def _reload(self) -> None:
        self._index.reload()
        self._searcher = self._index.searcher()
        self._has_deletions = any(name.endswith(".del") for name in os.listdir(self._folder))
        self._frequencies: dict[str, int] = {}

    def _writing(self) -> tantivy.IndexWriter:
        self._writer = self._writer or self._index.writer(_HEAP_BYTES, 1)
        return self._writer

    def add(self, source_id: str, row: int, terms: str) -> None:
        document = tantivy.Document(terms=terms, source=source_id)
        document.add_integer("row", row)
        self._writing().add_document(document)

    def remove(self, source_id: str) -> None:
        self._writing().delete_documents_by_term("source", source_id)

    def commit(self) -> None:
        if writer := self._writer:
            self._writer = None
            writer.commit()
            writer.wait_merging_threads()
            self._reload()

    def abandon(self) -> None:
        self._writer = None

    def _term(self, term: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, "terms", term, "freq")

    def frequency(self, term: str) -> int:
        """How many passages hold it. tantivy's own count includes deleted ones until a merge."""
        if term not in self._frequencies:
            found = self._searcher.doc_freq("terms", term)
            if found and self._has_deletions:
                found = self._searcher.search(self._term(term), 1, count=True).count  # type: ignore[attr-defined]
            self._frequencies[term] = found
        return self._frequencies[term]

    def best_rows(
        self, terms: Iterable[str], most: int, within: Collection[str] | None = None
    ) -> list[int]:
        """By BM25."""
        query = tantivy.Query.boolean_query(
            [(tantivy.Occur.Should, self._term(term)) for term in terms]
        )
        if within is not None:
            sources = tantivy.Query.term_set_query(self._schema, "source", list(within))
            query = tantivy.Query.boolean_query(
                [(tantivy.Occur.Must, query), (tantivy.Occur.Must, sources)]
            )
        hits = self._searcher.search(query, most, count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        return [int(row or 0) for row in rows]


def signature_of(folder: Path) -> str:
    """Changes if any file of the index is added, cut or rewritten."""
    try:
        with os.scandir(folder) as entries:
            files = [
                (e.name, e.stat().st_size, e.stat().st_mtime_ns)
                for e in entries
                if e.name[0] != "."
            ]
    except FileNotFoundError:
        return ""
    return repr(sorted(files))
