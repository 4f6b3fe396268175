"""How the drift score is weighed."""

from pydantic import Field

from findout.store.records import Record


class Drift(Record):
    goal_weight: float = Field(default=0.5, ge=0, le=1, description="The goal part's weight.")
    constraint_weight: float = Field(
        default=0.3, ge=0, le=1, description="The constraint part's weight."
    )
    ontology_weight: float = Field(
        default=0.2, ge=0, le=1, description="The ontology part's weight."
    )
    threshold: float = Field(
        default=0.3, ge=0, le=1, description="A score above this means that work has drifted."
    )
    recent_phases: int = Field(
        default=3, ge=1, le=1000, description="How many of the latest phases are scored."
    )
