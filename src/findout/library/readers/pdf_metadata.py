"""A PDF's title, authors, date and DOI: as it declares them, or else from its first page."""

import re
from collections import Counter

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from findout.library.readers.metadata import date_in
from findout.library.readers.reading import Reading
from findout.web.identifiers import doi_of, references_in

_FILE_NAME_AS_TITLE = re.compile(
    r"untitled|^microsoft word|\.(docx?|pdf|dvi|tex|indd|qxd)$|\d\.\.\d|^\S*$", re.I
)
_NAME = re.compile(
    r"(?:[^\W\d_a-z][\w.'\u2019-]*|van|von|de|der|da)(?: [^\W\d_][\w.'\u2019-]*){1,3}"
)
_NOT_A_NAME = re.compile(
    r"\b(?:of|the|for|University|Department|Institute|School|Abstract|Received)\b"
)


def add_metadata(reading: Reading, document: pdfium.PdfDocument, pages: list[str]) -> None:
    info = document.get_metadata_dict(skip_empty=True)
    declared, printed = info.get("Title", "").strip(), _largest_text(document[0])
    reading.title = printed if _FILE_NAME_AS_TITLE.search(declared) else declared
    reading.authors = _declared_authors(info.get("Author", "")) or _byline(pages[0], reading.title)
    published = re.search(
        r"Published(?: online)?:?\s+(\w+\s\w+,?\s\d{4})", "\n".join(pages[:2] + pages[-3:])
    )
    reading.date = date_in(
        " ".join(published[1].split()) if published else info.get("CreationDate", "")[:10]
    )
    reading.doi = _own_doi(f"{info.get('Subject', '')}\n{pages[0]}", pages[-1])


def _largest_text(page: pdfium.PdfPage) -> str:
    """The first run of the largest type on the page that is long enough to be a title."""
    text_page = page.get_textpage()
    runs: list[tuple[int, list[str]]] = []
    for index in range(min(text_page.count_chars(), 6000)):
        character = chr(pdfium_c.FPDFText_GetUnicode(text_page, index))
        matrix = pdfium_c.FS_MATRIX()
        pdfium_c.FPDFText_GetMatrix(text_page, index, matrix)
        size = round(2 * pdfium_c.FPDFText_GetFontSize(text_page, index) * abs(matrix.d))
        if not runs or (size != runs[-1][0] and character.isalnum()):
            runs.append((size, []))
        runs[-1][1].append(character)
    texts = [(size, " ".join("".join(run).replace("\ufffe", "-").split())) for size, run in runs]
    titles = [(size, text) for size, text in texts if 15 <= len(text) <= 300]
    return max(titles, key=lambda each: each[0])[1] if titles else ""


def _declared_authors(written: str) -> tuple[str, ...]:
    is_surname_first = ";" in written or (written.count(",") == 1 and len(written.split()) < 4)
    names = map(str.strip, re.split(";| and " if is_surname_first else ",| and ", written))
    return tuple(name for name in names if name.lower() not in ("", "anonymous"))


def _byline(page: str, title: str) -> tuple[str, ...]:
    """The names that follow the title, up to the first thing that is not one."""
    found = re.search(r"\W+".join(re.findall(r"\w+", title)[-4:]) + r"[^\n]*\n", page[:3000])
    if not title or not found:
        return ()
    # Marks for affiliations part the names, as commas do. A line's end may fall inside a name.
    text = re.sub(
        r"(?:[\d*\u2020\u2021\u00a7\u00b6]|[,&\u00b7]|\band\b)+", ",", page[found.end() :][:800]
    )
    names = []
    for part in filter(None, (" ".join(part.split()) for part in text.split(","))):
        if not _NAME.fullmatch(part) or _NOT_A_NAME.search(part) or part.split()[-1].islower():
            break
        names.append(part)
    return tuple(names)


def _own_doi(front: str, last_page: str) -> str | None:
    """From the first page, above any references; or from a closing "cite this article"."""
    front = re.split(r"(?im)^\s*(?:references|bibliography)\s*$", front)[0]
    closing = re.search(r"(\S+)\s+Cite this article as", last_page)
    written = references_in(f"{front} {closing[1] if closing else ''}", wrapped=True)
    dois = Counter(filter(None, (doi_of(reference) for _, reference in written)))
    return dois.most_common(1)[0][0] if dois else None
