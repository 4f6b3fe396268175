"""Markdown, text and delimited tables: kept as they were written."""

import re
from contextlib import suppress

from findout.library.readers.metadata import date_in
from findout.library.readers.reading import Raw, Reading, unreadable
from findout.store.text import encoding_of, with_plain_line_ends
from findout.store.yaml_text import fields_in
from findout.web.identifiers import doi_of

_FRONT_MATTER = re.compile(r"---[^\S\n]*\n(.{0,20000}?)\n(?:---|\.\.\.)[^\S\n]*\n", re.S)
_HEADING = re.compile(r"^#{1,3}[ \t]+(.+?)[ \t#]*$|^(\S.*)\n={3,}[^\S\n]*$", re.M)
_LOCAL_LINK = re.compile(
    r"\]\((?:<([^>\n]{1,300}+)>|([^)\s]{1,300}+))[^)\n]{0,200}+\)"
    r"|^\[[^\]\n]{1,100}\]:[ \t]*(\S{1,300})",
    re.M,
)
_STAND_INS = {
    r"version https://git-lfs": "a Git LFS pointer, not the file",
    r"\{\\rtf1": "RTF, which findout does not read",
    r"(?s).{0,600}?Content-Type: multipart/related": "MHTML, which findout does not read",
    r'(?s)\s*\{\s*"(?:errors?|detail)"\s*:.{0,500}\Z': "a service's error message",
}
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200}+)[^\]\n]{0,200}+\]\]")


def text_of(raw: Raw, declared: str | None = None) -> tuple[str, list[str]]:
    """Its text, and a note if the encoding had to be guessed."""
    in_header = re.search(r"charset=[\"']?([\w-]+)", raw.content_type)
    content = raw.content
    if 0 < content.count(0) <= 1 + len(content) / 1000 and encoding_of(content) is None:
        content = content.replace(b"\0", b" ")  # strays, as exports from PDFs and databases leave
    encoding, notes = encoding_of(content), []
    if encoding in (None, "cp1252") and b"\0" not in content:
        text, guess = _not_unicode(content, in_header[1] if in_header else declared)
        notes = [
            f"It is not UTF-8, and was read as {guess}. If it looks wrong, save it as UTF-8."
        ] * bool(guess)
    else:
        text = content.decode(encoding) if encoding else "\0" * 9
    sample = text[:4000]
    if len(re.findall("[\x00-\x08\x0e-\x1a\x1c-\x1f]", sample)) > 2 + len(sample) / 50:
        raise unreadable(
            "binary", "It is a binary file, not text", "Convert it to PDF, docx or text."
        )
    return with_plain_line_ends(text), notes


def _not_unicode(content: bytes, declared: str | None) -> tuple[str, str | None]:
    """The text, and the encoding if it is a guess."""
    escaped = content.decode("utf-8", "surrogateescape")
    stray = re.compile("[\udc80-\udcff]+")
    if len(re.findall("[\x80-\ud7ff]", escaped)) >= sum(map(len, stray.findall(escaped))):
        # UTF-8, with something pasted into it from Windows.
        return stray.sub(
            lambda run: run[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"),
            escaped,
        ), None
    # These four are what is declared by default, whatever the truth.
    if declared and not re.fullmatch(
        r"utf-?(8|16)|(us-)?ascii|iso-8859-1|latin-?1", declared, re.I
    ):
        with suppress(LookupError, UnicodeError):
            return content.decode(declared), None
    encoding = "cp1252"
    # Western text has an accent here and there. Other scripts come in long runs of high bytes.
    high = re.findall(rb"[\x80-\xff]+", content[:50_000])
    if sum(len(run) for run in high if len(run) > 2) * 2 > sum(map(len, high)):
        from charset_normalizer import from_bytes

        best = from_bytes(content[:200_000]).best()
        encoding = best.encoding if best else encoding
    return content.decode(encoding, "replace"), encoding


def read_plain(raw: Raw, kind: str) -> Reading:
    text, notes = text_of(raw)
    for start, what in _STAND_INS.items():
        if re.match(start, text):
            raise unreadable(
                "unsupported",
                f"It is {what}",
                "Get the document itself, as HTML, PDF, docx or text.",
            )
    if kind == "table":
        return Reading(text, kind, notes=notes)
    front = _FRONT_MATTER.match(text)
    written = (front and fields_in(front[1])) or {}
    fields = {key.lower(): value for key, value in written.items()}
    body = text[front.end() if front else 0 :][:3000]
    heading = _HEADING.search(body.partition("```")[0])
    authors = fields.get("authors") or fields.get("author") or []
    links = [(m.start(), m[m.lastindex or 0]) for m in _LOCAL_LINK.finditer(text)]
    links += [
        (m.start(), f"{m[1].strip().removesuffix('.md')}.md") for m in _WIKI_LINK.finditer(text)
    ]
    return Reading(
        text,
        kind,
        title=_text(fields.get("title")) or (heading[heading.lastindex or 0] if heading else ""),
        authors=tuple(
            filter(None, map(_text, authors if isinstance(authors, list) else [authors]))
        ),
        date=date_in(_text(fields.get("date"))),
        doi=doi_of(_text(fields.get("doi"))),
        notes=notes,
        links=[(at, target) for at, target in links if "://" not in target and target[0] != "#"],
    )


def _text(value: object) -> str:
    value = value.get("name") if isinstance(value, dict) else value
    return value.strip() if isinstance(value, str) else ""
