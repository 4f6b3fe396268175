"""Whether the numbers and addresses in a statement are really in its quotes."""

import re
import unicodedata
from collections.abc import Iterable

from findout.web.identifiers import references_in

_NUMBER = re.compile(
    r"(?:(?<![\w.%)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?"
)

# Not the small ones, with which a statement counts its own sources and methods.
_WORDS = {
    **{word: 10.0 * at for at, word in enumerate(("ten", "twenty", "thirty", "forty", "fifty"), 1)},
    **{word: 10.0 * at for at, word in enumerate(("sixty", "seventy", "eighty", "ninety"), 6)},
    **{
        "eleven": 11.0,
        "twelve": 12.0,
        "fifteen": 15.0,
        "hundred": 100.0,
        "thousand": 1e3,
        "million": 1e6,
        "billion": 1e9,
    },
}


def unsupported_figures(statement: str, quotes: Iterable[str]) -> list[str]:
    """A sign may be dropped, since "fell by 3" restates -3. One may not be added."""
    quoted = " ".join(quotes)
    known = set(_numbers(quoted).values())
    known |= {abs(value) for value in known}
    addresses = [address for _, address in references_in(statement) if address not in quoted]
    return [
        *addresses,
        *(text for text, value in _numbers(statement).items() if value not in known),
    ]


def _numbers(text: str) -> dict[str, float]:
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    spelled = {
        word: value for word in re.findall("[a-z]+", text.lower()) if (value := _WORDS.get(word))
    }
    return spelled | {number: float(number.replace(",", "")) for number in _NUMBER.findall(text)}
