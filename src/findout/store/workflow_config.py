"""The keys of the R&D workflow that keep GRD's names."""

from typing import Literal

from pydantic import Field, StrictBool

from findout.store.records import Record


class Steps(Record):
    research: StrictBool = Field(default=True, description="Research a phase before planning it.")


class CodeReview(Record):
    enabled: StrictBool = Field(default=True, description="Have a model review a phase's changes.")
    severity_gate: Literal["blocker", "warning"] = Field(
        default="blocker", description="The least finding of a review that calls for `iterate`."
    )


class WorkflowKeys(Record):
    workflow: Steps = Field(default_factory=Steps, description="A phase's optional steps.")
    code_review: CodeReview = Field(default_factory=CodeReview, description="A phase's review.")
    base_branch: str | None = Field(
        default=None, description="Where verified work merges. Default: the checked-out branch."
    )
    parallelization: StrictBool = Field(
        default=True, description="Execute the plans of one wave at the same time."
    )
    execution_retries: int = Field(
        default=2, ge=0, le=5, description="How often an agent may mend work that failed a check."
    )
    max_phase_iterations: int = Field(
        default=1, ge=0, le=5, description="How often autopilot plans a phase again after a miss."
    )
    commit_docs: StrictBool = Field(
        default=True, description="Commit a phase's planning files with its work."
    )
    refinement_loop: StrictBool = Field(
        default=False, description="After a phase, try rounds of critique and refinement."
    )
    autonomous_mode: StrictBool = Field(
        default=False, description="Nobody attends: questions take their recommended answers."
    )
