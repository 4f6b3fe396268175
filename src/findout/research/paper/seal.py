"""A paper's last line: the journal entry that it was made from, and digests of what was written."""

import hashlib
import re
from dataclasses import dataclass

from findout.store import digests

_FORMAT = 2
_SEAL = re.compile(
    r"\n<!-- findout paper, format \d+, journal (\w+), "
    r"(?:drawer (\w+), figures((?: \w+)*), )?text (\w+) -->"
)
# What a clone holds in a picture's place until Git LFS fetches it.
_LFS_POINTER = re.compile(rb"version \S+git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s")


@dataclass(frozen=True)
class Seal:
    """`drawer` stands for the code that drew the figures. Format 1 has neither."""

    journal: str
    drawer: str
    figures: tuple[str, ...]
    text: str

    def line(self) -> str:
        return (
            f"\n<!-- findout paper, format {_FORMAT}, journal {self.journal}, "
            f"drawer {self.drawer}, {' '.join(('figures', *self.figures))}, text {self.text} -->"
        )

    def covers(self, file: str, png: bytes) -> bool:
        return figure_digest(self.journal, file, png) in self.figures


def seal_in(paper: str) -> Seal | None:
    found = _SEAL.search(paper)
    return found and Seal(found[1], found[2] or "", tuple((found[3] or "").split()), found[4])


def is_unedited(paper: str) -> bool:
    found = _SEAL.search(paper)
    return bool(
        found and not paper[found.end() :].strip() and found[4] == digest(paper[: found.start()])
    )


def figure_digest(journal: str, file: str, png: bytes) -> str:
    """Of its place too, so that another figure, or another thread's, does not pass for it."""
    pointer = _LFS_POINTER.match(png)
    content = pointer[1].decode() if pointer else hashlib.sha256(png).hexdigest()
    return digest([journal, file, content])


def digest(value: object) -> str:
    return digests.of_value(value)[:16]
