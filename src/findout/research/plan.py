"""A plan file: a thread whose hypotheses a person has listed, so that it needs no model."""

from typing import Self

from pydantic import Field, StrictBool, model_validator

from findout.lab.commands import Command, uses_data
from findout.lab.contract import Contract, Design
from findout.lab.grants import Grants
from findout.lab.rig import Hooks
from findout.lab.table.spec import TableSpec
from findout.lab.trials import Commands
from findout.research.proposals import Frame, Hypothesis, Mode, Procedure
from findout.store.records import Authored, KeyProblem, Words

MOST_ITERATIONS = 200


class PlannedHypothesis(Authored):
    statement: Words
    rationale: str = ""
    run: Command | None = None
    baseline: Command | None = None
    table: TableSpec | None = None
    patch: Words | None = None

    @model_validator(mode="after")
    def _has_one_design(self) -> Self:
        if self.table and (self.run or self.baseline):
            raise KeyProblem("cannot be used with run or baseline; a table runs no script", "table")
        if self.patch and (self.run or self.baseline or self.table):
            raise KeyProblem("cannot be used with run, baseline or table; `eval` runs", "patch")
        if not (self.table or self.run or self.patch):
            raise KeyProblem("is missing: give a command in `run`, a `table` or a `patch`", "run")
        return self

    @property
    def hypothesis(self) -> Hypothesis:
        return Hypothesis(statement=self.statement, rationale=self.rationale)

    @property
    def procedure(self) -> Procedure:
        if self.run:
            return Procedure(commands=Commands(run=self.run, baseline=self.baseline))
        return Procedure(table=self.table)


class Plan(Hooks):
    question: Words
    mode: Mode | None = None
    data: Words | None = None
    contract: Contract
    sandbox: Grants = Field(default_factory=Grants)
    hypothesis: tuple[PlannedHypothesis, ...]
    edit: tuple[Words, ...] = ()
    eval: Command | None = None
    check: Command | None = None
    holdout: Command | None = None
    screen: StrictBool = False

    @model_validator(mode="after")
    def _has_one_design(self) -> Self:
        if not 1 <= len(self.hypothesis) <= MOST_ITERATIONS:
            raise KeyProblem(f"needs from 1 to {MOST_ITERATIONS} entries", "hypothesis")
        if any(planned.patch for planned in self.hypothesis):
            return self._has_what_patches_need()
        for key in ("edit", "eval", "check", "holdout", "screen"):
            if getattr(self, key):
                raise KeyProblem("belongs to the change design, and no hypothesis has a patch", key)
        for at, planned in enumerate(self.hypothesis):
            if planned.procedure.design != self.design:
                raise KeyProblem(
                    f"is a {planned.procedure.design} design, but the first is a {self.design} "
                    "design, and a thread has only one",
                    "hypothesis",
                    at,
                )
        if self.design == "table" and (hooks := self.commands()):
            raise KeyProblem(
                "cannot be used with a table, which runs no command", next(iter(hooks))
            )
        return self

    def _has_what_patches_need(self) -> Self:
        for key in ("edit", "eval"):
            if not getattr(self, key):
                raise KeyProblem("is missing, and patches need it (above the first [table])", key)
        for at, planned in enumerate(self.hypothesis):
            if not planned.patch:
                raise KeyProblem("has no patch, and a thread has only one design", "hypothesis", at)
        return self

    @property
    def design(self) -> Design:
        """Patches are judged as a comparison."""
        return "compare" if self.eval else self.hypothesis[0].procedure.design

    @property
    def hooks(self) -> Hooks:
        return Hooks(**self.commands())

    @property
    def frame(self) -> Frame:
        mode = self.mode or ("test" if len(self.hypothesis) == 1 else "search")
        return Frame(
            mode=mode, contract=self.contract, experiments=len(self.hypothesis), design=self.design
        )

    @property
    def programs(self) -> list[str]:
        """The hypotheses' commands, each once."""
        commands = (c for planned in self.hypothesis for c in (planned.baseline, planned.run) if c)
        return list(dict.fromkeys(commands))

    @property
    def needs_data(self) -> bool:
        commands = [*self.programs, *self.commands().values()]
        return self.design == "table" or any(map(uses_data, commands))
