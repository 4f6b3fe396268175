"""The Markdown that reports share."""

import re
from collections.abc import Iterable

from findout.store.markdown import inline, unescape
from findout.store.text import one_line

_LIKE_A_MARKER = re.compile(r"\[(\^?\d[\d,; \u2013-]*)\]")
_ADDRESS = re.compile(
    r"((?:\b[a-z]+://|\bwww\.|\b(?:dx\.)?doi\.org/|\barxiv(?:\.org/|: ?)|\b10\.\d{4,9}/"
    r"|\bsrc-)\S*[\w/])",
    re.I,
)


def words(text: str) -> str:
    """Someone else's, which can neither act as Markdown nor pass for a citation of ours."""
    return inline(_LIKE_A_MARKER.sub("\u27e6\\1\u27e7", text))


def quoted(text: str) -> str:
    return f"\u201c{words(text)}\u201d"


def code(text: str) -> str:
    """For an address that is named and not cited, so that nothing links it."""
    return f"`{one_line(text).replace('`', '%60')}`"


def remark(text: str) -> str:
    """An error or a warning. The addresses in it are named, and not cited."""
    parts = _ADDRESS.split(inline(text))
    return "".join(code(unescape(each)) if at % 2 else each for at, each in enumerate(parts))


def block(text: str) -> str:
    """For the start of a paragraph or a bullet, where more can act."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[#>+=~*<-]))", r"\1\\", words(text))


def cited(text: str, numbers: Iterable[int]) -> str:
    """With its markers before the full stop. `text` is Markdown already."""
    markers = "".join(f"[{number}]" for number in sorted(set(numbers)))
    body = re.sub(r"[.\u3002]$", "", text)
    ending = text[len(body) :] or "." * body[-1:].isalnum()
    return f"{body} {markers}{ending}" if markers else text


def section(heading: str, lines: Iterable[str]) -> list[str]:
    """Nothing, if it has no lines."""
    text = "\n".join(lines).strip("\n")
    return [f"## {words(heading)}", text] if text else []
