"""Reading a GRD thread's files."""

import re
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, ValidationError

from findout.memory import document
from findout.store.errors import FindoutError
from findout.store.records import Record, describe
from findout.store.text import parse_json, read_text

Stored = TypeVar("Stored", bound=Record)
Bullets = dict[str, str]


class State(Record):
    question: str
    status: Literal["active", "paused", "error", "supported", "exhausted", "abandoned"]
    iteration: int = 1
    max_iterations: int = Field(default=5, alias="maxIterations", ge=1)
    gates: dict[str, Any] = {}
    station: str = Field(default="seed", alias="currentStation")
    pending_gate: str | None = Field(default=None, alias="pendingGate")
    created_at: str = Field(default="", alias="createdAt")
    error_reason: str | None = Field(default=None, alias="errorReason")
    seeded_from: dict[str, Any] | None = Field(default=None, alias="seededFrom")


class StoredPlan(Record):
    metric: str = Field(default="", alias="metricKey")
    comparator: str = ">="
    target: float = Field(default=0, allow_inf_nan=False)
    language: str = "shell"

    @property
    def goal(self) -> str:
        return f"{self.metric} {self.comparator} {self.target:.12g}"


class StoredResult(Record):
    metrics: dict[str, Any] = {}
    exit_code: int | None = Field(default=0, alias="exitCode")


def is_grds(folder: Path) -> bool:
    """findout's own thread.json names its journal, so one that lost it is not taken for GRD's."""
    state = folder / "thread.json"
    return (
        not (folder / "journal.jsonl").exists()
        and state.is_file()
        and '"journalHead"' not in read_text(state)
    )


def read_record(path: Path, record: type[Stored]) -> Stored:
    try:
        return record.model_validate(parse_json(read_text(path), str(path)))
    except ValidationError as error:
        raise FindoutError(
            "bad_grd_thread",
            f"{path}: {describe(error, record)}.",
            "Correct that key, or restore the file from version control.",
        ) from None


def read_if_there(path: Path, record: type[Stored]) -> Stored | None:
    return read_record(path, record) if path.exists() else None


def read_ledger(path: Path) -> dict[int, Bullets]:
    """Each iteration's bullets, and its `heading`. A later entry supersedes an earlier one."""
    found = {}
    for heading, body in document.sections(path, 3):
        if number := re.search(r"\biter (\d{1,6})\b", heading):
            bullets = {k: v for k, v in document.bullets(body).items() if v not in ("", "none")}
            found[int(number[1])] = bullets | {"heading": heading}
    return found
