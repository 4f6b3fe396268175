"""What work must pass before it merges. A plan declares its own checks in the same shapes."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from findout.store.records import Authored, Words

Tier = Literal["sanity", "proxy", "deferred"]
Seconds = Annotated[float, Field(gt=0, le=7 * 86_400)]


def _listed(value: object) -> object:
    """One entry may stand without its list."""
    return () if value is None else [value] if isinstance(value, str | dict) else value


Names = Annotated[tuple[Words, ...], BeforeValidator(_listed)]


class CommandCheck(Authored):
    run: Words | None = Field(default=None, description="A shell line that exits 0 to pass.")
    person: Words | None = Field(default=None, description="What only a person can check.")
    name: Words | None = None
    tier: Tier | None = None
    timeout_seconds: Seconds | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_line(cls, value: object) -> object:
        if isinstance(value, bool):  # YAML's reading of the command `true`
            value = str(value).lower()
        return {"run": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.run is None) == (self.person is None):
            raise ValueError("needs one of run and person")
        if self.run and "\0" in self.run:
            raise ValueError("holds a NUL character")
        return self


class Guard(Authored):
    """A measure on which the new commit may be no worse than the old."""

    run: Words = Field(description="A shell line, run as a trial on both commits.")
    metric: Words = "cpu_seconds"
    better: Literal["lower", "higher"] | None = Field(
        default=None, description="Needed for a metric that the command prints."
    )
    tolerance: float = Field(default=0.1, ge=0, description="How much worse it may get.")
    effect: Literal["ratio", "difference"] = Field(
        default="ratio", description="Whether the tolerance is a share, or in the metric's unit."
    )
    same: Names = ()
    name: Words | None = None
    pattern: str | None = None
    deterministic: StrictBool = False
    max_trials: int = 40
    timeout_seconds: Seconds | None = None


CommandChecks = Annotated[tuple[CommandCheck, ...], BeforeValidator(_listed)]
Guards = Annotated[tuple[Guard, ...], BeforeValidator(_listed)]


class CheckGrants(Authored):
    gpu: StrictBool = Field(default=False, description="Let checks use the GPU.")
    network: StrictBool = Field(default=False, description="Let checks use the network.")
    env: Names = Field(default=(), description="Names of variables that checks are given.")
    read: Names = Field(default=(), description="Paths that checks may read, such as data.")
    write: Names = Field(default=(), description="Paths that checks may write.")


class Verification(Authored):
    """Unlike elsewhere in the config, a misspelt key is an error: it would drop a check."""

    commands: CommandChecks = Field(
        default=(), description="Shell lines that all work must pass, such as the test suite."
    )
    measures: Guards = Field(default=(), description="Measures that no work may make worse.")
    setup: Words | None = Field(
        default=None,
        description="A shell line that prepares an export for checks, such as a build.",
    )
    timeout_seconds: Seconds = Field(default=600, description="How long one check may take.")
    grants: CheckGrants = Field(
        default_factory=CheckGrants, description="What checks may reach outside the sandbox."
    )
    refine_rounds: int = Field(default=3, ge=1, le=20, description="Most rounds of `refine`.")
