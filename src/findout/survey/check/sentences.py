"""Where sentences start and end."""

import re
from itertools import pairwise

_ABBREVIATIONS = (
    "al|e\\.g|i\\.e|vs|cf|approx|ca|Figs?|Eq|No|Nos|Vol|pp?|Dr|Mr|Mrs|Ms|Prof|St|Inc|Ltd|Co|Corp|Jr"
    "|Sen|Rep|Gov|Gen|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|[A-Z]"
)
_ABBREVIATED = re.compile(rf"(?<![\w\u00b0])(?:{_ABBREVIATIONS})\Z")
# A NUL stands for a citation, which stays with the sentence before it.
_END = re.compile(
    r"[.!?][\"\u201d\u2019')]{0,3}+(?:[ ,;(\[]{0,3}\0++[)\]]?)*+\.?\s++(?![a-z])"
    r"|[\u3002\uff01\uff1f][\u201d\u300d]?(?: ?\0++)*+"
)


def sentence_spans(text: str, *, breaks: str | None = None) -> list[tuple[int, int]]:
    """`breaks` is a pattern for what else ends one."""
    ends = {
        match.end()
        for match in _END.finditer(text)
        if "\0" in match[0]
        or match[0][0] != "."
        or not _ABBREVIATED.search(text, max(0, match.start() - 7), match.start())
    }
    ends |= {match.end() for match in re.finditer(breaks, text)} if breaks else set()
    return [span for span in pairwise(sorted({0, *ends, len(text)})) if text[slice(*span)].strip()]
