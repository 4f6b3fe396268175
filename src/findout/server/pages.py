"""Fitting text and lists into a reply."""

import json
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")

# A reply holds a page twice, as text and as structured content, and should stay under 25 KB.
PAGE_BYTES = 9_000


def size_of(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))


def page_of(text: str, offset: int, most: int = PAGE_BYTES) -> tuple[str, int | None]:
    """In whole lines where it can be, with the offset of the next page."""
    offset = max(0, offset)
    page = text[offset : offset + most]
    while (size := size_of(page)) > most:
        page = page[: min(len(page) - 1, len(page) * most // size)]
    if offset + len(page) >= len(text):
        return page, None
    page = page[: page.rfind("\n", len(page) // 2) + 1] or page
    return page, offset + len(page)


def first_that_fit(items: Sequence[Item], most: int) -> list[Item]:
    kept = []
    for item in items:
        if (most := most - size_of(item) - 1) < 0:
            break
        kept.append(item)
    return kept
