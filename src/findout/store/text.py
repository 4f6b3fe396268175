"""Reading text as people save it, and showing it without letting it act."""

import codecs
import io
import json
import re
from pathlib import Path
from typing import IO, Any

from findout.store.errors import FindoutError

MAX_AUTHORED_BYTES = 2_000_000
DEEPEST_JSON = 100
_PIECE_BYTES = 65_536

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# Control characters, bidirectional overrides and lone surrogates.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(data: bytes) -> str | None:
    """The encoding that reads `data` as text, or None if it is binary."""
    candidates = [name for bom, name in _BOMS if data.startswith(bom)][:1]
    if not candidates:
        head = data[:2000]
        if head[1::2].count(0) > len(head) / 3:
            candidates = ["utf-16-le"]
        elif head[0::2].count(0) > len(head) / 3:
            candidates = ["utf-16-be"]
        else:
            candidates = ["utf-8", "cp1252"]
    for name in candidates:
        try:
            return None if "\0" in data.decode(name) else name
        except UnicodeDecodeError:
            continue
    return None


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends, as text with `\\n`."""
    encoding = encoding_of(data)
    if encoding is None:
        stray = ""
        if data.count(0) == 1:
            line = data.count(b"\n", 0, data.index(0)) + 1
            stray = f": line {line} holds a NUL character"
        raise FindoutError(
            "not_text", f"{name} is not a text file{stray}.", "Save it as UTF-8 text."
        )
    return with_plain_line_ends(data.decode(encoding)).rstrip("\x1a")


def with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return (
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\r" in text
        else text
    )


def read_text(path: Path, limit: int = MAX_AUTHORED_BYTES) -> str:
    try:
        with path.open("rb", buffering=0) as file:
            data = read_just_past(file, limit)
    except FileNotFoundError:
        raise FindoutError("not_found", f"{path} does not exist.", "Check the path.") from None
    except IsADirectoryError:
        raise FindoutError("not_found", f"{path} is a folder.", "Name a file in it.") from None
    return decode_within(data, str(path), limit)


def read_just_past(file: IO[bytes], limit: int) -> bytes:
    """In pieces, since a read first sets aside room for all that it asks for."""
    content = io.BytesIO()
    while content.tell() <= limit and (piece := file.read(_PIECE_BYTES)):
        content.write(piece)
    return content.getvalue()


def decode_within(data: bytes, name: str, limit: int) -> str:
    if len(data) > limit:
        raise FindoutError(
            "too_large",
            f"{name} is over the limit of {limit // 1_000_000} MB.",
            "Check that it is the right file.",
        )
    return decode(data, name)


def unfenced(text: str) -> str:
    """Without the fence that it had in a chat. Every line keeps its number."""
    pasted = re.fullmatch(r"(\s*+)```\w*+(\n.*)```\s*+", text, re.DOTALL)
    return pasted[1] + pasted[2] if pasted else text


def parse_json(text: str, name: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if found.setdefault(key, value) is not value and found[key] != value:
                raise FindoutError(
                    "bad_json", f'{name} gives "{key}" twice.', "Keep one of the two."
                )
        return found

    try:
        value = json.loads(unfenced(text), object_pairs_hook=without_repeats)
        is_too_deep = _is_too_deep(value)
    except json.JSONDecodeError as error:
        raise _not_json(name, f"line {error.lineno}, column {error.colno}: {error.msg}") from None
    except ValueError:
        raise _not_json(name, "it holds an enormous number") from None
    except RecursionError:
        is_too_deep = True
    if is_too_deep:
        raise FindoutError(
            "bad_json",
            f"{name} is nested too deeply: the limit is {DEEPEST_JSON} levels.",
            "Check that it is the right file.",
        )
    return value


def _is_too_deep(value: Any) -> bool:
    """What copies, checks or writes it later would recurse."""
    level = [value]
    for _ in range(DEEPEST_JSON):
        inside = (each.values() if isinstance(each, dict) else each for each in _nests(level))
        if not (level := [item for items in inside for item in items]):
            return False
    return bool(_nests(level))


def _nests(values: list[Any]) -> list[Any]:
    return [each for each in values if isinstance(each, dict | list)]


def _not_json(name: str, cause: str) -> FindoutError:
    return FindoutError(
        "bad_json",
        f"{name} is not valid JSON: {cause}.",
        "JSON needs straight double quotes, and allows no comments or trailing commas.",
    )


def visible(text: str) -> str:
    """Spell out the characters that would move a cursor or reorder what a person reads."""
    return _UNSHOWABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def has_word(text: str) -> bool:
    """Or a number, in any script."""
    return bool(_LETTER_OR_DIGIT.search(text))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def aside(text: str | None) -> str:
    """For the end of a row in a list."""
    return f"  [{shorten(one_line(text), 80)}]" if text else ""


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
