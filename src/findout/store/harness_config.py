"""How the harness may change a project's overrides."""

from typing import Literal

from pydantic import Field, StrictBool

from findout.store.records import Record, Words

Target = Literal["markdown", "config", "code"]


class Harness(Record):
    autonomy: Literal["review", "auto"] = Field(
        default="review", description="Leave a patch that passed on its branch, or merge it."
    )
    kill_switch: StrictBool = Field(default=False, description="Skip every round.")
    min_confidence: float = Field(
        default=0.7, ge=0, le=1, description="Below this, even `auto` leaves a patch for review."
    )
    min_interval_hours: float = Field(
        default=24, ge=0, le=100_000, description="The least time between two proposals."
    )
    allowed_targets: tuple[Target, ...] = Field(
        default=("markdown", "config"),
        description="What a patch may touch: advice (markdown) or settings (config). Never code.",
    )
    backend: str | None = Field(
        default=None, description="Who proposes a patch. Default: as for any run."
    )
    min_evidence: int = Field(
        default=3, ge=1, le=200, description="With fewer lessons than this, a round is skipped."
    )
    max_evidence: int = Field(
        default=25, ge=1, le=200, description="Most lessons that the proposer is shown."
    )
    checks: tuple[Words, ...] = Field(
        default=(), description="Commands that a patch must pass, beside the standing checks."
    )
    full_checks: tuple[Words, ...] = Field(
        default=(), description="Slower commands that it must also pass under --full-eval."
    )
