"""A report's last line: a digest of the text as findout wrote it.

With it an audit tells a report that was edited from one that is out of date, or that another
version worded differently.
"""

import re
from pathlib import Path

from findout.store import digests
from findout.store.text import read_text

_FORMAT = 1
_IMPRINT = re.compile(r"\n?<!-- findout report, format \d+, text (\w+) -->[ \t]*(?:\n|\Z)")
_ANY_LAST = re.compile(r"(?m)\n?^<!-- findout (?:report|paper), format [\w ,]+ -->[ \t]*$\n?")
_WRITTEN_ON = re.compile(r"(?m)^([_*]Generated) \d{4}-\d\d-\d\d")


def imprinted(text: str) -> str:
    return f"{text}\n<!-- findout report, format {_FORMAT}, text {digest_of(text)} -->\n"


def parted(text: str) -> tuple[str, str | None]:
    """The text without its imprint, and the digest in that."""
    found = _IMPRINT.search(text)
    return (text[: found.start()] + text[found.end() :], found[1]) if found else (text, None)


def read_for_showing(path: Path) -> str:
    """Without its imprint, or a paper's, which is for an audit and not for a reader."""
    return _ANY_LAST.sub("", read_text(path, 10**8))


def undated(text: str) -> str:
    """The day of writing is the one thing in a report that does not come from the record."""
    return _WRITTEN_ON.sub(r"\1", text, count=1)


def digest_of(text: str) -> str:
    return digests.of_value(undated(text))[:16]
