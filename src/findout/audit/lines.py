"""Comparing a report with the text that the record gives, line by line.

Layout, and lines that someone added, make no difference. A *fact* is a word with a digit in it, a
comparator, a verdict or a grade: no rewording changes one of those into another.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

_WORD = re.compile(r"(?:(?<![\w.])[-\u2212])?[^\W_]+(?:(?:[.,]|(?<=\de)[-+])\d\w*)*|[<>]=?|%")
_LEAD = re.compile(r"^(?:\s*(?:>|[-+*]\s))+")
_FACT = re.compile(
    r".*\d.*|[<>]=?|supported|refuted|inconclusive|exhausted|abandoned|approved|rejected"
    r"|CONFIRMED|REASONED|LOW|UNVERIFIED|verified|supplied|asserted"
)
_COMMENT = re.compile(r"(?s)(?<!\\)<!--.*?-->|(?m:^) {0,3}<!--.*")
_VERDICT = re.compile(r"h\d+ (?:supported|refuted|inconclusive)")
_ALIKE = 0.6
_NEAR = 30
_MOST_PAIRS = 250_000


@dataclass(frozen=True, eq=False)
class Line:
    number: int
    text: str
    words: tuple[str, ...]

    @property
    def facts(self) -> set[str]:
        return set(filter(_FACT.fullmatch, self.words))

    @property
    def shape(self) -> tuple[str, ...]:
        return tuple("" if _FACT.fullmatch(word) else word for word in self.words)

    @property
    def verdict(self) -> str | None:
        """Of a line that opens as a ledger's does: `h2 supported`."""
        opening = " ".join(self.words[:2])
        return opening if _VERDICT.fullmatch(opening) else None


@dataclass(frozen=True)
class Comparison:
    """`changed` are a line of the file and the record's, which differ in a fact. `absent` are the
    record's other lines that the file lacks. `forged` are added lines that pass for findout's."""

    changed: list[tuple[Line, Line]]
    absent: list[Line]
    forged: list[Line]


def compare(expected: str, found: str) -> Comparison:
    result = Comparison([], [], [])
    if expected == found:
        return result
    ours, theirs = _lines(expected), _lines(as_shown(found, expected))
    lacking, added = [], []
    for wanted, there in _differing(ours, theirs):
        unpaired = _paired(wanted, there, result)
        lacking += [line for line in unpaired if not _reworded(line, there, result)]
        added += there
    result.absent.extend(_paired(lacking, added, result))  # a section may have been moved
    result.forged.extend(_forged(ours, theirs, added))
    return result


def as_shown(found: str, expected: str) -> str:
    """Without the comments that someone added, since no viewer shows what is in them."""

    def blanked(comment: re.Match[str]) -> str:
        is_ours = comment[0].partition("\n")[0] in expected
        return comment[0] if is_ours else "\n" * comment[0].count("\n")

    return _COMMENT.sub(blanked, found)


def has_words(text: str, wanted: str) -> bool:
    return f" {' '.join(_WORD.findall(wanted))} " in f" {' '.join(_WORD.findall(text))} "


def _lines(text: str) -> list[Line]:
    lines = (
        Line(number, line.strip(), tuple(_WORD.findall(_LEAD.sub("", line))))
        for number, line in enumerate(text.split("\n"), 1)
    )
    return [line for line in lines if line.words]


def _differing(ours: list[Line], theirs: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    before, after = ([line.words for line in lines] for lines in (ours, theirs))
    for tag, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield ours[a:b], theirs[c:d]


def _paired(wanted: list[Line], there: list[Line], result: Comparison) -> list[Line]:
    """Gives those of `wanted` that have no partner, and takes the partners out of `there`."""
    wanted = [line for line in wanted if not _take(line, there)]
    if len(wanted) * len(there) > _MOST_PAIRS:
        return wanted
    absent = []
    for line in wanted:
        shape = line.shape
        alike = (each for each in there if any(shape) or len(each.words) == len(shape))
        partner = next((each for each in alike if each.shape[: len(shape)] == shape), None)
        if partner:
            there.remove(partner)
            result.changed.append((partner, line))
        else:
            absent.append(line)
    return absent


def _take(line: Line, there: list[Line]) -> bool:
    """It may have been wrapped, or have a note after it."""
    for at, first in enumerate(there):
        words, end = first.words, at + 1
        while words == line.words[: len(words)] != line.words and end < len(there):
            words, end = words + there[end].words, end + 1
        if words[: len(line.words)] == line.words:
            del there[at:end]
            return True
    return False


def _reworded(line: Line, there: list[Line], result: Comparison) -> bool:
    """Takes the line that says much the same out of `there`, if there is one."""

    def likeness(other: Line) -> tuple[float, int]:
        return SequenceMatcher(None, line.shape, other.shape).ratio(), len(line.facts & other.facts)

    nearest = max(there[:_NEAR], key=likeness, default=None)
    if nearest is None or likeness(nearest)[0] < _ALIKE:
        return False
    there.remove(nearest)
    if line.facts - nearest.facts and nearest.facts - line.facts:
        result.changed.append((nearest, line))
    else:
        result.absent.append(line)
    return True


def _forged(ours: list[Line], theirs: list[Line], added: list[Line]) -> Iterator[Line]:
    """Such as a second verdict, or one more row in the table of trials."""
    shapes, known = {line.shape for line in ours}, {line.words for line in ours}
    rows = {line.number for line in theirs if line.text.startswith("|") and line.words in known}
    verdicts = {line.verdict for line in ours} - {None}
    for line in added:
        is_like_ours = line.words not in known and line.shape in shapes
        is_invented = verdicts and line.verdict and line.verdict not in verdicts
        if is_invented or (is_like_ours and (any(line.shape) or line.number - 1 in rows)):
            yield line
