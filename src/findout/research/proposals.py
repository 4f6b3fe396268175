"""What a plan or a model proposes, in the form that the journal keeps."""

from typing import Literal

from findout.lab.contract import Contract, Design
from findout.lab.table.spec import TableSpec
from findout.lab.trials import Commands
from findout.lab.verdict import Verdict
from findout.store.records import Record

Mode = Literal["test", "search", "all"]
TakeawayKind = Literal[
    "success_pattern", "failure_root_cause", "constraint", "domain_fact", "tool_pattern"
]


class Frame(Record):
    """Frozen for the thread. A `design` of None is settled by the first experiment."""

    mode: Mode
    contract: Contract
    experiments: int
    design: Design | None = None

    def is_settled_by(self, verdict: Verdict) -> bool:
        if self.mode == "test":
            return verdict.verdict != "inconclusive"
        return self.mode == "search" and verdict.verdict == "supported"


class Hypothesis(Record):
    """`cites` are the ids of the library's passages behind it."""

    statement: str
    rationale: str = ""
    cites: tuple[str, ...] = ()


class Procedure(Record):
    """Either `table` or `commands`. `files` are a model's; a plan's stay in its folder."""

    table: TableSpec | None = None
    commands: Commands | None = None
    files: dict[str, str] = {}

    @property
    def design(self) -> Design:
        return self.commands.design if self.commands else "table"


class Takeaway(Record):
    content: str
    kind: TakeawayKind
    by: Literal["model", "code"]
