"""The places where running text cites something, and what each one leads to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from findout.library.terms import terms_of
from findout.survey.check.addresses import addresses_in
from findout.survey.check.blocks import Block, Link
from findout.survey.check.entries import RAISED_DIGITS, YEAR, Entry, as_digits

_NUMBERS = r"\d{1,3}(?: ?[-\u2013,;] ?\d{1,3}){0,30}"
_PAGE = r"(?:[,:] ?(?:pp?\.|page|ch\.|sec\.|table|fig\.|\u00a7)[^\[\]()]{1,20})?"
_NUMBERED = re.compile(
    rf"\[{{1,2}}(?:(?:sources?|refs?\.?|cite|citation|web):? ?)?({_NUMBERS}){_PAGE}\]{{1,2}}"
    rf"|\u3010({_NUMBERS})\u3011|\((?:sources?|refs?\.?) ({_NUMBERS})\)|\^({_NUMBERS})\^",
    re.I,
)
_AFTER_A_STOP = r"(?:(?<=[a-z)\u201d\"%][.,])|(?<=[A-Z]{2}\.)|(?<=\.[\u201d\"]))(\d{1,3})(?=\s|$)"
# These are also units, powers and list numbers, so they count only in a report with no others.
_FAINT = re.compile(
    rf"(?:(?<=[.,;:)\u201d\"%])|(?<=[^\W\d]{{3}}))([{RAISED_DIGITS}][{RAISED_DIGITS},\u02d2]{{0,20}})"
    rf"|{_AFTER_A_STOP}|(?<= )\(({_NUMBERS})\)(?=[.,;]|$)"
    r"|(?<=[\u3040-\u9fff\uff09] )(\d{1,3})(?=\u3002)"
)
# An export that flattens superscripts leaves them inside sentences too, where they look like
# figures. They count only in a report that plainly has them after its full stops.
_FLATTENED = re.compile(
    r"(?:\b(?!(?:about|around|from|than|were|only|just|over|under|with|reached|version|aged?) )"
    r"[a-z]{4,40} ?|\) ?)(\d{1,3})(?=[,.;:](?!\d)| \||$)"
)
_NAMED = re.compile(r"\[(\^[^\]\s]{1,60}|[^\W\d][\w+-]{0,30}\d[a-z]?)\]")
# What chat products and citation processors leave behind, which leads nowhere.
_OPAQUE = re.compile(
    r"\u3010[^\u3010\u3011]{0,20}\u2020[^\u3010\u3011]{0,80}\u3011|\[@[^\[\]]{1,200}\]"
    r"|\ue200?cite(?:\ue202?turn\d+[a-z]+\d+)+\ue201?|:contentReference\[oaicite:\d+\](?:\{\S{1,20}\})?"
    r"|\\cite[pt]?\{[^{}]{1,200}\}"
)
_WORD = r"(?:(?:van|von|de|der|den|del|la|le|di) ){0,2}[^\W\d_a-z][\w'\u2019-]{1,40}"
_AUTHORS = (
    rf"(?P<who>{_WORD}(?: {_WORD}){{0,4}})(?:,? (?:(?:and|&) )?{_WORD}){{0,3}}?"
    r"(?P<more>,? et al\.?)?"
)
_WHEN = rf"(?P<when>{YEAR}[a-z]?|n\.d\.)"
_IN_BRACKETS = re.compile(
    rf"(?:(?:see|also|e\.g\.|cf\.),? )*{_AUTHORS},? {_WHEN}(?:[,:] ?[^;]{{1,30}})?"
)
_IN_PROSE = re.compile(rf"(?<![\w-]){_AUTHORS}(?:['\u2019]s)? (?P<brackets>\({_WHEN}{_PAGE}\))")
_NOT_AN_AUTHOR = re.compile(
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|january|february|march|april|june|july"
    r"|august|september|october|november|december|spring|summer|autumn|fall|winter|q\d|fy)\b",
    re.I,
)
_ONLY_A_LABEL = re.compile(
    r"\W*(?:(?:sources?|ref|link|here|pdf|doi)?\W*\d{0,3}|\S+\.[a-z]{2,}\S*|\S*[:/]\S*\d\S*)\W*",
    re.I,
)
_LONGEST_RANGE = 50


@dataclass(frozen=True)
class Marker:
    """It has a `target`, an `entry`, or neither if it leads nowhere. `is_worded`: its words are
    part of the sentence, as a link's may be."""

    start: int
    end: int
    written: str
    target: str | None = None
    entry: Entry | None = None
    is_worded: bool = False


class Markers:
    def __init__(self, body: list[Block], entries: list[Entry]) -> None:
        self._labelled: dict[str | None, list[Entry]] = defaultdict(list)
        self._by_year: dict[str, list[tuple[list[str], Entry]]] = defaultdict(list)
        for entry in entries:
            self._labelled[entry.label].append(entry)
            for year in set(re.findall(rf"\b{YEAR}[a-z]?\b|n\.d\.", entry.words)):
                self._by_year[year].append((terms_of(entry.words[:200]), entry))
        self._uses_faint = not any(_NUMBERED.search(block.text) for block in body)
        stops = (label for block in body for label in re.findall(_AFTER_A_STOP, block.text))
        self._is_flattened = self._uses_faint and sum(each in self._labelled for each in stops) > 1
        self._uses_years = any(
            marker.entry for block in body for marker, _ in self._author_years(block)
        )

    def within(self, block: Block) -> list[Marker]:
        found = [_linked(block, link) for link in addresses_in(block)]
        taken = bytearray(len(block.text))
        for start, end in (*block.code, *((each.start, each.end) for each in found)):
            taken[start:end] = b"\1" * (end - start)
        # "(Paris, 2015)" is a citation only in a report that cites in that way.
        years = (each for each, is_sure in self._author_years(block) if is_sure or self._uses_years)
        others = (*self._labels(block), *years)
        found += [each for each in others if not any(taken[each.start : each.end])]
        return sorted(found, key=lambda each: each.start)

    def _labels(self, block: Block) -> Iterator[Marker]:
        text = block.text
        for match in _NUMBERED.finditer(text):
            labels = _listed(match[match.lastindex or 0])
            if "0" not in labels:  # an index or an interval
                yield from (self._marker(block, match.span(), label) for label in labels)
        for match in _FAINT.finditer(text) if self._uses_faint else ():
            labels = _listed(as_digits(match[match.lastindex or 0]).replace("\u02d2", ","))
            if all(label in self._labelled for label in labels):
                yield from (self._marker(block, match.span(), label) for label in labels)
        for match in _FLATTENED.finditer(text) if self._is_flattened else ():
            if match[1] in self._labelled:
                yield self._marker(block, match.span(1), match[1])
        for match in _NAMED.finditer(text):
            if match[1][0] == "^" or match[1].lower() in self._labelled:
                yield self._marker(block, match.span(), match[1])
        for start, end, target in block.links:
            if target.startswith("#") and re.fullmatch(r"\d{1,3}", text[start:end]):
                yield self._marker(block, (start, end), text[start:end])
        for match in _OPAQUE.finditer(text):
            yield Marker(*match.span(), re.sub("[\ue200-\ue202]", " ", match[0]).strip())

    def _marker(self, block: Block, span: tuple[int, int], label: str) -> Marker:
        """Where each section has a list of its own, a number means the next one."""
        other = label[1:] if label[0] == "^" else f"^{label}"
        entries = self._labelled.get(label.lower()) or self._labelled.get(other) or []
        later = (entry for entry in entries if entry.block.line >= block.line)
        return Marker(*span, f"[{label}]", entry=next(later, entries[-1] if entries else None))

    def _author_years(self, block: Block) -> Iterator[tuple[Marker, bool]]:
        text = block.text.replace("\n", " ").replace("\u00a0", " ")
        for brackets in re.finditer(r"[(\[]([^()\[\]]{6,400})[)\]]", text):
            for part in map(str.strip, brackets[1].split(";")):
                if (match := _IN_BRACKETS.fullmatch(part)) and not _NOT_AN_AUTHOR.match(part):
                    entry = self._entry_by(match["who"], match["when"])
                    marker = Marker(*brackets.span(), f"({part})", entry=entry)
                    yield marker, bool(entry or match["more"])
        for year in re.finditer(rf" \({_WHEN}{_PAGE}\)", text):
            if match := _IN_PROSE.search(text, max(0, year.start() - 80), year.end()):
                names = re.findall(_WORD, text[match.start() : match.start("brackets")])
                entries = (self._entry_by(name, match["when"]) for name in names)
                if (entry := next(filter(None, entries), None)) or match["more"]:
                    yield Marker(*match.span("brackets"), match[0], entry=entry), True

    def _entry_by(self, who: str, when: str) -> Entry | None:
        """The one that names them soonest, which is the one that they lead."""
        wanted = terms_of(who)
        named = [
            (terms.index(wanted[0]), entry)
            for terms, entry in self._by_year.get(when, ())
            if wanted and all(term in terms for term in wanted) and wanted[0] in terms[:6]
        ]
        return min(named, key=lambda each: each[0])[1] if named else None


def _linked(block: Block, link: Link) -> Marker:
    words, before = (
        block.text[link.start : link.end],
        block.text[max(0, link.start - 12) : link.start],
    )
    is_aside = re.search(r"[(\[]$|(?:sources?|see|via):? $|[.!?] $", before, re.I) and re.match(
        r"[)\];,]|\.?\s*$", block.text[link.end : link.end + 3]
    )
    is_worded = not (is_aside or words == link.target or _ONLY_A_LABEL.fullmatch(words[:300]))
    return Marker(link.start, link.end, words or link.target, link.target, is_worded=is_worded)


def _listed(numbers: str) -> list[str]:
    labels: list[str] = []
    for first, last in re.findall(r"(\d+)(?: ?[-\u2013] ?(\d+))?", numbers):
        is_range = last and 0 < int(last) - int(first) <= _LONGEST_RANGE
        labels += map(str, range(int(first), int(last) + 1)) if is_range else [first, last]
    return list(filter(None, labels))
