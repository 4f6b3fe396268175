"""A JSON or TOML config that someone else owns: change some keys, and keep every other byte."""

import codecs
import json
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from findout.setup import jsonc, toml_edit
from findout.setup.jsonc import KeyPath
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.text import encoding_of

# Claude Code keeps history in its config, which grows to many megabytes.
_MOST_MEGABYTES = {"JSON": 50, "TOML": 1}
_ADVICE = {
    "given twice|Cannot (declare|overwrite)": "Keep one of the two.",
    "\n\\s*```": "Remove the lines of backticks around it.",
    "[\u2018\u2019\u201c\u201d]": "Use straight quotation marks on that line.",
    "[\u00a0\u200b]": "That line holds a non-breaking or invisible space; retype it.",
    "\r.": "Its lines end in a bare carriage return; save it with LF or CRLF line ends.",
    "escape|Unescaped|hex value": "Write each backslash twice.",
}


@dataclass(frozen=True)
class ConfigFile:
    """`original` is what was on disk, or None; `text` and `data` include the edits so far."""

    path: Path
    original: bytes | None
    text: str = ""
    data: Any = None
    line_end: str = "\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        file = cls(path, _bytes_of(path))
        text = file._decoded()
        line_end = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        text = text.replace(line_end, "\n")
        with file._syntax_errors(text):
            data = file._syntax.parse(text)
        if not isinstance(data, dict):
            raise file.refusal("does not hold keys and values", "Correct or remove the file.")
        return replace(file, text=text, data=data, line_end=line_end)

    def get(self, key: KeyPath) -> Any:
        """None if it is not there."""
        value = self.data
        for depth, part in enumerate(key):
            if value is None:
                return None
            if not isinstance(value, dict):
                name = ".".join(key[:depth])
                raise self.refusal(
                    f"has a {name} that does not hold keys and values", f"Correct or remove {name}."
                )
            value = value.get(part)
        return value

    def has(self, key: KeyPath) -> bool:
        parent = self.get(key[:-1])
        return isinstance(parent, dict) and key[-1] in parent

    def put(self, key: KeyPath, value: Any) -> Self:
        if json.dumps(self.get(key), default=str) == json.dumps(value) and self.has(key):
            return self
        expected = _with(self.data, key, value)
        with self._syntax_errors(self.text):
            return self._edited(self._syntax.put(self.text, key, value), expected, key)

    def remove(self, key: KeyPath) -> Self:
        if not self.has(key):
            return self
        rest = {name: each for name, each in self.get(key[:-1]).items() if name != key[-1]}
        expected = _with(self.data, key[:-1], rest)
        with self._syntax_errors(self.text):
            return self._edited(self._syntax.remove(self.text, key), expected, key)

    @property
    def mark(self) -> bytes:
        """UTF-8's byte order mark is kept. UTF-16, which no agent reads, is saved as UTF-8."""
        return codecs.BOM_UTF8 if (self.original or b"").startswith(codecs.BOM_UTF8) else b""

    def save(self) -> None:
        self.require_writable()
        write_atomic(self.path, self.mark + self.text.replace("\n", self.line_end).encode())

    def require_writable(self) -> None:
        if _bytes_of(self.path) != self.original:
            raise self.refusal(
                "was changed by another program just now", "Close that program, and try again."
            )
        # Replacing a file needs no permission on it, so its owner's wish is checked here.
        if self.original is not None and not self.path.stat().st_mode & stat.S_IWUSR:
            raise self.refusal("is read-only", "Make it writable, or change it where it is made.")

    def refusal(self, cause: str, next: str) -> FindoutError:
        return FindoutError("bad_config", f"{self.path} {cause}. It was left as it is.", next)

    @property
    def _syntax(self) -> ModuleType:
        return toml_edit if _language(self.path) == "TOML" else jsonc

    def _edited(self, text: str, expected: Any, key: KeyPath) -> Self:
        """Nothing is written unless it parses, and differs only as was meant."""
        try:
            data = self._syntax.parse(text)
            if _comparable(data, key) == _comparable(expected, key):
                return replace(self, text=text, data=data)
        except ValueError:
            pass
        raise self.refusal(
            "is laid out in a way that findout cannot edit safely",
            f"Change {'.'.join(key)} in it by hand.",
        )

    def _decoded(self) -> str:
        encoding = encoding_of(self.original or b"")
        if encoding is None or encoding == "cp1252":  # a guess, which could garble what is kept
            raise self.refusal("is not Unicode text", "Save it as UTF-8.")
        return (self.original or b"").decode(encoding).lstrip("\ufeff")

    @contextmanager
    def _syntax_errors(self, text: str) -> Iterator[None]:
        """The line itself is never shown: it may hold a key."""
        try:
            yield
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            if isinstance(error, json.JSONDecodeError):
                cause = (
                    f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
                )
            raise self.refusal(
                f"is not valid {_language(self.path)}: {cause}",
                _advice(error, text),
            ) from None


def _advice(error: Exception, text: str) -> str:
    at = re.search(r"line (\d+)", str(error))
    signs = f"{error}\n" + (text.split("\n")[int(at[1]) - 1] if at else "")
    found = (advice for sign, advice in _ADVICE.items() if re.search(sign, signs))
    return next(found, "Look there for a missing comma, bracket or quotation mark.")


def _language(path: Path) -> str:
    return "TOML" if path.suffix == ".toml" else "JSON"


def _bytes_of(path: Path) -> bytes | None:
    megabytes = _MOST_MEGABYTES[_language(path)]
    if not path.exists():
        return None
    if not path.is_file():
        raise FindoutError("bad_config", f"{path} is not a file.", "Move it out of the way.")
    if path.stat().st_size > megabytes * 1_000_000:
        raise FindoutError(
            "too_large", f"{path} is over the limit of {megabytes} MB.", "Edit it by hand."
        )
    return path.read_bytes()


def _with(data: Any, key: KeyPath, value: Any) -> Any:
    if not key:
        return value
    data = data or {}
    return data | {key[0]: _with(data.get(key[0]), key[1:], value)}


def _comparable(data: Any, key: KeyPath) -> str:
    """As text, so that NaN equals itself. TOML has no trace of an outer table that was emptied."""
    return json.dumps({key[0]: {}} | data, sort_keys=True, default=str)
