"""Adding to REQUIREMENTS.md. Whatever a person has put there stays."""

import re
from collections.abc import Sequence

from findout.project.files import pages
from findout.project.files.charter import Requirement, read_requirements, requirements_text
from findout.project.files.layout import Layout
from findout.project.files.roadmap import Phase

_MATRIX = "Traceability Matrix"


def next_number(layout: Layout) -> int:
    used = re.findall(r"\bREQ-(\d{1,6})\b", pages.read_if_there(layout.requirements))
    return 1 + max(map(int, used), default=0)


def add_requirements(layout: Layout, new: Sequence[Requirement]) -> None:
    known = {each.id for each in read_requirements(layout)}

    def extended(text: str) -> str:
        text = text if text.strip() else requirements_text([])
        for each in (each for each in new if each.id not in known):
            section = requirements_text([each]).partition("\n\n")[2].partition("\n## ")[0]
            matrix = re.search(r"(?im)^#{2,6} +\W*Traceability", pages.blanked(text))
            at = matrix.start() if matrix else len(text)
            text = f"{text[:at].rstrip()}\n\n{section}\n{text[at:]}"
            row = {"REQ": each.id, "Feature": each.title, "Priority": each.priority}
            row |= {"Phase": "", "Status": each.status}
            text = pages.with_row(text, "Traceability", row, title=_MATRIX)
        return text

    pages.edit(layout.requirements, extended)


def trace(layout: Layout, phases: Sequence[Phase]) -> None:
    """Fills in the matrix's phase where it has none."""
    covering = {name: each.number for each in reversed(phases) for name in each.requirements}

    def filled(row: dict[str, str]) -> dict[str, str]:
        number = covering.get(next(iter(row.values()), "").strip("*` "))
        has_one = re.search(r"\d", row.get("phase", ""))
        return {"phase": f"Phase {number}"} if number and not has_one else {}

    if layout.requirements.exists():
        pages.edit(layout.requirements, lambda text: pages.with_cells(text, filled))
