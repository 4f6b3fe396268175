"""The formats that other programs read: CSL-JSON and BibTeX."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from findout.evidence.citations.names import particle_and_family
from findout.evidence.citations.reference import Reference
from findout.evidence.citations.typography import escaped_url, joined
from findout.library.readers.metadata import MONTHS
from findout.library.terms import STOP_WORDS
from findout.web.publication import Name

_ENTRIES = {
    "article-journal": ("article", "journal"),
    "paper-conference": ("inproceedings", "booktitle"),
    "chapter": ("incollection", "booktitle"),
    "book": ("book", "series"),
}
_TEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
_LONE_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        "`'^~=u.\"rHvck",
        strict=True,
    )
)
_LETTERS = {
    **{"Ł": "L", "ł": "l", "Ø": "O", "ø": "o", "ß": "ss"},
    **{"Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe"},
}


def keys_of(works: Iterable[Reference]) -> list[str]:
    """Such as `vaswani2017attention`. A work that is added later never changes an earlier key."""
    keys: dict[str, None] = {}
    for work in works:
        by = particle_and_family(work.names[0])[1] if work.names else work.container
        word = next((word for word in _ascii_words(work.title) if word not in STOP_WORDS), "")
        key = stem = "".join(_ascii_words(by))[:20] + (work.date or "")[:4] + word[:20] or "source"
        for number in range(2, len(keys) + 2):
            key = f"{stem}-{number}" if key in keys else key
        keys[key] = None
    return list(keys)


def csl_item(work: Reference, key: str) -> dict[str, Any]:
    is_serial = work.type in ("article-journal", "paper-conference")
    item = {
        "id": key,
        "type": work.type,
        "title": work.title,
        "author": [_csl_name(name) for name in work.names],
        "issued": _csl_date(work.date),
        "container-title": work.container,
        "publisher": work.publisher if work.type != "webpage" else "",
        "volume": work.volume if is_serial else "",
        "issue": work.issue if is_serial else "",
        "page": work.pages if is_serial or work.type == "chapter" else "",
        "number": work.arxiv and f"arXiv:{work.arxiv}",
        "DOI": work.doi,
        "URL": work.url,
        "accessed": _csl_date(work.accessed),
        "language": work.language,
        "note": remark(work),
    }
    return {name: value for name, value in item.items() if value}


def bibtex_entry(work: Reference, key: str) -> str:
    kind, container_field = _ENTRIES.get(work.type, ("misc", "howpublished"))
    year, month, *_ = (*(work.date or "").split("-"), "")
    fields = {
        "author": " and ".join(map(_bibtex_name, work.names)),
        "key": "" if work.names else _tex(work.container or work.title),  # to sort and label it by
        "title": f"{{{_tex(work.title)}}}",  # the inner braces keep its capitals
        container_field: _tex(work.container or (work.publisher if kind == "misc" else "")),
        "publisher": _tex(work.publisher) if kind not in ("misc", "article") else "",
        "volume": _tex(work.volume),
        "number": _tex(work.issue),
        "pages": "--".join(map(_tex, re.split(r" ?[-\u2013]+ ?", work.pages))),
        "year": year,
        "eprint": work.arxiv,
        "archiveprefix": work.arxiv and "arXiv",
        "doi": escaped_url(work.doi or ""),
        "url": escaped_url(work.url),
        "urldate": work.accessed,
        "note": _tex(remark(work)),
    }
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
    lines += [f"  month = {MONTHS[int(month) - 1]},"] if month else []
    return "\n".join([f"@{kind}{{{key},", *lines, "}"])


def remark(work: Reference) -> str:
    """What a reader must know, unless the source was simply fetched and read."""
    return joined(": ", "" if work.standing == "verified" else work.standing, work.path)


def _csl_name(name: Name) -> dict[str, str]:
    if not name.given:
        return {"literal": name.family}
    particle, family = particle_and_family(name)
    parts = {
        "family": family,
        "given": name.given,
        "non-dropping-particle": particle,
        "suffix": name.suffix,
    }
    return {part: text for part, text in parts.items() if text}


def _csl_date(date: str | None) -> dict[str, list[list[int]]] | None:
    return {"date-parts": [[int(part) for part in date.split("-")]]} if date else None


def _bibtex_name(name: Name) -> str:
    if not name.given:
        return f"{{{_tex_name(name.family)}}}"
    parts = (_tex_name(part) for part in (name.family, name.suffix, name.given) if part)
    return ", ".join(f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part for part in parts)


def _tex_name(text: str) -> str:
    """BibTeX makes an initial or a label of a name's first bytes, which cuts UTF-8 in two."""

    def spelled(letter: str) -> str:
        parts = unicodedata.normalize("NFD", letter)
        if parts[0].isascii() and parts[1:] in _ACCENTS:
            return f"{{\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}}}"
        return f"{{\\{_LETTERS[letter]}}}" if letter in _LETTERS else letter

    return "".join(map(spelled, unicodedata.normalize("NFC", _tex(text))))


def _tex(text: str) -> str:
    """BibTeX counts even escaped braces, so those that do not pair up are written by name."""
    is_paired = not re.search("[{}]", re.sub(r"\{[^{}]*\}", "", text))
    escapes = _TEX if is_paired else _TEX | _LONE_BRACES
    return re.sub("-(?=-)", "-{}", "".join(escapes.get(each, each) for each in text))


def _ascii_words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.findall("[a-z0-9]+", folded.lower())
