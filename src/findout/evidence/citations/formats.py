"""Writing references in a format that is asked for by name."""

import re
from collections.abc import Mapping
from typing import Literal, get_args

from findout.evidence.citations import exchange, styles
from findout.evidence.citations.reference import Reference
from findout.evidence.citations.typography import address, escaped_url, joined
from findout.store import markdown
from findout.store.errors import FindoutError
from findout.store.files import json_text
from findout.store.records import did_you_mean

Format = Literal["markdown", "inline", "apa", "mla", "chicago", "bibtex", "csl-json"]

FORMATS: tuple[Format, ...] = get_args(Format)

_STYLES = {"apa": styles.apa, "mla": styles.mla, "chicago": styles.chicago}
_ALIASES = {"md": "markdown", "bib": "bibtex", "csl": "csl-json", "csljson": "csl-json"}


def format_named(name: str) -> Format:
    wanted = re.sub(r"[ _]", "-", name.strip().lower())
    if (wanted := _ALIASES.get(wanted, wanted)) not in FORMATS:
        raise FindoutError(
            "usage",
            f"There is no citation format {name[:40]!r}{did_you_mean(name[:40], FORMATS)}.",
            f"Choose one of {', '.join(FORMATS)}.",
        )
    return wanted


def citation(work: Reference, format: str = "markdown") -> str:
    """One reference, without a number. All but BibTeX and CSL-JSON are one line of Markdown."""
    name = format_named(format)
    if name in ("bibtex", "csl-json"):
        return bibliography({1: work}, name)
    written = _STYLES[name](work) if name in _STYLES else _linked(work, brief=name == "inline")
    remark = markdown.inline(exchange.remark(work))
    return joined(" ", written, remark and f"({remark})")


def bibliography(numbered: Mapping[int, Reference], format: str = "markdown") -> str:
    """In the order of the numbers, which each line shows, so that a report's markers lead here."""
    name = format_named(format)
    numbers = sorted(numbered)
    works = [numbered[number] for number in numbers]
    keys = exchange.keys_of(works)
    if name == "csl-json":
        items = map(exchange.csl_item, works, keys)
        return json_text(
            [{**item, "citation-number": n} for n, item in zip(numbers, items, strict=True)]
        ).rstrip()
    if name == "bibtex":
        return "\n\n".join(map(exchange.bibtex_entry, works, keys))
    lines = (f"[{number}] {citation(numbered[number], name)}" for number in numbers)
    return ("; " if name == "inline" else "\n\n").join(lines)


def _linked(work: Reference, *, brief: bool) -> str:
    title = markdown.inline(work.title)
    if brief:
        return joined(" ", title, work.url and f"({address(work.url)})")
    target = re.sub(r"[()]|&(?=#?\w+;)", lambda match: f"\\{match[0]}", escaped_url(work.url))
    names = [joined(" ", name.given, name.family, name.suffix) for name in work.names]
    by = f"{names[0]} et al." if len(names) > 3 else ", ".join(names)
    place = work.container or work.publisher
    details = markdown.inline(joined(", ", by, place if place != by else "", work.date))
    return joined(", ", f"[{title}]({target})" if target else title, details)
