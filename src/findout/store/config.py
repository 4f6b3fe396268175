"""`.planning/config.json`. Keys that findout does not know are left alone."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field, StrictBool, ValidationError, field_validator

from findout.store.errors import FindoutError
from findout.store.records import Record, describe
from findout.store.search_config import Search
from findout.store.text import parse_json, read_text

SandboxChoice = Literal["auto", "bubblewrap", "subprocess", "docker"]

_MB_PER_UNIT = {"m": 1, "g": 1024}


class Gates(Record):
    execute: StrictBool | None = None
    experiment_execution: StrictBool | None = None
    kg_write: StrictBool = True

    @property
    def before_running(self) -> bool:
        """GRD spells this gate two ways. Where they disagree, it stays on."""
        given = [on for on in (self.execute, self.experiment_execution) if on is not None]
        return any(given) or not given


class Config(Record):
    research_gates: Gates = Field(default_factory=Gates)
    research_backend: str | None = None
    research_backend_timeout_seconds: float = Field(default=600, gt=0, le=86_400)
    research_spawn_retries: int = Field(default=2, ge=0, le=5)
    research_persist_knowledge: StrictBool = True
    research_max_candidates: int = Field(default=3, ge=0, le=20)
    research_semantic: Literal["off", "local", "api", "openai"] | None = None
    research_semantic_model: str | None = None
    research_python: str | None = None
    research_sandbox: SandboxChoice = "auto"
    research_sandbox_memory: int = Field(default=4096, ge=32)
    search: Search = Field(default_factory=Search)

    @field_validator("research_sandbox_memory", mode="before")
    @classmethod
    def _megabytes(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mg])i?b?", value.strip().lower())
        if not match:
            raise ValueError(f'should be a size such as "512m" or "8g", not {value!r}')
        return round(float(match[1]) * _MB_PER_UNIT[match[2]])


def load_config(path: Path) -> Config:
    text = read_text(path) if path.exists() else ""
    try:
        return Config.model_validate(parse_json(text, str(path)) if text.strip() else {})
    except ValidationError as error:
        raise FindoutError(
            "bad_config", f"{path}: {describe(error, Config)}.", "Correct or remove that key."
        ) from None
