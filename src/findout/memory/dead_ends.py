"""`.planning/DEAD-ENDS.md`: hypotheses that were refuted, and what refuted them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from findout.memory import document
from findout.memory.likeness import says_the_same
from findout.store import digests, markdown
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line, slug
from findout.store.workspace import Store
from findout.store.yaml_text import fields_in

_BLOCK = re.compile(r"^(`{3,}|~{3,})ya?ml[ \t]*\n(.*?)^\1", re.DOTALL | re.MULTILINE | re.I)


class DeadEnd(Record):
    approach: str
    sources: tuple[str, ...]
    evidence: tuple[str, ...]

    def is_about(self, statement: str) -> bool:
        return says_the_same(self.approach, statement)


class Entry(DeadEnd):
    """A dead end as the file has it. Only a person writes `forbidden_terms`."""

    slug: str
    status: str
    forbidden_terms: tuple[str, ...]
    retired_reason: str | None

    def is_about(self, statement: str) -> bool:
        return self.forbids(statement) or super().is_about(statement)

    def forbids(self, statement: str) -> bool:
        said = one_line(statement).casefold()
        terms = filter(None, (one_line(term).casefold() for term in self.forbidden_terms))
        return any(term in said for term in terms)


def path_in(store: Store) -> Path:
    return store.planning / "DEAD-ENDS.md"


def read_entries(store: Store) -> list[Entry]:
    return [_entry(name, body) for name, body in document.sections(path_in(store), 2)]


def read_dead_ends(store: Store) -> list[Entry]:
    """Without those that a person has retired."""
    return [entry for entry in read_entries(store) if entry.status != "retired"]


def add_dead_ends(store: Store, dead_ends: Sequence[DeadEnd], date: str) -> None:
    """A second refutation gets its own entry, so a thread never rewrites one."""
    with store.lock("memory"):
        known = {source for entry in read_entries(store) for source in entry.sources}
        append(store, [each for each in dead_ends if known.isdisjoint(each.sources)], date)


def append(store: Store, dead_ends: Sequence[DeadEnd], date: str, **more: str) -> None:
    """Hold the memory lock. `more` are further fields for each."""
    sections = written(store, dead_ends, date, **more)
    document.append(path_in(store), "Dead Ends Registry", list(sections.values()))


def written(store: Store, dead_ends: Sequence[DeadEnd], date: str, **more: str) -> dict[str, str]:
    """The entry that each would get, by its slug."""
    taken = {entry.slug for entry in read_entries(store)}
    sections = {}
    for dead_end in dead_ends:
        name = slug(dead_end.approach)
        if not name or name in taken:
            digest = digests.of_value([dead_end.approach, dead_end.sources])
            name = f"{name or 'dead-end'}-{digest[:6]}"
        taken.add(name)
        fields = {
            "approach": quoted(dead_end.approach),
            "slug": name,
            "date": date,
            "tried_in_phases": listed(dead_end.sources),
            "verdict": "falsified",
            "evidence": bulleted(dead_end.evidence),
            "status": "active",
        }
        block = "".join(_line(key, value) for key, value in (fields | more).items())
        sections[name] = f"## {name}\n\n{markdown.fenced(block, 'yaml')}"
    return sections


def set_fields(store: Store, name: str, values: dict[str, str | None]) -> None:
    """Hold the memory lock. A value is YAML, or None to remove the key. Other lines are kept."""

    def changed(body: str) -> str:
        if not (block := _BLOCK.search(body)):
            lines = "".join(_line(key, value) for key, value in values.items() if value)
            return f"{body.rstrip()}\n\n{markdown.fenced(lines, 'yaml')}\n\n"
        text = block[2]
        for key, value in values.items():
            line = _line(key, value) if value else ""
            old = re.search(rf"^{key} *:.*\n(?:\n*(?:[ \t]|- ).*\n)*", text, re.MULTILINE)
            text = text[: old.start()] + line + text[old.end() :] if old else text + line
        before, after = fields_in(block[2]), fields_in(text)
        if before is None or after is None or before.keys() - after.keys() - values.keys():
            raise FindoutError(
                "bad_dead_end",
                f"The entry {name} in {path_in(store)} is not plain YAML, so it was left as it is.",
                "Mend its YAML block, or make the change by hand.",
            )
        return body[: block.start(2)] + text + body[block.end(2) :]

    document.edit(path_in(store), 2, name, changed)


def stored_evidence(store: Store, name: str) -> list[Any]:
    """With any maps that a person wrote."""
    block = _BLOCK.search(dict(document.sections(path_in(store), 2))[name])
    found = ((block and fields_in(block[2])) or {}).get("evidence") or []
    return found if isinstance(found, list) else [found]


def quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def listed(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(quoted, texts))}]"


def bulleted(items: Sequence[Any]) -> str:
    def written(item: object) -> str:
        return quoted(item) if isinstance(item, str) else flow(item)

    def flow(item: object) -> str:
        return yaml.safe_dump(item, default_flow_style=True, allow_unicode=True, width=1e9).strip()

    return "".join(f"\n  - {written(item)}" for item in items) or "[]"


def _line(key: str, value: str) -> str:
    return f"{key}:{'' if value[0].isspace() else ' '}{value}\n"


def _texts(value: object) -> tuple[str, ...]:
    """One level deep, since YAML's aliases can make a tiny file an enormous tree."""
    items = value if isinstance(value, list) else [value]
    parts = (
        part for item in items for part in (item.values() if isinstance(item, dict) else [item])
    )
    return tuple(part for part in parts if isinstance(part, str) and part)


def _entry(name: str, body: str) -> Entry:
    """An entry whose YAML does not parse is still a dead end: its text becomes the evidence."""
    block = _BLOCK.search(body)
    fields = (block and fields_in(block[2])) or {"evidence": one_line(body)}
    heading = name.replace("-", " ") if name == slug(name) else name
    return Entry(
        slug=name,
        approach=_texts([fields.get("approach"), fields.get("hypothesis"), heading])[0],
        sources=_texts(fields.get("tried_in_phases")),
        evidence=_texts(fields.get("why_failed")) + _texts(fields.get("evidence")),
        status=_texts([fields.get("status"), "active"])[0].lower(),
        forbidden_terms=_texts(fields.get("forbidden_terms")),
        retired_reason=next(iter(_texts(fields.get("retired_reason"))), None),
    )
