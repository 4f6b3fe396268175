"""The parts that every style writes alike: titles, page ranges, addresses and full stops."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from findout.store import markdown

_MINOR_WORDS = re.findall(
    r"\w+",
    "a an and as at but by down for from in into nor of on onto or over so the till to up via "
    "with yet about van von de",
)
_WORD = re.compile(r"[^\W_](?:[\w.'\u2019]*[^\W_])?")
_QUOTED = re.compile(
    r"(?<![\w\"'])(?:[\"\u201c](?=\S)(.+?)(?<=\S)[\"\u201d]|['\u2018](?=\S)(.+?)(?<=\S)['\u2019])(?!\w)"
)
_ENDED = re.compile(r"[.?!:,][\u2019\u201d]{0,2}\*?$")
_MARKS = (("\u201c", "\u201d"), ("\u2018", "\u2019"))


def title_case(title: str, language: str) -> str:
    """Only English has it. A word that has a capital already is left as it is."""
    if language and not language.lower().startswith("en"):
        return title
    words = list(_WORD.finditer(title))

    def cased(word: re.Match[str]) -> str:
        text, before = word[0], title[: word.start()]
        starts = word.start() == words[0].start() or re.search(
            r"[:.?!] *\W?$|[\"\u201c\u2018]$|(?<!\w)'$", before
        )
        is_minor = text in _MINOR_WORDS and not starts and word.start() != words[-1].start()
        # A Greek letter is a symbol here, and its capital would be another one.
        if is_minor or before[-1:] in ("_", "`") or not text.islower() or text[0] > "\u024f":
            return text
        return text[0].upper() + text[1:]

    return _WORD.sub(cased, title)


def curled(text: str, depth: int = 0) -> str:
    """With typographic quotation marks, which alternate as they nest."""
    opening, closing = _MARKS[depth % 2]
    text = _QUOTED.sub(lambda m: opening + curled(m[1] or m[2], depth + 1) + closing, text)
    return text.replace("'", "\u2019")


def plain(text: str) -> str:
    return markdown.inline(curled(text))


def italic(text: str) -> str:
    """A lone asterisk at either end would join the ones around it."""
    return "*" + re.sub(r"^\*|(?<!\\)\*$", r"\\*", plain(text)) + "*" if text else ""


def quoted(title: str) -> str:
    inside = markdown.inline(curled(title, 1))
    return f"\u201c{inside}{'' if _ENDED.search(inside) else '.'}\u201d"


def joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def sentences(parts: Iterable[str | None]) -> str:
    """Each ends in a full stop, unless it has an ending of its own."""
    return " ".join(part if _ENDED.search(part) else f"{part}." for part in filter(None, parts))


def page_range(pages: str, *, shortest: int | None = None) -> str:
    """With `shortest`, the last page leaves out the digits that repeat, but keeps that many."""
    found = re.fullmatch(r"(\w*?)(\d+) ?(?:-+|\u2013) ?(\w*?)(\d+)", pages)
    if not found or found[1] != found[3]:
        return plain(re.sub(r"(?<=\w) ?-+ ?(?=\w)", "\u2013", pages))
    prefix, first, _, last = found.groups()
    last = first[: max(0, len(first) - len(last))] + last
    if shortest is None or len(first) != len(last):
        return f"{prefix}{first}\u2013{prefix}{last}"
    same = max(at for at in range(max(1, len(last) - shortest + 1)) if first[:at] == last[:at])
    return f"{prefix}{first}\u2013{last[same:]}"


def is_range(pages: str) -> bool:
    return bool(re.search(r"\w ?[-\u2013,]+ ?\w", pages))


def escaped_url(url: str) -> str:
    """The same address, with nothing in it that could end a link or a BibTeX field."""
    return re.sub(r"[\s\x00-\x1f\x7f<>\"`{}|\\^]", lambda match: quote(match[0]), url)


def address(url: str) -> str:
    url = escaped_url(url)
    return url if markdown.inline(url) == url else f"<{url}>"
