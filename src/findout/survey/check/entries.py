"""Telling a report's lists of references and footnotes from its running text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from findout.survey.check.addresses import addresses_in
from findout.survey.check.blocks import Block

YEAR = r"(?:1[6-9]|20)\d\d"
RAISED_DIGITS = "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079"

_LISTS = (
    "references?|sources?|bibliography|citations?|works|literature|(?:foot|end)?notes|reading|links"
    "|resources|quellen|literatur(?:verzeichnis)?|références|bibliograph?[ií][ae]|refer[eê]ncias"
    "|fuentes|fontes|fonti|bronnen|参考文献|参考资料|来源|出典|참고 ?문헌|источники"
)
_HEADING = re.compile(
    r"[\W\d]{0,12}(?:appendix \w?\W{1,3})?"
    r"(?:(?:key|main|primary|selected|further|cited|all|list of) )?"
    rf"(?:{_LISTS})(?: (?:and|&) [\w ]{{1,20}}| cited| consulted| used| read| list| by \w+)?"
    r"(?: ?\([^()]{0,40}\))?\W{0,4}",
    re.I,
)
_LABEL = re.compile(
    r"[ \t]*(?:[\[\u3010]{1,2}(?:(?:source|ref) )?"
    r"(?P<name>\^[^\]\s]{1,60}|\d{1,3}|[^\W\d][\w+-]{0,30}\d[a-z]?)"
    rf"[\]\u3011]{{1,2}}|(?P<raised>[{RAISED_DIGITS}]{{1,3}})"
    r"|(?:\(|source )?(?P<number>\d{1,3})(?:[.):]| \|)(?=\s))",
    re.I,
)


@dataclass
class Entry:
    """`label` is what markers call it, such as `1` or `^note`."""

    label: str | None
    block: Block

    @property
    def targets(self) -> list[str]:
        return [link.target for link in addresses_in(self.block, is_entry=True)]

    @property
    def words(self) -> str:
        label = _LABEL.match(self.block.text)
        return " ".join(self.block.text[label.end() if label else 0 :].split())


def as_digits(raised: str) -> str:
    return raised.translate(str.maketrans(RAISED_DIGITS, "0123456789"))


def split_report(blocks: Iterable[Block]) -> tuple[list[Block], list[Entry]]:
    body: list[Block] = []
    entries: list[Entry] = []
    list_level = 0  # of the heading above a list of references, while in one
    last = None
    for block in (part for whole in blocks for part in _after_titles(whole)):
        if _HEADING.fullmatch(block.text) and block.kind != "row":
            level = block.level if block.kind == "heading" else 7
            list_level, last = min(list_level or level, level), None
            continue
        if block.kind == "heading" and block.level <= list_level:
            list_level = 0
        for part in _one_entry_each(block, in_list=bool(list_level)):
            entry = _entry(part, in_list=bool(list_level))
            if last and not (entry and entry.label) and _continues(last, part):
                last.block = last.block.then(part, "\n")
            elif last := entry:
                entries.append(last)
            else:
                body.append(part)
    return _with_untitled_list(body, entries)


def _after_titles(block: Block) -> list[Block]:
    """A line such as "Sources:" may sit right above its entries."""
    first, rest, *_ = (*re.split(r"\n|(?<=:) (?=\[1\] \S)", block.text, maxsplit=1), "")
    if rest and _HEADING.fullmatch(first):
        return [block.part(0, len(first)), block.part(len(first) + 1, len(block.text))]
    return [block]


def _one_entry_each(block: Block, *, in_list: bool) -> Iterator[Block]:
    text, first = block.text, _LABEL.match(block.text)
    starts = [match.end() for match in re.finditer("\n", text)]
    if first and (in_list or not first["number"]):
        starts = [at for at in starts if _LABEL.match(text, at)]
        starts += [m.start() for m in re.finditer(r"(?<=[^\]] )\[\d{1,3}\] \S", text) if in_list]
    elif in_list and block.number is None:
        ends = {link.end for link in addresses_in(block, is_entry=True)}
        is_labelled = any(_LABEL.match(text, at) for at in starts)
        starts = [
            at
            for at in starts
            if (_LABEL.match(text, at) if is_labelled else ends & set(range(at - 3, at)))
        ]
    else:
        starts = []
    return (block.part(*span) for span in pairwise([0, *sorted(starts), len(text)]))


def _entry(block: Block, *, in_list: bool) -> Entry | None:
    found = _LABEL.match(block.text)
    name = found and (found["name"] or as_digits(found["raised"] or ""))
    if not in_list:
        entry = Entry(name.lower(), block) if name else None
        is_link = any(link.start == 0 and link.end < 8 for link in block.links)
        return entry if entry and not is_link and (entry.targets or "^" in str(name)) else None
    label = name or (found and found["number"]) or (block.number and str(block.number))
    entry = Entry(label.lower() if label else None, block)
    if name or not re.search(r"\[\^?\d{1,3}[\],-]", block.text):
        is_bibliographic = re.match(rf"\w[^\n]{{0,300}}[(,.] ?{YEAR}[a-z]?[).,;]", block.text)
        if label or (is_bibliographic and block.kind == "paragraph") or _is_listed(block):
            return entry
    return None


def _is_listed(block: Block) -> bool:
    """Not a sentence that ends in a citation, which a section of notes may hold as well."""
    found = addresses_in(block, is_entry=True)
    if not found:
        return False
    before, after = block.text[: found[0].start], block.text[found[0].end :]
    is_cited = before.endswith(("(", ". ")) or after.startswith((".", " "))
    return not (is_cited and len(re.findall(r"\b[a-z]+\b", before)) >= 3)


def _continues(entry: Entry, block: Block) -> bool:
    if not entry.label or block.kind in ("heading", "row"):
        return False
    is_nested = 0 < entry.block.level < block.level and entry.block.kind != "heading"
    found = addresses_in(block, is_entry=True)
    return is_nested or (bool(found) and found[0].start < 20 and not entry.targets)


def _with_untitled_list(body: list[Block], entries: list[Entry]) -> tuple[list[Block], list[Entry]]:
    """A numbered list of addresses needs no heading, if markers point to nothing else."""
    has_markers = any(re.search(r"\[\d{1,3}[\],-]", block.text) for block in body)
    if not has_markers or any((entry.label or "").isdigit() for entry in entries):
        return body, entries
    listed = [Entry(str(block.number), block) for block in body if block.number is not None]
    listed = [entry for entry in listed if entry.targets]
    taken = {id(entry.block) for entry in listed}
    return [block for block in body if id(block) not in taken], [*entries, *listed]
