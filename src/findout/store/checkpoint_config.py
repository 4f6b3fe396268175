"""`research_gates.interactive`: where a thread may be steered, and by whom."""

from typing import Literal

from pydantic import Field, StrictBool, model_validator

from findout.store.records import Record


class Interactive(Record):
    enabled: StrictBool = Field(
        default=False, description="Stop at the checkpoints that are on. Also --interactive."
    )
    seed: StrictBool = Field(default=True, description="A checkpoint to clarify the question.")
    hypothesize: StrictBool = Field(default=True, description="A checkpoint to pick a hypothesis.")
    design: StrictBool = Field(
        default=True, description="A checkpoint to review the experiment and edit the contract."
    )
    decide: StrictBool = Field(default=True, description="A checkpoint to go on, pivot or stop.")
    every_iteration: StrictBool = Field(
        default=False, description="Stop at hypothesize and design in every iteration, not only 1."
    )
    hypothesis_candidates: int = Field(
        default=3, ge=1, le=5, description="How many hypotheses are offered to pick from."
    )
    max_rounds: int = Field(
        default=2, ge=1, le=10, description="How often one design may be sent back for revision."
    )
    max_questions: int = Field(
        default=4, ge=1, le=4, description="Most questions at the seed checkpoint."
    )
    fallback: Literal["recommended", "panel"] = Field(
        default="recommended", description="Who answers a checkpoint when a run is unattended."
    )
    panel: list[str] = Field(
        default=[],
        max_length=8,
        description="The panel's back ends. Default: the installed agents' CLIs, less the "
        "thread's own.",
    )

    @model_validator(mode="before")
    @classmethod
    def _as_a_switch(cls, given: object) -> object:
        return {"enabled": given} if isinstance(given, bool) else given
