"""Reading a TOML file that a person wrote, with errors that name the key and the line."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from findout.store.errors import FindoutError
from findout.store.records import Location, Problem, problems
from findout.store.text import one_line, read_text, shorten, unfenced

Model = TypeVar("Model", bound=BaseModel)

_MOST_BYTES = 1_000_000
_MOST_PROBLEMS = 5
_LONGEST_VALUE_LINES = 300
# tomllib's time grows with the square of a key's parts.
_MOST_KEY_PARTS = 100
_LONG_KEY = re.compile(rf"(?<![\w\"'.-])(?:[\w\"'-]++ ?\. ?){{{_MOST_KEY_PARTS}}}")
_HINTS = {
    r"[\u2018\u2019\u201c\u201d]": "Use straight quotation marks.",
    r"[\u00a0\u200b]": "That line holds a non-breaking or invisible space; retype it.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*-?\d+,\d": "Write numbers with a decimal point and no commas.",
    r'"[^"]*\\[^"]*"': "Put text that holds backslashes in 'single quotes'.",
    r"^\s*[\w-]+\s*:": "TOML sets a key with =, not with a colon.",
    r"(?:^|[{,])\s*+(?![A-Za-z0-9_.-]+\s*=)\w[^=\"',{}]*=": 'Put a key in "quotation marks" if it '
    "holds a space, an accent or a sign.",
}


@dataclass(frozen=True)
class TomlFile:
    """`code` is the error code for what is wrong in it."""

    path: Path
    text: str
    code: str

    @classmethod
    def read(cls, path: Path, code: str) -> "TomlFile":
        return cls(path, unfenced(read_text(path, _MOST_BYTES)), code)

    def parse(self, model: type[Model]) -> Model:
        if long_key := _LONG_KEY.search(self.text):
            line = self.text.count("\n", 0, long_key.start()) + 1
            raise FindoutError(
                self.code,
                f"{self.path.name}, line {line}: a key has over {_MOST_KEY_PARTS} parts.",
                "Check that it is the right file.",
            )
        try:
            return model.model_validate(tomllib.loads(self.text))
        except ValidationError as error:
            found = problems(error, model)
            raise self.error(*found, next=_advice(found, model)) from None
        except (ValueError, RecursionError) as error:
            raise self._syntax_error(error) from None

    def error(self, *found: Problem, next: str = "Correct the file and try again.") -> FindoutError:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        ordered = sorted(found, key=lambda problem: problem.message.startswith("is missing"))
        lines = [
            f"{self.path.name}, line {self._line_of(problem.location)}: {problem}".rstrip(".") + "."
            for problem in ordered[:_MOST_PROBLEMS]
        ]
        return FindoutError(self.code, "\n".join(lines), next)

    def _syntax_error(self, error: Exception) -> FindoutError:
        lines = self.text.rstrip().split("\n")
        at = re.search(r"\(at line (\d+)", str(error))
        number = min(int(at[1]), len(lines)) if at else len(lines)
        line = lines[number - 1]
        cause = re.sub(r" \(at .*\)$", "", str(error))
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else cause
        hint = next(
            (hint for pattern, hint in _HINTS.items() if re.search(pattern, line[:1000])), None
        )
        return FindoutError(
            self.code,
            f"{self.path.name}, line {number}: not valid TOML ({cause}): "
            f"{shorten(one_line(line), 120)}",
            hint or 'Text needs "quotation marks", and a key or [table] may be given only once.',
        )

    def _line_of(self, location: Location) -> int:
        """Where a key is set, or for a missing one, where its table starts.

        tomllib keeps no positions, so this finds the shortest start of the file that has the key.
        """
        lines = self.text.split("\n")
        whole = tomllib.loads(self.text)
        while location and not _has(whole, location):
            location = location[:-1]
        low, high = 1, len(lines)
        while low < high:
            middle = (low + high) // 2
            if _has(_parse_through(lines, middle) or {}, location):
                high = middle
            else:
                low = middle + 1
        return low


def _advice(found: list[Problem], model: type[BaseModel]) -> str:
    for problem in found:
        key = problem.location[-1] if problem.location else ""
        if (
            len(problem.location) > 1
            and key in model.model_fields
            and "not a known key" in problem.message
        ):
            return f"Move {key} to the top of the file, above the first [table]."
        if problem.message.startswith("should be a list, not {"):
            return f"Write [[{key}]], with two brackets, above each one."
    return "Correct the file and try again."


def _parse_through(lines: list[str], count: int) -> dict[str, Any] | None:
    """The first `count` lines, and the rest of a value that they leave open."""
    for end in range(count, min(count + _LONGEST_VALUE_LINES, len(lines)) + 1):
        if end > count and not re.search(r"\]|\"{3}|'{3}", lines[end - 1]):
            continue
        try:
            return tomllib.loads("\n".join(lines[:end]))
        except tomllib.TOMLDecodeError:
            continue
    return None


def _has(value: Any, location: Location) -> bool:
    try:
        for part in location:
            value = value[part]
    except (LookupError, TypeError):
        return False
    return True
