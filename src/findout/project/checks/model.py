"""The checks of one piece of work."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, model_validator

from findout.lab.contract import Contract, Design
from findout.lab.judge import require_decidable
from findout.store.records import Record, Words
from findout.store.text import shorten, visible
from findout.store.verification_config import Guard, Tier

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
    """A `standing` check is the person's, for all work. The others are the plan's own.

    `origin` is the finished plan that it was kept from. An `implied` guard is one that nobody
    wrote: it follows from a target or a contract.
    """

    kind: Kind
    name: str
    tier: Tier = "sanity"
    standing: bool = False
    run: str = ""
    timeout_seconds: float | None = None
    expected: Expected | None = None
    contract: Contract | None = None
    compares: bool = False
    origin: str = ""
    implied: bool = False

    @property
    def title(self) -> str:
        return shorten(visible(self.name.replace("\n", "; ")), 160)

    def as_guard(self) -> "Check":
        """That what this contract measures gets no worse, at the usual tolerance."""
        assert self.contract
        higher, usual = self.contract.wants_high, Guard(run=self.run)
        terms = {"metric", "pattern", "deterministic", "timeout_seconds"}
        contract = Contract(
            **self.contract.model_dump(include=terms),
            comparator=">=" if higher else "<=",
            target=1 - usual.tolerance if higher else 1 + usual.tolerance,
            effect="ratio",
        )
        name = f"{contract.metric} of {self.run}"
        guard = Check(kind="guard", name=name, tier="proxy", run=self.run, contract=contract)
        return guard.model_copy(update={"compares": True, "implied": True, "origin": self.origin})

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
        for other in others:
            for check in other.now:
                # A gain is made only once, and from then on it is guarded.
                held = check.as_guard() if check.compares and check.kind != "guard" else check
                origin = held.origin if check.standing else other.subject
                marked = held.model_copy(update={"standing": True, "origin": origin})
                kept.setdefault(_identity(held), marked)
        written = {_measure(c) for c in kept.values() if c.compares and _overrides(c)}
        left = (c for c in kept.values() if not (c.implied and _measure(c) in written))
        return self.model_copy(update={"all": tuple(left)})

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
    return check.model_dump_json(exclude={"standing", "origin"})


def _measure(check: Check) -> tuple[str, str | None]:
    return check.run, check.contract.metric if check.contract else None


def _overrides(check: Check) -> bool:
    """The config's own guard says how much is allowed, and a predicted gain asks for more."""
    if check.kind == "guard":
        return check.standing and not (check.implied or check.origin)
    return check.contract is not None and not check.contract.holds(check.contract.no_change)
