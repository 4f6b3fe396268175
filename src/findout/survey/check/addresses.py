"""The sources that a block names: by link, URL, DOI, arXiv id, library id or path."""

import re

from findout.survey.check.blocks import Block, Link
from findout.web.identifiers import references_in, trimmed

_WITHOUT_SCHEME = re.compile(
    r"(?<![\w/.@-])(?:www\.[\w-]+\.|(?:dx\.)?doi\.org/|arxiv\.org/)[^\s\"<>\]]+", re.I
)
_LOOSE_ARXIV = re.compile(r"\barxiv(?: preprint)?[,:]? (?:abs/)?(\d{4}\.\d{4,5}(?:v\d+)?)\b", re.I)
_SOURCE_ID = re.compile(r"(?<![\w/])src-[0-9a-f]{12}\b")
# Only a list of references names a source so tersely.
_HOST_AND_PATH = re.compile(r"(?<![\w/.@-])(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,10}/[^\s\"<>\]]*")
_PATH = re.compile(
    r"(?<=local: )[^\n]{1,300}?\.\w{2,5}(?=\))"
    r"|(?<![^\s(])[\w\u0300-\u036f\u3099\u309a./-]{1,300}\.(?:pdf|md|txt|docx|html?)\b"
)
_NOT_A_SOURCE = re.compile(r"#|$|(?:mailto|tel|sms|javascript|data):", re.I)


def addresses_in(block: Block, *, is_entry: bool = False) -> list[Link]:
    """In order. Code in running text is an example, not a citation."""
    text = block.text
    found = [link for link in block.links if not _NOT_A_SOURCE.match(link.target)]
    taken = bytearray(len(text))
    # An entry may give its address as code, unless it has given one already.
    first = min((link.start for link in found), default=len(text)) if is_entry else -1
    examples = [span for span in block.code if span[0] > first]
    for start, end in (*(link[:2] for link in found), *examples):
        taken[start:end] = b"\1" * (end - start)

    def add(start: int, written: str, target: str | None = None) -> None:
        end = start + len(written)
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * len(written)
            found.append(Link(start, end, target or written))

    spelled = references_in(text)
    for start, written in spelled:
        if "://" in written:
            add(start, trimmed(re.split(r"\[\^?\d|[\u2014\u201d]", written)[0]))
    for match in _WITHOUT_SCHEME.finditer(text):
        add(match.start(), trimmed(match[0]), f"https://{trimmed(match[0])}")
    has_address = is_entry and (bool(found) or "local: " in text)
    for start, written in spelled:
        # After an entry's own address, a DOI with no label is only mentioned.
        before = text[max(0, start - 10) : start].lower()
        is_labelled = ("doi" in before[-6:] and "the doi" not in before) or written[0] != "1"
        if is_labelled or not has_address:
            add(start, written)
    for match in _LOOSE_ARXIV.finditer(text):
        add(match.start(), match[0], f"arXiv:{match[1]}")
    for match in _SOURCE_ID.finditer(text) if not (is_entry and found) else ():
        add(match.start(), match[0])
    for match in _HOST_AND_PATH.finditer(text) if is_entry and not found else ():
        add(match.start(), trimmed(match[0]), f"https://{trimmed(match[0])}")
    for match in _PATH.finditer(text) if is_entry and not found else ():
        add(match.start(), match[0])
    return sorted(found)
