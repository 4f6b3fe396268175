"""What a report says, sentence by sentence, with what each sentence cites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from findout.library.terms import UNSPACED
from findout.store.errors import FindoutError
from findout.survey.check.addresses import addresses_in
from findout.survey.check.blocks import Block, blocks_of
from findout.survey.check.entries import Entry, split_report
from findout.survey.check.figures import figures_claimed
from findout.survey.check.markers import Marker, Markers
from findout.survey.check.sentences import sentence_spans

LONGEST_PARAGRAPH = 50_000

_QUOTED = re.compile(
    r"\u201c([^\u201c\u201d]{1,3000})\u201d|(?<![\w\"])\"(?=\S)([^\"]{1,3000})\""
    r"|\u201e([^\u201c\u201d\u201e]{1,3000})[\u201c\u201d]|\u00ab([^\u00ab\u00bb]{1,3000})\u00bb"
    r"|\u300c([^\u300c\u300d]{1,3000})\u300d"
    r"|(?<![\w'])['\u2018]([^\W\d](?:[^'\u2018\u2019]|['\u2019](?=\w)){1,600})['\u2019](?!\w)"
)
# Fewer are a term or a name, set off by marks.
_FEWEST_QUOTED_WORDS = 3
_CALLOUT = re.compile(r"\W{0,4}(?:\[!\w+\]|[\w;' ]{2,25}:\s)")
_ATTRIBUTION = re.compile(r"(?:\n|(?<=[.!?\"\u201d]) ) ?(?:\u2014|\u2013|--?|\u2015) ?[^\n]*\Z")
_LEAD_IN = re.compile(r"\W*(?:(?:sources?|see(?: also)?|via|from|refs?|references?|and)\W*)*", re.I)


@dataclass
class Claim:
    """`text` is without its markers. It is empty for a source that is only listed."""

    line: int
    text: str
    markers: list[Marker]
    quotes: list[str] = field(default_factory=list)


def claims_in(markdown: str) -> list[Claim]:
    """Those that cite nothing too, and then the entries that nothing cites."""
    markdown = re.sub(r"(?<=;base64,)[\w+/=]+", "", markdown)  # a picture, written out
    for number, line in enumerate(markdown.split("\n"), 1):
        _require_short(line, number)
    body, entries = split_report(blocks_of(markdown))
    for block in body:
        _require_short(block.text, block.line)
    markers = Markers(body, entries)
    claims: list[Claim] = []
    last: list[Claim] = []
    lead_in: tuple[Block, list[Marker]] | None = None
    for block in body:
        found = list(_claims_of(block, markers.within(block)))
        cited = [marker for claim in found for marker in claim.markers]
        if cited and last and not last[-1].markers and _is_only_a_source(block, found):
            for claim in last:
                claim.markers = claim.markers or cited
            continue
        if lead_in and (block.kind in ("quote", "row") or block.level > lead_in[0].level):
            for claim in found if not cited else ():
                claim.markers = lead_in[1]
        else:
            introduces = found and found[-1].text.endswith(":") and block.kind == "paragraph"
            lead_in = (block, found[-1].markers) if introduces else None
        if block.kind == "heading":
            lead_in, found = None, found if cited else []
        # A line that names a source under a table or a quotation stands for all of it.
        is_more = (
            last and block.kind in ("row", "quote") and found and found[0].line - last[-1].line <= 2
        )
        last = last if is_more else []
        last += found
        claims += found
    used = {id(marker.entry) for claim in claims for marker in claim.markers}
    listed = (_listed(entry) for entry in entries)
    return claims + [
        each for each in listed if each.quotes or id(each.markers[0].entry) not in used
    ]


def _require_short(paragraph: str, line: int) -> None:
    if len(paragraph) > LONGEST_PARAGRAPH:
        raise FindoutError(
            "too_large",
            f"The paragraph at line {line} is over the limit of {LONGEST_PARAGRAPH:,} characters.",
            "Check that the file is Markdown, with blank lines between its paragraphs.",
        )


def _is_only_a_source(block: Block, claims: list[Claim]) -> bool:
    is_attribution = re.match(r"\u2014|\u2013|--|sources?:", block.text, re.I)
    return bool(is_attribution) or (not block.level and not any(claim.text for claim in claims))


def _listed(entry: Entry) -> Claim:
    """Before its address, an entry's quotation marks hold a title. After it, they hold a quote."""
    block = entry.block
    found = addresses_in(block, is_entry=True)
    is_link_title = re.match(r"\W*\d{1,3}\W*\S+ \"[^\"]*\"\s*$", block.text)
    after = block.text[found[-1].end :] if found and not is_link_title else ""
    marker = Marker(0, 0, f"[{entry.label}]" if entry.label else entry.words[:60], entry=entry)
    return Claim(block.line, "", [marker], _quotes_in(after))


def _claims_of(block: Block, markers: list[Marker]) -> Iterator[Claim]:
    text = _masked(block.text, [(each.start, each.end) for each in markers if not each.is_worded])
    prose = text
    for start, end in block.code:  # a string in code is not a quote
        prose = prose[:start] + re.sub("[\"']", " ", prose[start:end]) + prose[end:]
    if block.kind == "quote" and not _CALLOUT.match(text) and not _quotes_in(prose):
        said = _without_markers(_ATTRIBUTION.sub("", text))
        yield Claim(block.line, said, markers, [said] * _is_long_enough(said))
        return
    # No sentence ends inside a quotation or a link.
    whole = [(each.start, each.end - 1) for each in markers if each.is_worded]
    whole += [(match.start() + 1, match.end() - 2) for match in _QUOTED.finditer(prose)]
    spans = [(0, len(text))] if block.kind == "row" else sentence_spans(_masked(prose, whole, "X"))
    claims: list[Claim] = []
    for sentence in spans:
        for start, end in _clauses(text, *sentence, markers):
            own = [each for each in markers if start <= each.start < end]
            said = _without_markers(text[start:end])
            if claims and own and (not said or re.match(r"\W*sources?:", said, re.I)):
                claims[-1].markers += own
                continue
            quotes = _quotes_in(prose[start:end])
            claims.append(Claim(block.line_at(own[0].start if own else start), said, own, quotes))
    yield from _with_quotes_attributed(claims)


def _clauses(text: str, start: int, end: int, markers: list[Marker]) -> list[tuple[int, int]]:
    """In "A rose 5% [1], and B 7% [2]", each source answers for its own figure."""
    if any(each.is_worded for each in markers if start <= each.start < end):
        return [(start, end)]
    between = re.compile(r"\0[)\]]?(?=[,;] [^\0]{4}| (?:and|but|while|whereas) [^\0]{4})")
    cuts = [match.end() for match in between.finditer(text, start, end)]
    spans = list(pairwise([start, *cuts, end]))
    parts = (text[slice(*span)] for span in spans)
    is_each_cited = all(
        "\0" in part and (figures_claimed(part) or _quotes_in(part)) for part in parts
    )
    return spans if is_each_cited else [(start, end)]


def _with_quotes_attributed(claims: list[Claim]) -> Iterator[Claim]:
    """A quote in a sentence that cites nothing must be in one of its paragraph's sources."""
    cited = [marker for claim in claims for marker in claim.markers]
    for claim in claims:
        yield replace(claim, markers=cited) if claim.quotes and not claim.markers else claim


def _quotes_in(text: str) -> list[str]:
    quotes = (_without_markers(match[match.lastindex or 0]) for match in _QUOTED.finditer(text))
    return [quote for quote in quotes if _is_long_enough(quote)]


def _is_long_enough(quote: str) -> bool:
    words = re.findall(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]*\w[^\s{UNSPACED}]*", quote[:200])
    return len(words) >= _FEWEST_QUOTED_WORDS


def _masked(text: str, spans: list[tuple[int, int]], mask: str = "\0") -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = mask * len(characters[start:end])
    return "".join(characters)


def _without_markers(text: str) -> str:
    text = re.sub(r"\0+", "\0", " ".join(text.split()))
    text = re.sub(r"(?i)\b(?:doi:? ?)(?=\0)", "", text)
    text = re.sub(
        r"(?i) ?\^?[(\[](?:(?:sources?|see|via):? )?\0[\0,; ]*[)\]]| ?\0(?:[,; ]{0,2}\0)*", "", text
    )
    return "" if _LEAD_IN.fullmatch(text[:60]) else text.lstrip(",; ").strip()
