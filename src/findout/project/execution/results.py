"""What became of each plan, in words and as its SUMMARY."""

from typing import Literal

from findout.project.execution.attempts import Attempt, agents_tasks
from findout.project.files import pages
from findout.project.files.plan import Plan
from findout.project.files.reports import summary_text
from findout.project.runs.steps import Outcome
from findout.store.markdown import fenced, inline
from findout.store.records import Record
from findout.store.text import count, one_line, shorten

Status = Literal["merged", "failed", "blocked", "done", "claimed"]


class PlanResult(Record):
    """`done` and `claimed` are not this run's work. `blocked` needs a plan that did not merge."""

    id: str
    title: str
    status: Status
    cause: str | None = None
    why: str = ""
    commit: str | None = None
    branch: str | None = None
    files: list[str] = []
    tries: int = 0
    output: str = ""

    def lines(self) -> list[str]:
        tries = [f"{self.tries} tries"] * (self.tries > 1)
        about = {
            "merged": [f"as {(self.commit or '')[:7]}", count(len(self.files), "file"), *tries],
            "failed": [str(self.cause), *tries],
            "done": ["already"],
        }.get(self.status)
        said = [one_line(self.why)] * bool(self.why) + self.output.splitlines()[-8:]
        said += [f"Its work is on the branch {self.branch}."] * bool(self.branch)
        brackets = f" ({', '.join(about)})" if about else ""
        heading = f"{self.id} {self.status}{brackets}: {self.title}"
        return [heading, *(f"   {shorten(line, 400)}" for line in said)]


class Executed(Outcome):
    """`branch` is the one that work merges into."""

    phase: str | None = None
    branch: str
    plans: list[PlanResult]

    @property
    def causes(self) -> set[str | None]:
        return {plan.cause for plan in self.plans if plan.status == "failed"}

    def lines(self) -> list[str]:
        lines = [line for plan in self.plans for line in plan.lines()]
        merged = sum(plan.status == "merged" for plan in self.plans)
        tried = sum(plan.status not in ("done", "claimed") for plan in self.plans)
        tally = f"{merged} of {count(tried, 'plan')} merged into {self.branch}."
        return [*lines, tally if tried else "No plan is left to execute."]


def summary_of(plan: Plan, tried: Attempt, files: list[str], date: str, minutes: int) -> str:
    done = [plan.title, *(task.name for task in agents_tasks(plan) if task.name != plan.title)]
    checks = pages.bulleted([result.in_words() for result in tried.outcome.results])
    said = shorten("\n\n".join(filter(None, tried.said)), 4000)
    parts = [
        summary_text(plan, [*filter(None, done)], files, date, f"{minutes}min").rstrip(),
        f"## Checks\n\nfindout ran these on the work, and again once merged.\n\n{checks.rstrip()}",
        f"## Hypothesis\n\nIt expected: {inline(plan.hypothesis)}",
        *([f"## The agent's account\n\nNot checked.\n\n{fenced(said)}"] if said else []),
    ]
    return "\n\n".join(parts) + "\n"
