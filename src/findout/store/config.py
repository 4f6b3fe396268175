"""`.planning/config.json`. Keys that findout does not know are left alone."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, StrictBool, ValidationError, field_validator

from findout.store import overrides
from findout.store.checkpoint_config import Interactive
from findout.store.drift_config import Drift
from findout.store.errors import FindoutError
from findout.store.harness_config import Harness
from findout.store.records import Record, describe
from findout.store.scheduler_config import Accounts, Overstory, Scheduling
from findout.store.search_config import Search
from findout.store.text import parse_json, read_text
from findout.store.verification_config import Verification
from findout.store.workflow_config import WorkflowKeys

SandboxChoice = Literal["auto", "bubblewrap", "subprocess", "docker"]

_MB_PER_UNIT = {"m": 1, "g": 1024}


class Gates(Record):
    execute: StrictBool | None = Field(
        default=None, description="Ask a person before an experiment's code runs. On unless false."
    )
    experiment_execution: StrictBool | None = Field(
        default=None, description="GRD's name for execute. Where they disagree, the gate stays on."
    )
    kg_write: StrictBool = Field(
        default=True, description="Ask a person before a thread writes to shared memory."
    )
    interactive: Interactive = Field(
        default_factory=Interactive, description="Checkpoints at which a thread is steered."
    )
    plan_clarification: StrictBool = Field(
        default=True, description="Ask about ambiguous choices before a phase is planned."
    )
    auto_promote_falsified: StrictBool = Field(
        default=False,
        description="Make a phase's falsified reflection a dead end.",
    )

    @property
    def before_running(self) -> bool:
        """GRD spells this gate two ways. Where they disagree, it stays on."""
        given = [on for on in (self.execute, self.experiment_execution) if on is not None]
        return any(given) or not given


class Config(WorkflowKeys):
    research_gates: Gates = Field(default_factory=Gates, description="What a person must approve.")
    research_backend: str | None = Field(
        default=None,
        description="Who answers, written as for --backend. Default: the scheduler's list, else "
        "the first agent's CLI that is installed.",
    )
    research_backend_timeout_seconds: float = Field(
        default=600, gt=0, le=86_400, description="How long a back end may take over one answer."
    )
    research_task_timeout_seconds: float = Field(
        default=3600, gt=0, le=86_400, description="How long an agent may take over one edit."
    )
    research_spawn_retries: int = Field(
        default=2, ge=0, le=5, description="How often an invalid answer is sent back for repair."
    )
    research_persist_knowledge: StrictBool = Field(
        default=True, description="Add finished threads to KNOWHOW, DEAD-ENDS and the library."
    )
    research_max_candidates: int = Field(
        default=3, ge=0, le=20, description="Most threads that one synthesis seeds."
    )
    research_plateau_window: int = Field(
        default=3, ge=1, le=100, description="Verdicts in a row without support that are a plateau."
    )
    research_max_resurveys: int = Field(
        default=2, ge=0, le=20, description="Most re-surveys in a thread, one for each plateau."
    )
    research_resurvey_fetch: StrictBool = Field(
        default=False, description="At a re-survey, search the web and add up to 3 sources."
    )
    research_max_debug_depth: int = Field(
        default=0,
        ge=0,
        le=5,
        description="How often a model may mend a script that gave no number.",
    )
    research_replicate: StrictBool = Field(
        default=True, description="Have a model's deterministic analysis written twice, to agree."
    )
    research_eval_report: StrictBool = Field(
        default=False, description="Write an EVAL.md for each iteration."
    )
    research_portfolio_concurrency: int = Field(
        default=2, ge=1, le=64, description="Most threads that a portfolio advances at once."
    )
    research_semantic: Literal["off", "local", "api", "openai"] | None = Field(
        default=None, description="Also search by meaning: with a local model, or an API's."
    )
    research_semantic_model: str | None = Field(
        default=None, description="The embedding model for research_semantic."
    )
    research_python: str | None = Field(
        default=None,
        description="What `python` is in a trial. Default: the project's .venv, else findout's "
        "own.",
    )
    research_sandbox: SandboxChoice = Field(
        default="auto", description="What isolates a trial. A subprocess isolates nothing."
    )
    research_sandbox_memory: int = Field(
        default=4096, ge=32, description='A trial\'s memory, in MB or as a size such as "8g".'
    )
    research_sandbox_image: str = Field(
        default="python:3.12-slim",
        pattern=r"^[A-Za-z0-9][\w./:@-]*$",
        description="The image of the docker sandbox.",
    )
    research_sandbox_cpus: float = Field(
        default=1, ge=0.01, le=4096, description="How many CPUs the docker sandbox may use."
    )
    research_sandbox_network: Literal["none", "bridge"] = Field(
        default="none", description="The network of the docker sandbox."
    )
    research_executor: str | None = Field(
        default=None,
        description="A Dask scheduler's address, such as tcp://host:8786. Trials then run on its "
        "workers.",
    )
    search: Search = Field(default_factory=Search, description="Web search providers.")
    scheduler: Scheduling = Field(
        default_factory=Scheduling, description="How work is shared between back ends."
    )
    superpowers: Accounts = Field(
        default_factory=Accounts, description="Several accounts for one agent's CLI."
    )
    overstory: Overstory = Field(default_factory=Overstory, description="The overstory back end.")
    verification: Verification = Field(
        default_factory=Verification, description="What work must pass before it merges."
    )
    drift: Drift = Field(default_factory=Drift, description="How the drift score is weighed.")
    harness: Harness = Field(default_factory=Harness, description="What the harness may do.")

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
    """`path` is a workspace's config, and beneath it lie that workspace's overrides."""
    root = path.parent.parent
    own = unchecked_config(path)
    config = checked_config(own, str(path))
    if settings := overrides.read_settings(root):
        return checked_config(overrides.beneath(own, settings), str(root / overrides.SETTINGS))
    return config


def unchecked_config(path: Path) -> Any:
    text = read_text(path) if path.exists() else ""
    return parse_json(text, str(path)) if text.strip() else {}


def checked_config(data: object, name: str) -> Config:
    try:
        return Config.model_validate(data)
    except ValidationError as error:
        raise FindoutError(
            "bad_config", f"{name}: {describe(error, Config)}.", "Correct or remove that key."
        ) from None
