"""Base classes for typed records, and validation errors in plain words."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from findout.store.text import one_line, shorten

Location = tuple[str | int, ...]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Authored(Record):
    """Written by a person or a model, so a misspelt key is an error and not a default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text.strip()


Words = Annotated[str, Field(max_length=4000), AfterValidator(_filled)]


class KeyProblem(ValueError):
    """Raised by a validator that knows which key, below its own record, is at fault."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location = location


@dataclass(frozen=True)
class Problem:
    location: Location
    message: str

    def __str__(self) -> str:
        parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in self.location)
        key = "".join(parts).removeprefix(".")
        return f"{key}: {self.message}" if key else self.message


def problems(error: ValidationError, record: type[BaseModel]) -> list[Problem]:
    found = []
    for detail in error.errors():
        location, message = tuple(detail["loc"]), detail["msg"]
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, ValueError):
            location += cause.location if isinstance(cause, KeyProblem) else ()
            message = str(cause)
        elif detail["type"] == "extra_forbidden":
            message = _unknown_key(record, location)
        elif detail["type"] == "missing":
            message = "is missing"
        else:
            if detail["type"] in ("model_type", "dict_type"):
                message = "should hold keys and values"
            message = message.removeprefix("Input ").replace("valid tuple", "list")
            message += f", not {shorten(one_line(repr(detail['input'])), 60)}"
        found.append(Problem(location, message))
    return found


def describe(error: ValidationError, record: type[BaseModel]) -> str:
    return "; ".join(str(problem) for problem in problems(error, record)[:8])


def did_you_mean(word: str, known: Iterable[str]) -> str:
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.7)
    return f" (did you mean {by_folded[close[0]]!r}?)" if close else ""


def _unknown_key(record: type[BaseModel], location: Location) -> str:
    for part in location[:-1]:
        if isinstance(part, str) and part in record.model_fields:
            record = _record_in(record.model_fields[part].annotation) or record
    known = list(record.model_fields)
    hint = did_you_mean(str(location[-1]), known) or f" (known here: {', '.join(known)})"
    return f"is not a known key{hint}"


def _record_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_record_in, get_args(annotation))), None)
