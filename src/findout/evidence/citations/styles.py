"""APA 7, MLA 9 and Chicago 18 (author-date), as Markdown."""

import re
from collections.abc import Sequence

from findout.evidence.citations.names import dotted, initials, particle_and_family
from findout.evidence.citations.reference import Reference
from findout.evidence.citations.typography import (
    address,
    is_range,
    italic,
    joined,
    page_range,
    plain,
    quoted,
    sentences,
    title_case,
)
from findout.web.publication import Name

# Not the calendar module's, which follow the locale.
_MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
_MLA_MONTHS = re.findall(r"\S+", "Jan. Feb. Mar. Apr. May June July Aug. Sept. Oct. Nov. Dec.")
_SERIALS = ("article-journal", "paper-conference")


def apa(work: Reference) -> str:
    year, month, day = _date(work.date)
    is_part = work.type in (*_SERIALS, "chapter")
    title = plain(work.title) if is_part else italic(work.title)
    is_talk = work.type == "paper-conference" and not (work.volume or work.issue or work.pages)
    has_day = is_talk or work.type in ("webpage", "document")
    when = joined(", ", year, joined(" ", month, day)) if has_day else year
    if work.type in _SERIALS:
        issue = f"({plain(work.issue)})" if work.issue else ""
        journal = italic(title_case(work.container, work.language))
        source = [joined(", ", journal, italic(work.volume) + issue, page_range(work.pages))]
    elif work.type == "chapter":
        pages = f"({_labelled(work.pages, page_range(work.pages))})" if work.pages else ""
        source = [joined(" ", "In", italic(work.container), pages), plain(work.publisher)]
    elif work.type == "webpage":
        source = [plain(title_case(work.container, work.language))]
    else:
        title = joined(" ", title, work.arxiv and f"({_number(work)})")
        source = [plain(work.publisher)]
    names = [
        joined(", ", plain(n.family), plain(initials(n.given)), plain(n.suffix)) for n in work.names
    ]
    authors = (
        f"{', '.join(names[:19])}, \u2026 {names[-1]}" if len(names) > 20 else _listed(names, "&")
    )
    first, *rest = filter(None, (authors, title))
    link = address(work.link)
    if link and (accessed := _accessed(work)):
        link = f"Retrieved {_month_first(accessed)}, from {link}"
    return joined(" ", sentences([first, f"({when or 'n.d.'})", *rest, *source]), link)


def mla(work: Reference) -> str:
    title, container = (title_case(text, work.language) for text in (work.title, work.container))
    stands_alone = work.type == "book" or (work.type == "webpage" and not container)
    year, month, day = _date(work.date, _MLA_MONTHS)
    when = {"article-journal": joined(" ", month, year)}.get(work.type, year)
    if work.type in ("webpage", "article", "document"):
        when = joined(" ", day, month, year)
    is_serial = work.type in _SERIALS
    has_pages = work.pages and (is_serial or work.type == "chapter")
    source = joined(
        ", ",
        italic(container),
        _number(work),
        f"vol. {plain(work.volume)}" if is_serial and work.volume else "",
        _issue(work) if is_serial and work.issue else "",
        "" if is_serial or work.type == "webpage" else plain(work.publisher),
        when,
        _labelled(work.pages, page_range(work.pages, shortest=2)) if has_pages else "",
        address(work.link),
    )
    accessed = None if work.date else work.accessed
    return sentences(
        [
            _authors(work.names, most=2, shown=1, particle_first=True),
            italic(title) if stands_alone else quoted(title),
            source,
            accessed and "Accessed " + joined(" ", *reversed(_date(accessed, _MLA_MONTHS))),
        ]
    )


def chicago(work: Reference) -> str:
    title, container = (title_case(text, work.language) for text in (work.title, work.container))
    year, month, day = _date(work.date)
    authors = _authors(work.names, most=6, shown=3, particle_first=False)
    when = joined(" ", month, day)
    if work.type in _SERIALS:
        source = [_chicago_serial(work, italic(container), month, when)]
    elif work.type == "chapter":
        source = [f"In {italic(container)}", plain(work.publisher)]
    elif work.type == "book":
        source = [plain(work.publisher)]
    elif work.type == "article":
        source = [_number(work), joined(", ", "Preprint", plain(work.publisher), when)]
    elif work.type == "document":
        source = [joined(", ", plain(work.publisher), when)]
    else:
        source = [joined(", ", plain(container) if authors else "", when)]
        authors = authors or plain(container)
    first, *rest = filter(None, (authors, italic(title) if work.type == "book" else quoted(title)))
    accessed = _accessed(work)
    seen = accessed and f"Accessed {_month_first(accessed)}"
    return sentences([first, year or "n.d.", *rest, *source, seen, address(work.link)])


def _chicago_serial(work: Reference, journal: str, month: str, month_and_day: str) -> str:
    volume, issue = plain(work.volume), plain(work.issue)
    first_page = [*re.findall(r"\d{1,9}", work.pages), "0"][0]
    shortest = None if int(first_page) % 100 == 0 else 1 if int(first_page) % 100 < 10 else 2
    shortest = shortest if len(first_page) > 2 or not work.pages[:1].isdigit() else None
    pages = page_range(work.pages, shortest=shortest)
    if not volume and not issue:
        is_early = work.type == "article-journal" and work.doi and work.date and not pages
        return joined(", ", journal, "ahead of print" if is_early else "", month_and_day, pages)
    numbered = f"{journal} {volume}" if volume else f"{journal}, {_issue(work)}"
    detail = (issue or month) if volume else month if work.names else ""
    return joined(": ", joined(" ", numbered, detail and f"({detail})"), pages)


def _authors(names: Sequence[Name], *, most: int, shown: int, particle_first: bool) -> str:
    """The first is inverted. Of more than `most`, only `shown` are named."""
    if not names:
        return ""
    first, *others = names if len(names) <= most else names[:shown]
    particle, family = ("", first.family) if particle_first else particle_and_family(first)
    written = [
        plain(joined(", ", family, joined(" ", dotted(first.given), particle), first.suffix)),
        *(plain(joined(" ", dotted(name.given), name.family, name.suffix)) for name in others),
    ]
    return _listed(written, "and") if len(names) <= most else ", ".join([*written, "et al."])


def _listed(names: list[str], conjunction: str) -> str:
    return joined(f", {conjunction} ", ", ".join(names[:-1]), *names[-1:])


def _date(date: str | None, months: Sequence[str] = _MONTHS) -> tuple[str, str, str]:
    year, month, day, *_ = (*(date or "").split("-"), "", "")
    return year, month and months[int(month) - 1], day.lstrip("0")


def _month_first(date: str) -> str:
    year, month, day = _date(date)
    return f"{month} {day}, {year}"


def _accessed(work: Reference) -> str | None:
    """The day of reading stands in for a date that the work lacks, unless a DOI pins it."""
    return None if work.date or work.doi else work.accessed


def _number(work: Reference) -> str:
    return f"arXiv:{work.arxiv}" if work.arxiv else ""


def _issue(work: Reference) -> str:
    return f"{'nos.' if is_range(work.issue) else 'no.'} {plain(work.issue)}"


def _labelled(pages: str, written: str) -> str:
    return f"{'pp.' if is_range(pages) else 'p.'} {written}"
