"""Taking in and writing what people and agents author: findings, candidates, reviews."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from findout.store.errors import FindoutError
from findout.store.files import write_atomic, write_together
from findout.store.markdown import plainly_spaced
from findout.store.records import did_you_mean
from findout.store.text import MAX_AUTHORED_BYTES, encoding_of, with_plain_line_ends

LONGEST_LINE = 2000
LONGEST_TEXT = 200_000

_LONGEST_SLUG_BYTES = 200


def given_text(text: str, name: str, *, limit: int = LONGEST_TEXT, required: bool = False) -> str:
    if required and not text.strip():
        cause, advice = "is blank", "Give it."
    elif len(text) > limit:
        cause, advice = f"is over the limit of {limit:,} characters", "Shorten it."
    elif re.search("[\0\ud800-\udfff]", text):
        cause, advice = "holds a NUL or a broken character", "Send it as plain text."
    else:
        return plainly_spaced(with_plain_line_ends(text)) if text.strip() else ""
    raise FindoutError("bad_text", f"The {name} {cause}.", advice)


def one_of(value: object, known: Sequence[str], name: str) -> str:
    """In its own spelling, whatever case it was given in."""
    for each in known:
        if isinstance(value, str) and value.casefold() == each.casefold():
            return each
    raise FindoutError(
        "bad_value",
        f"{value!r} is not a known {name}{did_you_mean(str(value), known)}.",
        f"Use one of: {', '.join(known)}.",
    )


def file_slug(text: str, or_else: str) -> str:
    """research.md's slug. Where that is empty, the text's own letters."""
    for outside in (r"[^a-z0-9_]+", r"\W+"):
        whole = re.sub(outside, "-", text.lower()).strip("-")
        if found := whole.encode()[:_LONGEST_SLUG_BYTES].decode(errors="ignore").rstrip("-"):
            return found
    return or_else


def markdown_names(folder: Path) -> list[str]:
    """Without a README, or what editors and macOS leave beside a file."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [
        name
        for name in names
        if name[-3:].lower() == ".md"
        and name.lower() != "readme.md"
        and name[:2] not in ("._", ".#")
    ]


def write_all(
    root: Path, texts: Mapping[Path, str], limit: int | None = MAX_AUTHORED_BYTES
) -> None:
    """In order, and only once each is known to be one that can be written and read again."""
    for path, text in texts.items():
        if path.is_symlink() and not path.resolve().is_relative_to(root):
            raise FindoutError(
                "outside_project",
                f"{path} is a link that leads out of the project.",
                "Replace the link with the file.",
            )
        if limit and len(text.encode("utf-8", "replace")) > limit:
            raise FindoutError(
                "too_large",
                f"{path.name} would be over the limit of {limit // 10**6} MB.",
                "Shorten the text, or move some of the file's content elsewhere.",
            )
    write_together(texts)


def rewrite(path: Path, change: Callable[[str, str], str]) -> None:
    """`change` is given the text and its line end. The encoding stays, if it can hold the new."""
    content = path.read_bytes() if path.exists() else b""
    encoding = encoding_of(content) or "utf-8"
    text = content.decode(encoding)
    text = change(text, "\r\n" if "\r\n" in text else "\n")
    try:
        write_atomic(path, text.encode(encoding))
    except UnicodeEncodeError:
        write_atomic(path, text)


def replace_text(path: Path, text: str) -> None:
    """In the file's own encoding and line ends."""
    rewrite(path, lambda _, line_end: with_plain_line_ends(text).replace("\n", line_end))
