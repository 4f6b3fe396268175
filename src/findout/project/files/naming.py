"""How people refer to phases: by number, by range or by name."""

import re
import unicodedata
from collections.abc import Mapping

from findout.project.files.layout import NUMBER, in_order, phase_number

_NONE = re.compile(r"\W*(?:$|(?:nothing|none|no|n/?a|tbd)\b)", re.I)
_LIST = re.compile(rf"phases?\s*((?:{NUMBER}|to\b|through|and|phase|[-\u2013,&+\s])+)", re.I)
_RANGE = re.compile(
    rf"(?<![\w.])({NUMBER})(?:\s*(?:[-\u2013]|to|through)\s*(?:Phase\s*)?({NUMBER}))?", re.I
)


def name_key(name: str) -> str:
    return "-".join(re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold()))


def phases_named(text: str, names: Mapping[str, str]) -> list[str] | None:
    """The numbers in a `Depends on`, or None if it cannot be understood. `names` is by number."""
    said = re.sub(r"\([^()]*\)", "", text)
    if _NONE.match(said):
        return []
    wanted = []
    for first, last in _RANGE.findall(" , ".join(_LIST.findall(said)) or said):
        inside = (
            [n for n in names if in_order(first) < in_order(n) < in_order(last)] if last else []
        )
        wanted += [phase_number(first), *inside, phase_number(last or first)]
    words = f"-{name_key(said)}-"
    return wanted or [n for n in names if names[n] and f"-{name_key(names[n])}-" in words] or None
