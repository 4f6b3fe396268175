"""`.planning/DEAD-ENDS.md`: hypotheses that were refuted, and what refuted them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from findout.memory import document
from findout.store import digests, markdown
from findout.store.records import Record
from findout.store.text import one_line, slug
from findout.store.workspace import Store


class DeadEnd(Record):
    approach: str
    sources: tuple[str, ...]
    evidence: tuple[str, ...]

    def is_about(self, statement: str) -> bool:
        return _plain(self.approach) == _plain(statement)


def path_in(store: Store) -> Path:
    return store.planning / "DEAD-ENDS.md"


def read_dead_ends(store: Store) -> list[DeadEnd]:
    """Without those that a person has retired."""
    return [_dead_end(name, f) for name, f in _entries(store) if f.get("status") != "retired"]


def add_dead_ends(store: Store, dead_ends: Sequence[DeadEnd], date: str) -> None:
    """A second refutation gets its own entry, so no existing one is ever rewritten."""
    with store.lock("memory"):
        entries = _entries(store)
        taken = {name for name, _ in entries}
        known = {source for name, fields in entries for source in _dead_end(name, fields).sources}
        new = []
        for dead_end in dead_ends:
            if known.isdisjoint(dead_end.sources):
                name = slug(dead_end.approach)
                if not name or name in taken:
                    name = f"{name or 'dead-end'}-{digests.of_value(dead_end.sources)[:6]}"
                taken.add(name)
                new.append(_entry(name, dead_end, date))
        document.append(path_in(store), "Dead Ends Registry", new)


def _plain(text: str) -> str:
    return one_line(text).casefold().rstrip(".")


def _entries(store: Store) -> list[tuple[str, dict[str, Any]]]:
    """An entry whose YAML does not parse is still a dead end: its text becomes the evidence."""
    found = []
    for name, body in document.sections(path_in(store), 2):
        block = re.search(r"^(`{3,})ya?ml\s*\n(.*?)^\1", body, re.DOTALL | re.MULTILINE)
        try:
            loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # every scalar stays text
            fields = yaml.load(block[2], loader) if block else None
        except yaml.YAMLError:
            fields = None
        found.append((name, fields if isinstance(fields, dict) else {"evidence": one_line(body)}))
    return found


def _texts(value: object) -> tuple[str, ...]:
    """One level deep, since YAML's aliases can make a tiny file an enormous tree."""
    items = value if isinstance(value, list) else [value]
    parts = (
        part for item in items for part in (item.values() if isinstance(item, dict) else [item])
    )
    return tuple(part for part in parts if isinstance(part, str) and part)


def _dead_end(name: str, fields: dict[str, Any]) -> DeadEnd:
    return DeadEnd(
        approach=_texts([fields.get("approach"), fields.get("hypothesis"), name])[0],
        sources=_texts(fields.get("tried_in_phases")),
        evidence=_texts(fields.get("why_failed")) + _texts(fields.get("evidence")),
    )


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def _entry(name: str, dead_end: DeadEnd, date: str) -> str:
    fields = [
        f"approach: {_quoted(dead_end.approach)}",
        f"slug: {name}",
        f"date: {date}",
        f"tried_in_phases: [{', '.join(map(_quoted, dead_end.sources))}]",
        "verdict: falsified",
        "evidence:",
        *(f"  - {_quoted(item)}" for item in dead_end.evidence),
        "status: active",
    ]
    return f"## {name}\n\n" + markdown.fenced("\n".join(fields), "yaml")
