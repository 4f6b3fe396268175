"""The Markdown that reports share."""

import re
from collections.abc import Iterable

from findout.store.markdown import inline


def block(text: str) -> str:
    """For the start of a paragraph or a bullet, where more can act than `inline` escapes."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[#>+=~*<-]))", r"\1\\", inline(text))


def cited(text: str, numbers: Iterable[int]) -> str:
    """With its markers before the full stop. `text` is Markdown already."""
    markers = "".join(f"[{number}]" for number in sorted(set(numbers)))
    body = re.sub(r"[.\u3002]$", "", text)
    ending = text[len(body) :] or "." * body[-1:].isalnum()
    return f"{body} {markers}{ending}" if markers else text


def section(heading: str, lines: Iterable[str]) -> list[str]:
    """Nothing, if it has no lines."""
    text = "\n".join(lines).strip("\n")
    return [f"## {inline(heading)}", text] if text else []
