"""Word documents and Excel workbooks."""

import io
import re
import zipfile
from contextlib import suppress

from lxml import etree, html

from findout.lab.table.files import MOST_BYTES, too_large
from findout.library.readers.markup import keep_meaning
from findout.library.readers.metadata import date_in
from findout.library.readers.numbering import numbered
from findout.library.readers.reading import Raw, Reading, unreadable
from findout.store.text import count

# What mammoth's warnings name when it leaves text out.
_LEFT_OUT = {
    "w:altChunk": "embedded documents",
    "w:sym ": "characters from symbol fonts",
    "w:ruby": "words with phonetic guides",
}
# mammoth drops these with all that they hold, such as the number in "Table 3".
_REST_OF_TAG = rb"""(?:\s+[\w:]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>"""
_IN_PLAINER_TAGS = (
    (re.compile(rb"</?w:(?:fldSimple|dir|bdo)" + _REST_OF_TAG), b""),
    (re.compile(rb"<w:cr\s*/>"), b"<w:br/>"),
    (re.compile(rb"<w:ptab" + _REST_OF_TAG + rb"(?<=/>)"), b"<w:tab/>"),
)


def read_docx(raw: Raw) -> Reading:
    """Through mammoth, which reads footnotes and tracked insertions, and leaves out deletions."""
    import mammoth

    with zipfile.ZipFile(io.BytesIO(raw.content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise too_large(raw.name)
        has_equations = any(
            b"<m:oMath" in archive.read(name)
            for name in archive.namelist()
            if name.startswith("word/doc")
        )
    try:
        converted = mammoth.convert_to_html(
            _plainer(raw.content),
            style_map="p[style-name='Title'] => h1:fresh",
            include_embedded_style_map=False,  # which could drop text that Word shows
            convert_image=lambda _: [],
        )
    except Exception as error:  # mammoth raises whatever its parsers raise
        raise unreadable(
            "damaged", f"It is a damaged docx file ({error})", "Save it again."
        ) from None
    body = html.fragment_fromstring(converted.value, create_parent="div")
    keep_meaning(body)
    heading = "".join(str(part) for part in body.xpath("(.//h1|.//h2)[1]//text()"))
    for cell in body.iter("td", "th"):
        for inner in cell.iter("p", "li", "br"):
            inner.tag, inner.tail = "span", " "
        cell.tail = "| "
    for nested in body.iterfind(".//li/*"):
        if nested.tag in ("ol", "ul"):
            nested.text = "\n"
    for block in body.iter("p", "li", "tr", "br", "h1", "h2", "h3", "h4", "h5", "h6"):
        block.tail = ("\n" if block.tag in ("li", "tr", "br") else "\n\n") + (block.tail or "")
    reading = _with_properties(Reading(body.text_content().strip(), "docx"), raw)
    reading.title = reading.title or heading
    reading.notes += ["Its equations were not read. Save it as PDF to keep them."] * has_equations
    reading.notes += [
        f"Some {what} in it were not read. Save it as PDF to keep them."
        for sign, what in _LEFT_OUT.items()
        if any(sign in each.message for each in converted.messages)
    ]
    for anchor in body.iter("a"):
        if not (target := anchor.get("href") or "#").startswith("#"):
            reading.links.append((max(0, reading.text.find(anchor.text_content())), target))
    return reading


def _plainer(content: bytes) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as given, zipfile.ZipFile(copy, "w") as made:
        names = dict.fromkeys(given.namelist())
        lists, styles = (
            given.read(name) if name in names else b""
            for name in ("word/numbering.xml", "word/styles.xml")
        )
        for name in names:
            part = given.read(name) if name.lower().endswith((".xml", ".rels")) else b""
            for tag, plainer in _IN_PLAINER_TAGS:
                part = tag.sub(plainer, part)
            if re.fullmatch(r"word/(document\d*|footnotes|endnotes)\.xml", name):
                part = numbered(part, lists, styles)
            made.writestr(name, part)
    return copy


def read_xlsx(raw: Raw) -> Reading:
    from findout.lab.table.workbook import HOW_TO_SAVE, UNSAVED, sheets_of

    def line(row: list[object]) -> str:
        cells = (
            f"{cell:.15g}" if isinstance(cell, float) else "" if cell is None else str(cell)
            for cell in row
        )
        return " | ".join(" ".join(cell.split()) for cell in cells)

    sheets = sheets_of(raw.content, raw.name, mark_unsaved=True, percent_signs=True)
    parts = (
        f"## {name}\n\n" + "\n".join(map(line, filter(None, rows)))
        for name, rows in sheets.items()
        if rows
    )
    reading = Reading("\n\n".join(parts), "xlsx")
    if unsaved := sum(row.count(UNSAVED) for rows in sheets.values() for row in rows):
        reading.notes.append(f"No result is saved for {count(unsaved, 'formula')}. {HOW_TO_SAVE}")
    return _with_properties(reading, raw)


def _with_properties(reading: Reading, raw: Raw) -> Reading:
    with suppress(KeyError, etree.XMLSyntaxError, zipfile.BadZipFile):
        with zipfile.ZipFile(io.BytesIO(raw.content)) as archive:
            core = etree.fromstring(
                archive.read("docProps/core.xml"), etree.XMLParser(resolve_entities=False)
            )
        title, creator, created = (
            (core.findtext(f"{{*}}{name}") or "").strip()
            for name in ("title", "creator", "created")
        )
        reading.title, reading.date = title, date_in(created)
        reading.authors = tuple(filter(None, map(str.strip, creator.split(";"))))
    return reading
