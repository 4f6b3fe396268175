"""PDFs: the text of each page, and which pages have none."""

import re
import shlex
import unicodedata
from collections import Counter
from itertools import accumulate

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from findout.library.readers.pdf_metadata import add_metadata
from findout.library.readers.reading import Raw, Reading, unreadable

PAGE_BREAK = "\n\n"

_MOST_PAGES = 5000
# A scan often carries a stamp or a page number in real text.
_MOST_CHARACTERS_ON_A_SCAN = 80
_BROKEN_WORD = re.compile("(\\w{0,40})[\ufffe\x02]\\n?(\\w*)")


def read_pdf(raw: Raw) -> Reading:
    truncated = unreadable("truncated", "It is a truncated or damaged PDF", "Download it again.")
    # pdfium would open what is left of some, and give part of the text as if it were all.
    if b"%%EOF" not in raw.content.rstrip(b"\0 \r\n")[-4096:]:
        raise truncated
    try:
        with pdfium.PdfDocument(raw.content) as document:
            return _read(document, raw.name)
    except pdfium.PdfiumError as error:
        if getattr(error, "err_code", None) in (
            pdfium_c.FPDF_ERR_PASSWORD,
            pdfium_c.FPDF_ERR_SECURITY,
        ):
            raise unreadable(
                "encrypted",
                "It is an encrypted PDF, which needs a password",
                "Save an open copy: qpdf --decrypt --password=PASSWORD in.pdf out.pdf",
            ) from None
        raise truncated from None


def _read(document: pdfium.PdfDocument, name: str) -> Reading:
    if len(document) > _MOST_PAGES:
        raise unreadable("too_large", f"It has over {_MOST_PAGES:,} pages", "Split it.")
    pages, scanned, garbled = [], [], []
    for number, page in enumerate(document, 1):
        text = re.sub(r"\r\n?", "\n", page.get_textpage().get_text_range(errors="replace")).strip()
        if len(text) < _MOST_CHARACTERS_ON_A_SCAN and _is_mostly_picture(page, bool(text)):
            scanned.append(number)
            text = ""
        elif _is_gibberish(text):
            garbled.append(number)
            text = ""
        pages.append(text)
        page.close()
    file = "in.pdf" if "://" in name else shlex.quote(name)
    ocr = f"ocrmypdf {'--force-ocr' if garbled else '--redo-ocr'} {file} ocr.pdf"
    if not any(pages):
        cause = (
            "its text comes out as gibberish"
            if garbled
            else "it is scanned"
            if scanned
            else "it is empty"
        )
        raise unreadable("no_text", f"The PDF has no readable text: {cause}", f"Try OCR: {ocr}")
    pages = _rejoined(pages)
    notes = [
        f"Page{'s' * (len(numbers) > 1)} {_ranges(numbers)}: {what}, and not read. Try OCR: {ocr}"
        for numbers, what in ((scanned, "scanned"), (garbled, "gibberish"))
        if numbers
    ]
    starts = accumulate((len(page) + len(PAGE_BREAK) for page in pages[:-1]), initial=0)
    reading = Reading(PAGE_BREAK.join(pages), "pdf", pages=list(starts), notes=notes)
    add_metadata(reading, document, pages)
    return reading


def _is_mostly_picture(page: pdfium.PdfPage, has_text: bool) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]))
    area = sum(abs((right - left) * (top - bottom)) for left, bottom, right, top in bounds)
    return bool(area > width * height * (0.7 if has_text else 0))


def _is_gibberish(text: str) -> bool:
    """A font with no map to Unicode gives control, private or unassigned characters, or symbols."""
    kinds = Counter(unicodedata.category(each) for each in text[:3000] if not each.isspace())
    total = kinds.total()
    unmapped = kinds["Cc"] + kinds["Co"] + kinds["Cn"] + text[:3000].count("\ufffd")
    readable = sum(count for kind, count in kinds.items() if kind[0] in "LNM") + text[:3000].count(
        "."
    )
    return total >= 20 and (unmapped > total * 0.25 or readable < total * 0.4)


def _rejoined(pages: list[str]) -> list[str]:
    """pdfium marks a hyphen at a line's end. It stays if the word has it elsewhere too."""
    whole = "\n".join(pages).lower()
    hyphenated = set(re.findall(r"\b(?=(\w+-\w+))", whole))

    def mend(match: re.Match[str]) -> str:
        before, after = match.groups()
        if re.match(r"(?:Figure|Fig\.|Table) \d", match.string[match.start(2) : match.end() + 3]):
            return f"{before}-\n{after}"  # the word goes on after the figure
        is_real = (
            f"{before}-{after}".lower() in hyphenated or not (before[-1:] + after[:1]).isalpha()
        )
        starts_a_name = after[:1].isupper() and not before.isupper()
        return before + "-" * (is_real or starts_a_name or not after) + after

    return [
        _BROKEN_WORD.sub(mend, page) if re.search("[\ufffe\x02]", page) else page for page in pages
    ]


def _ranges(numbers: list[int]) -> str:
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
