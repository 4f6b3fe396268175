"""The `scheduler`, `superpowers` and `overstory` blocks of the config, under GRD's names."""

from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, StrictBool

from findout.store.budgets import Budget, parse_budget
from findout.store.errors import FindoutError
from findout.store.records import Record

Seconds = Annotated[float, Field(gt=0, le=86_400)]


def _readable(text: str) -> str:
    try:
        parse_budget(text)
    except FindoutError:
        raise ValueError('should be limits such as "24h,50usd,50m-tokens", or "none"') from None
    return text


BudgetText = Annotated[str, AfterValidator(_readable)]


class _Block(Record):
    model_config = ConfigDict(allow_inf_nan=False)


class Fallback(_Block):
    backend: str | None = Field(
        default=None, description="Takes the work when no other back end can, even after a wait."
    )
    model: str | None = Field(default=None, description="The fall-back's model.")


class Limits(_Block):
    tpm: int | None = Field(default=None, gt=0, description="Most tokens a minute, per account.")
    rpm: int | None = Field(default=None, gt=0, description="Most calls a minute, per account.")


class Prediction(_Block):
    window_minutes: float = Field(
        default=15,
        gt=0,
        le=1440,
        description="The longest cooldown after a limit that names no reset time.",
    )
    ewma_alpha: float = Field(
        default=0.3, gt=0, le=1, description="The last call's weight in the mean tokens a call."
    )
    safety_margin_tasks: float = Field(
        default=1, ge=0, description="How many mean calls must still fit under tpm."
    )
    min_samples: int = Field(default=3, ge=0, description="Calls seen before that mean is used.")


class Price(_Block):
    input: float = Field(ge=0, description="US dollars for a million input tokens.")
    output: float = Field(ge=0, description="US dollars for a million output tokens.")
    cached_input: float | None = Field(
        default=None, ge=0, description="For a million read from the cache. Default: as input."
    )


class Scheduling(_Block):
    backend_priority: list[str] = Field(
        default=[], description="Back ends to use, best first, each written as for --backend."
    )
    free_fallback: Fallback = Field(default_factory=Fallback, description="The last resort.")
    max_wait_minutes: float | None = Field(
        default=None,
        ge=0,
        le=10_080,
        description="The longest wait for a limit to end. Default: 90, or 1 for an API that is "
        "used alone.",
    )
    default_budget: BudgetText = Field(
        default="24h,50usd,50m-tokens",
        description="The limits of a run with no --budget, written as for that flag; or none.",
    )
    default_edit_budget: BudgetText = Field(
        default="48h,500usd,1000m-tokens",
        description="default_budget for a run in which an agent edits files, such as a change "
        "search or autopilot.",
    )
    models: dict[str, dict[str, str]] = Field(
        default={},
        description='A model for each back end and role: {"claude": {"default": "sonnet", '
        '"design": "opus"}}.',
    )
    prices: dict[str, Price] = Field(
        default={}, description="By BACKEND:MODEL or BACKEND, for those that report no cost."
    )
    backend_limits: dict[str, Limits] = Field(
        default={}, description="By back end: rates to stay under."
    )
    prediction: Prediction = Field(
        default_factory=Prediction, description="How limits are foreseen."
    )
    idle_timeout_seconds: Seconds = Field(
        default=900, description="An agent's CLI that prints nothing for this long is stopped."
    )
    idle_timeout_seconds_by_backend: dict[str, Seconds] = Field(
        default={}, description="idle_timeout_seconds for single back ends."
    )

    def default_for(self, *, edit: bool) -> Budget:
        return parse_budget(self.default_edit_budget if edit else self.default_budget)


class Account(_Block):
    config_dir: str = Field(min_length=1, description="The folder that holds the account's login.")


class Accounts(_Block):
    default_backend: str | None = Field(
        default=None, description="The back end to use when scheduler.backend_priority is empty."
    )
    accounts: dict[str, list[Account]] = Field(
        default={},
        description='Logins for each agent\'s CLI, best first: {"claude": [{"config_dir": '
        '"~/.claude-work"}]}.',
    )
    account_rotation: StrictBool = Field(
        default=True, description="Go on to a back end's other accounts; else use only its first."
    )


class Overstory(_Block):
    runtime: str = Field(
        default="claude", pattern=r"^\w[\w.-]*$", description="The agent that Overstory starts."
    )
    poll_interval_ms: int = Field(
        default=5000, ge=10, le=600_000, description="How often Overstory is asked about its agent."
    )
