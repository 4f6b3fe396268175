"""The tables of a project's report, against the rows that its run's journal keeps."""

from collections.abc import Iterator
from itertools import zip_longest

from findout.project.files.pages import table_rows
from findout.store.sections import section
from findout.store.text import shorten

Rows = dict[str, list[dict[str, str]]]


def edits_to(text: str, written: Rows) -> Iterator[str]:
    """The first in each section. A person's own tables and columns are notes."""
    for heading, ours in written.items():
        theirs = [row for row in table_rows(section(text, heading)) if row.keys() >= ours[0].keys()]
        cells = ([[row[column] for column in ours[0]] for row in rows] for rows in (ours, theirs))
        for number, (wanted, found) in enumerate(zip_longest(*cells), 1):
            if wanted != found:
                if wanted and found:
                    pairs = [(a, b) for a, b in zip(wanted, found, strict=True) if a != b]
                    wanted, found = zip(*pairs, strict=True)
                said = f"has {_shown(found)}, but its run gives {_shown(wanted)}"
                yield f"Row {number} under {heading} {said}."
                break


def _shown(cells: list[str] | None) -> str:
    return f'"{shorten(" | ".join(cells), 120)}"' if cells else "nothing"
