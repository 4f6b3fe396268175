"""The checks of one piece of work."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, model_validator

from findout.lab.contract import Contract, Design
from findout.lab.judge import require_decidable
from findout.store.records import Record, Words
from findout.store.text import shorten, visible
from findout.store.verification_config import Tier

Kind = Literal["command", "artifact", "link", "guard", "contract", "person"]


class Prediction(Contract):
    """A measured outcome: of the new commit against the old if `effect` is given."""

    run: Words = Field(description="A shell line, run as a trial.")
    name: Words | None = None

    @property
    def design(self) -> Design:
        return "compare" if "effect" in self.model_fields_set else "measure"

    @property
    def contract(self) -> Contract:
        return Contract.model_validate(self.model_dump(exclude={"run", "name"}))

    @model_validator(mode="after")
    def _is_decidable(self) -> Self:
        require_decidable(self, self.design, 1)
        return self


class Expected(Record):
    """What a file must hold. Its path is from the workspace's folder."""

    path: str
    min_lines: int = 0
    contains: str = ""
    exports: tuple[str, ...] = ()
    pattern: str = ""
    target: str = ""


class Check(Record):
    """A `standing` check is the person's, for all work. The others are the plan's own."""

    kind: Kind
    name: str
    tier: Tier = "sanity"
    standing: bool = False
    run: str = ""
    timeout_seconds: float | None = None
    expected: Expected | None = None
    contract: Contract | None = None
    compares: bool = False

    @property
    def title(self) -> str:
        return shorten(visible(self.name.replace("\n", "; ")), 160)

    def in_words(self) -> str:
        what = self.run or self.name
        if self.contract:
            goal = self.contract.in_words("compare" if self.compares else "measure")
            what = f"{goal}, by: {self.run}"
        return f"{'standing ' * self.standing}{self.kind} ({self.tier}): {what}"


class Checks(Record):
    """`subject` names the work, such as a plan's id. `ignored` says what counted as no check.

    Work that is `refining` need only keep the checks passing.
    """

    subject: str
    all: tuple[Check, ...] = ()
    files_modified: tuple[str, ...] = ()
    may_change: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    refining: bool = False

    @property
    def now(self) -> list[Check]:
        return [check for check in self.all if check.tier != "deferred"]

    @property
    def deferred(self) -> list[Check]:
        return [check for check in self.all if check.tier == "deferred"]

    def only(self, wanted: Callable[[Check], object]) -> "Checks":
        return self.model_copy(update={"all": tuple(filter(wanted, self.all))})

    def keeping(self, *others: "Checks") -> "Checks":
        """With the checks of finished work as standing ones, so that this does not undo it."""
        kept = {_identity(check): check for check in self.all}
        for check in (check for other in others for check in other.now):
            if not check.compares or check.kind == "guard":  # a gain is made only once
                kept.setdefault(_identity(check), check.model_copy(update={"standing": True}))
        return self.model_copy(update={"all": tuple(kept.values())})

    def in_words(self) -> list[str]:
        """For the agent that does the work."""
        allowed = f", but for {', '.join(self.may_change)}" if self.may_change else ""
        return [
            *(check.in_words() for check in self.now),
            "Add tests freely, as new functions or files. Leave existing tests, their data, the "
            f"test runner's config and the scripts that measure as they are{allowed}.",
            "Change nothing under .planning/ or .research/.",
        ]


def _identity(check: Check) -> str:
    return check.model_dump_json(exclude={"standing"})
