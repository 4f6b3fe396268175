"""The plans that a model proposes, and the files that code makes of them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from findout.project.files.layout import PhaseFolder
from findout.project.files.plan import Plan, parse_plan, plan_text
from findout.project.files.tasks import Task
from findout.store.records import Record, Words
from findout.store.verification_config import CommandCheck

MOST_PLANS = 8

_Text = Annotated[str, Field(max_length=20_000)]
_Names = Annotated[list[Words], Field(max_length=100)]


class _Task(Record):
    name: Words
    action: _Text
    files: _Names = []
    done: _Text = ""


class _Contract(Record):
    run: Words
    metric: Words
    comparator: Literal["<", "<=", ">", ">="]
    target: float
    effect: Literal["ratio", "difference"] | None = None
    same: _Names = []
    deterministic: bool = Field(default=False, description="Every run gives the same value.")


class _Measure(Record):
    run: Words
    metric: Words
    better: Literal["lower", "higher"] | None = None


class Draft(Record):
    title: Words
    objective: Words
    hypothesis: Words
    predicted_outcome: Words
    depends_on: _Names = []
    files_modified: Annotated[list[Words], Field(min_length=1, max_length=100)]
    tasks: Annotated[list[_Task], Field(min_length=1, max_length=12)]
    verification_commands: Annotated[list[CommandCheck], Field(max_length=30)]
    contract: _Contract | None = None
    measures: Annotated[list[_Measure], Field(max_length=10)] = []
    may_change: _Names = []

    def as_plan(self, folder: PhaseFolder, name: str, wave: int = 1) -> Plan:
        optional = {"verification_commands", "contract", "measures", "may_change"}
        fields: dict[str, Any] = {
            "phase": folder.path.name,
            "plan": name.rpartition("-")[2],
            "title": self.title,
            "type": "execute",
            "wave": wave,
            "depends_on": self.depends_on,
            "files_modified": self.files_modified,
            "autonomous": True,
            "hypothesis": self.hypothesis,
            "predicted_outcome": self.predicted_outcome,
            "must_haves": {"truths": [self.predicted_outcome]},
            **self.model_dump(mode="json", include=optional, exclude_defaults=True),
        }
        tasks = [Task(t.name, tuple(t.files), t.action, done=t.done) for t in self.tasks]
        return parse_plan(plan_text(fields, self.objective, tasks), folder.plan_path(name), name)


class Drafts(Record):
    plans: Annotated[list[Draft], Field(min_length=1, max_length=MOST_PLANS)]
