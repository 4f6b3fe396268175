"""Exporting a workspace's trials, findings or references."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from findout.evidence.citations.formats import bibliography, format_named
from findout.evidence.citations.reference import asserted_reference, reference_of
from findout.evidence.finding import Finding
from findout.evidence.findings import Findings
from findout.library.operations import Library
from findout.report.exports.spreadsheet import csv_text
from findout.report.exports.trials import TrialRow, trial_rows
from findout.research import threads
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_atomic
from findout.store.records import Record
from findout.store.text import count
from findout.store.workspace import Store

Subject = Literal["trials", "findings", "references"]

_SOURCE_COLUMNS = ("text", "origin", "title", "tier", "state", "standing", "quote", "page")
_SOURCE_COLUMNS_OF_THREADS = ("thread", "result", "caveats")


class Exported(Record):
    """`text` is the export itself, if it went to no `path`. `unreadable` were left out."""

    format: str
    count: int
    path: str | None
    text: str | None
    notes: list[str]
    unreadable: list[str]

    def lines(self) -> Iterator[str]:
        yield from self.notes
        yield from (f"Left out: {each}" for each in self.unreadable)
        yield from [f"Exported {self.count:,} to {self.path}"] if self.path else []


@dataclass
class _Remarks:
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


def export(
    store: Store,
    subject: Subject,
    *,
    thread: str | None = None,
    format: str | None = None,
    path: Path | None = None,
) -> Exported:
    """With no `format`, the ending of `path` says which; with neither, CSV or BibTeX."""
    if thread and subject != "trials":
        raise FindoutError("usage", "Only trials can be exported by thread.", "Leave out the id.")
    if path:
        store.require_outside_the_record(path)
    name, remarks = _format(subject, format, path), _Remarks()
    write = {"trials": _trials, "findings": _findings, "references": _references}[subject]
    text, total = write(store, thread, name, remarks)
    if not total:
        raise FindoutError(
            "nothing_to_export",
            " ".join([f"There are no {subject} in {thread or store.root}.", *_all(remarks)]),
            "-C DIR names another workspace.",
        )
    if path:
        # Without the mark, Excel reads UTF-8 in the machine's code page.
        write_atomic(path, "\ufeff" * (name == "csv" and not text.isascii()) + text)
    return Exported(
        format=name,
        count=total,
        path=path and str(path),
        text=None if path else text,
        notes=remarks.notes,
        unreadable=remarks.unreadable,
    )


def _all(remarks: _Remarks) -> list[str]:
    return [*remarks.notes, *remarks.unreadable][:5]


def _format(subject: Subject, asked: str | None, path: Path | None) -> str:
    name = (asked or (path.suffix[1:] if path else "")).strip().lower()
    if subject == "references":
        return format_named({"": "bibtex", "json": "csl-json"}.get(name, name))
    if name not in ("", "csv", "json"):
        raise FindoutError(
            "usage",
            f"{subject.capitalize()} cannot be exported as {name[:40]!r}.",
            "Choose csv or json, by --format or the file's ending.",
        )
    return name or "csv"


def _trials(store: Store, thread: str | None, format: str, remarks: _Remarks) -> tuple[str, int]:
    rows: list[dict[str, Any]] = []
    for thread_id in [threads.resolve_id(store, thread)] if thread else threads.thread_ids(store):
        try:
            history = threads.read_thread(store, thread_id)
        except FindoutError as error:
            remarks.unreadable.append(error.message)
            continue
        own = [row.to_json() for row in trial_rows(history)]
        if history.judged and not own:
            why = "code read its table" if history.design == "table" else "none was recorded"
            remarks.notes.append(f"The thread {thread_id} has no trials: {why}.")
        rows += own
    if format == "json":
        return json_text({"trials": rows}), len(rows)
    return csv_text(list(TrialRow.model_fields), rows), len(rows)


def _findings(store: Store, _: str | None, format: str, remarks: _Remarks) -> tuple[str, int]:
    found = _readable_findings(store, remarks)
    if format == "json":
        return json_text({"findings": [each.to_json() for each in found]}), len(found)
    rows = [
        each.to_json() | {"source": source.get("source")} | _prefixed(source)
        for each in found
        for source in [cited.to_json() for cited in each.sources] or [{}]
    ]
    own = [name for name in Finding.model_fields if name != "sources"]
    columns = _prefixed(dict.fromkeys((*_SOURCE_COLUMNS, *_SOURCE_COLUMNS_OF_THREADS)))
    return csv_text([*own, "source", *columns], rows), len(found)


def _prefixed(source: dict[str, Any]) -> dict[str, Any]:
    return {f"source_{name}": value for name, value in source.items()}


def _readable_findings(store: Store, remarks: _Remarks) -> list[Finding]:
    findings = Findings(store)
    rows = findings.rows()
    remarks.unreadable += [row.damage for row in rows if row.damage]
    return findings.read([row for row in rows if not row.damage])


def _references(store: Store, _: str | None, format: str, remarks: _Remarks) -> tuple[str, int]:
    listed = Library(store).sources()
    remarks.unreadable += [each.reason for each in listed.damaged]
    # Oldest first, so that a source that is read later changes no key.
    read = sorted((s for s in listed.sources if s.kind != "own"), key=lambda s: s.read_at)
    cited = [each for finding in _readable_findings(store, remarks) for each in finding.sources]
    asserted = dict.fromkeys(each.origin for each in cited if each.state == "asserted")
    if unnamed := sum(each.state == "asserted" and not each.origin for each in cited):
        remarks.notes.append(f"No address, and so no entry: {count(unnamed, 'asserted source')}.")
    origins = {source.origin for source in read}
    works = [
        *map(reference_of, read),
        *(asserted_reference(origin) for origin in asserted if origin and origin not in origins),
    ]
    return bibliography(dict(enumerate(works, 1)), format) + "\n", len(works)
