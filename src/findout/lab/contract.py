"""What would count as an answer, fixed before the first trial."""

import operator
import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, field_validator, model_validator

from findout.store.records import Authored, KeyProblem, Words

Design = Literal["measure", "compare", "table"]

BUILT_IN_METRICS = ("wall_seconds", "cpu_seconds", "peak_mb")
MOST_TRIALS = 2000
USUAL_ALPHA = 0.05

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SCRIPT_ONLY = ("same", "range", "deterministic", "assume", "pattern")


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


Number = Annotated[float, BeforeValidator(_not_a_flag)]


class Contract(Authored):
    metric: Words = Field(description="The name of the one number that is judged.")
    comparator: Literal["<", "<=", ">", ">="]
    target: Number
    effect: Literal["difference", "ratio"] = Field(
        default="difference", description="Candidate minus baseline, or candidate over baseline."
    )
    same: tuple[Words, ...] = Field(
        default=(), description="Result keys on which baseline and candidate must agree."
    )
    alpha: Number = Field(default=USUAL_ALPHA, ge=1e-9, lt=0.5)
    max_trials: int = Field(default=40, ge=1, le=MOST_TRIALS)
    timeout_seconds: Annotated[Number, Field(gt=0)] | None = None
    range: tuple[Number, Number] | None = Field(
        default=None, description="The metric's bounds. The mean is then judged."
    )
    deterministic: StrictBool = Field(default=False, description="Every run gives the same value.")
    assume: Literal["normal"] | None = None
    pattern: str | None = Field(default=None, description="A regex whose group is the metric.")
    input_control: StrictBool = True
    item_seeds: int = Field(default=3, ge=1, le=100)

    @field_validator("comparator", mode="before")
    @classmethod
    def _as_typed(cls, value: object) -> object:
        if isinstance(value, str):
            return value.strip().replace("\u2264", "<=").replace("\u2265", ">=")
        return value

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and re.compile(pattern).groups != 1:
                raise ValueError("needs exactly one group, in parentheses around the number")
        except re.error as error:
            raise ValueError(f"is not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        rules = [key for key in ("range", "deterministic", "assume") if getattr(self, key)]
        if len(rules) > 1:
            raise KeyProblem(f"cannot be used with {rules[0]}; keep one of them", rules[1])
        if self.range and self.range[0] >= self.range[1]:
            raise KeyProblem("should be [lowest, highest]", "range")
        if self.range and self.effect == "ratio":
            raise KeyProblem('cannot bound a ratio; use effect = "difference"', "range")
        if self.effect == "ratio" and self.target <= 0:
            raise KeyProblem("must be above 0 for a ratio, where 1 means no change", "target")
        if self.metric in self.same:
            raise KeyProblem("cannot hold the metric, which is meant to differ", "same")
        if measured := [key for key in self.same if key in BUILT_IN_METRICS]:
            raise KeyProblem(f"cannot hold {measured[0]}, which varies from run to run", "same")
        for key in ("deterministic", "pattern"):
            if self.built_in and getattr(self, key):
                raise KeyProblem(f"does not suit {self.metric}, which findout measures", key)
        return self

    @property
    def built_in(self) -> bool:
        return self.metric in BUILT_IN_METRICS

    @property
    def wants_high(self) -> bool:
        return self.comparator.startswith(">")

    @property
    def goal(self) -> str:
        return f"{self.comparator} {self.target:.12g}"

    @property
    def no_change(self) -> int:
        return 1 if self.effect == "ratio" else 0

    def passes_no_change(self, design: Design) -> bool:
        """Right for "no worse than", but more often a ratio's target without effect = "ratio"."""
        return design == "compare" and self.target != self.no_change and self.holds(self.no_change)

    def holds(self, value: float) -> bool:
        return bool(_COMPARE[self.comparator](value, self.target))

    def require_suits(self, design: Design) -> None:
        """Refuse a term that `design` would have to ignore."""
        if design == "measure" and self.effect == "ratio":
            raise KeyProblem("a ratio needs a baseline to divide by", "effect")
        if design == "measure" and self.same:
            raise KeyProblem("needs a baseline to agree with", "same")
        if design == "table":
            for key in _SCRIPT_ONLY:
                if getattr(self, key):
                    raise KeyProblem("applies to scripts, and a table design runs none", key)

    def on_values_of(self, design: Design) -> "Contract":
        """The contract over what is judged: a difference spans twice the metric's range."""
        if design != "compare" or not self.range:
            return self
        width = self.range[1] - self.range[0]
        return self.model_copy(update={"range": (-width, width)})

    def in_words(self, design: Design | None) -> str:
        judged = self.metric
        if design == "compare":
            judged += f" (candidate {'/' if self.effect == 'ratio' else '-'} baseline)"
        elif design == "table" and self.effect == "ratio":
            judged += " (ratio)"
        return f"{judged} {self.goal}"
