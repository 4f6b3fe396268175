"""What a project is for: PROJECT.md and REQUIREMENTS.md."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from findout.project.files import pages
from findout.project.files.front import read_page
from findout.project.files.layout import NUMBER, Layout, phase_number
from findout.store.errors import FindoutError
from findout.store.markdown import inline, unescape
from findout.store.workspace import Store

_ID = r"[A-Z][A-Z0-9]*-\d+"
_MATRIX = ("REQ", "Feature", "Priority", "Phase", "Status")


@dataclass(frozen=True)
class Project:
    name: str
    what: str
    targets: tuple[str, ...]
    constraints: tuple[str, ...]
    out_of_scope: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Requirement:
    id: str
    title: str
    priority: str = ""
    category: str = ""
    text: str = ""
    phase: str = ""
    status: str = "Pending"


def read_project(layout: Layout) -> Project:
    if not layout.project.exists():
        raise FindoutError("no_project", f"{layout.project} does not exist.", "Run `findout init`.")
    text = pages.read_whole(layout.project)
    shown = pages.blanked(text)
    title = re.search(r"(?m)^# +(.*\S)", shown)

    def listed(heading: str) -> tuple[str, ...]:
        section = pages.under(shown, heading)
        rows = tuple(", ".join(filter(None, row.values())) for row in pages.table_rows(section))
        return pages.items(section) + rows or ((" ".join(section.split()),) if section else ())

    return Project(
        name=unescape(title[1]) if title else layout.store.root.name,
        what=unescape(pages.under(shown, "What This Is")),
        targets=listed("Quality Targets"),
        constraints=listed("Constraints"),
        out_of_scope=listed("Out of Scope"),
        text=text,
    )


def targets_path(store: Store) -> Path:
    return store.planning / "PRODUCT-QUALITY.md"


def stored_targets(store: Store) -> list[Any]:
    path = targets_path(store)
    found = (read_page(path).fields.get("targets") if path.exists() else None) or []
    return found if isinstance(found, list) else [found]


def read_requirements(layout: Layout) -> list[Requirement]:
    """Those with a section or a checklist's line, and any that only the matrix has."""
    text = pages.blanked(pages.read_if_there(layout.requirements))
    rows = {name: row for row in pages.table_rows(text) if (name := _row_id(row))}
    listed = re.findall(rf"(?m)^{pages.BULLET}\[.?\] +\W*({_ID})[*: ]+(.*)()", text)
    headed = re.findall(rf"(?m)^#{{2,6}} +\W*({_ID})\b[*: -]*(.*)((?:\n(?!#).*)*)", text)
    described = {name: (title, body) for name, title, body in (*listed, *headed)}
    found = []
    for name in {**described, **rows}:
        row = rows.get(name, {})
        title, body = described.get(name, (row.get("feature", ""), ""))
        prose = pages.label_pattern("Priority|Category").sub("", body).strip()
        phase = re.search(NUMBER, row.get("phase", ""))
        found.append(
            Requirement(
                id=name,
                title=unescape(title.strip()),
                priority=pages.labelled(body, "Priority") or row.get("priority", ""),
                category=pages.labelled(body, "Category"),
                text=unescape(re.sub(r"^\\#", "#", prose)),
                phase=phase_number(phase[0]) if phase else "",
                status=row.get("status") or "Pending",
            )
        )
    return found


def requirements_text(requirements: Sequence[Requirement]) -> str:
    parts = ["# Requirements"]
    for each in requirements:
        values = {"Priority": each.priority, "Category": each.category}
        lines = [f"**{label}:** {inline(value)}" for label, value in values.items() if value]
        parts.append("\n".join([f"### {each.id}: {inline(each.title)}", *lines]))
        parts += [re.sub("^#", r"\\#", inline(each.text))] if each.text else []
    rows = (
        (each.id, each.title, each.priority, each.phase and f"Phase {each.phase}", each.status)
        for each in requirements
    )
    return "\n\n".join([*parts, "## Traceability Matrix", pages.table(_MATRIX, rows)]) + "\n"


def mark_requirements(layout: Layout, names: Collection[str], status: str) -> None:
    def marked(row: dict[str, str]) -> dict[str, str]:
        return {"status": status} if _row_id(row) in names else {}

    if layout.requirements.exists():
        pages.edit(layout.requirements, lambda text: pages.with_cells(text, marked))


def _row_id(row: dict[str, str]) -> str:
    found = re.fullmatch(rf"\W*({_ID})\W*", next(iter(row.values()), ""))
    return found[1] if found else ""
