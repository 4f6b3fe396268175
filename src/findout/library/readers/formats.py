"""Choosing the reader for some bytes: by what they hold first, and by their name second."""

import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from findout.library.readers.reading import Raw, Reading, unreadable
from findout.store.errors import FindoutError

MOST_CHARACTERS = 20_000_000
# Word's markup is read whole, into about thirty times its size.
MOST_DOCX_MARKUP_BYTES = 50_000_000

# What a folder is searched for. A file that is named outright may have any ending.
ENDINGS = frozenset(
    {".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".tex", ".org", ".adoc"}
    | {".html", ".htm", ".xhtml", ".pdf", ".docx", ".xlsx", ".csv", ".tsv", ".jsonl"}
)

_HTML_START = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_TURN = re.compile(rb'"role": ?"(?:user|assistant)"')
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def ending_of(name: str) -> str:
    return _path_of(name.removesuffix(".gz")).suffix.lower()


def format_of(raw: Raw) -> str:
    ending, start = ending_of(raw.name), raw.content[:4096]
    if re.match(rb"[^<]{0,1000}?%PDF-\d", start) and (
        ending not in ENDINGS - {".pdf"} or start.startswith(b"%PDF")
    ):
        return "pdf"
    if start.startswith(b"PK\x03\x04"):
        return _zipped_format(raw.content)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise unreadable(
            "unsupported",
            "It is an old binary Office file, or one that is encrypted with a password",
            "Save it as docx, xlsx or PDF, with no password.",
        )
    if ending in (".md", ".markdown", ".mdx") and "html" not in raw.content_type:
        return "text"
    # Whatever it is named, or its secrets would be stored.
    if re.match(rb"[^\w{]*+\{.*\}\s*(\n\{|\Z)", raw.content[:200_000]) and _TURN.search(
        raw.content[:200_000]
    ):
        return "transcript"
    is_markup = _HTML_START.match(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
    if (
        is_markup
        or "html" in raw.content_type
        or (ending in (".html", ".htm", ".xhtml") and not raw.content_type)
    ):
        return "html"
    if ending in (".pdf", ".docx", ".xlsx") and raw.content.strip():
        raise unreadable(
            "damaged", f"It is named {ending}, but is not such a file", "Download it again."
        )
    return {".jsonl": "transcript", ".csv": "table", ".tsv": "table"}.get(ending, "text")


def read(raw: Raw) -> Reading:
    """Readers are imported when needed: together they take a second."""
    match format_of(raw):
        case "pdf":
            from findout.library.readers.pdf import read_pdf

            reading = read_pdf(raw)
        case "html":
            from findout.library.readers.html import read_html

            reading = read_html(raw)
        case "docx" | "xlsx" as kind:
            from findout.library.readers import office

            try:
                reading = (office.read_docx if kind == "docx" else office.read_xlsx)(raw)
            except _BROKEN_ARCHIVE:
                raise _damaged_archive() from None
        case "transcript":
            from findout.library.readers.transcript import read_transcript

            reading = read_transcript(raw)
        case kind:
            from findout.library.readers.plain import read_plain

            reading = read_plain(raw, kind)
    # One character for one, so that offsets hold.
    reading.text = _CONTROLS.sub(" ", reading.text).replace("\r", "\n")
    if not re.search(r"\w", reading.text):
        raise unreadable(
            "empty", "It is empty: it holds no text", "Check that it is the right file."
        )
    if len(reading.text) > MOST_CHARACTERS:
        raise unreadable(
            "too_large", f"Its text is over {MOST_CHARACTERS:,} characters", "Split it."
        )
    path = _path_of(raw.name)
    reading.title = reading.title.strip() or path.stem or urlsplit(raw.name).netloc
    return reading


def _path_of(name: str) -> PurePosixPath:
    return PurePosixPath(unquote(urlsplit(name).path) if "://" in name else name)


def _damaged_archive() -> FindoutError:
    return unreadable("truncated", "It is a truncated or damaged archive", "Download it again.")


def _zipped_format(content: bytes) -> str:
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except _BROKEN_ARCHIVE:
        raise _damaged_archive() from None
    markup = (each.file_size for each in members if re.fullmatch(r"word/.*\.xml", each.filename))
    if sum(markup) > MOST_DOCX_MARKUP_BYTES:
        limit = MOST_DOCX_MARKUP_BYTES // 10**6
        raise unreadable("too_large", f"Its markup is over {limit} MB, unpacked", "Split it.")
    for folder, kind in (("word/", "docx"), ("xl/", "xlsx")):
        if any(each.filename.startswith(folder) for each in members):
            return kind
    raise unreadable(
        "binary", "It is a binary archive, not a document", "Unpack it, or save it as PDF."
    )
