"""How a round, or its undoing, ended."""

from typing import Literal

from findout.project.harness.evaluation import Evaluation
from findout.project.harness.lessons import Lesson
from findout.project.harness.rounds import Round
from findout.project.runs.steps import Outcome
from findout.store.text import count


class Ended(Outcome):
    """`lessons` are those that its patch cites, or with no patch all that were gathered."""

    status: Literal["done"] = "done"  # for one that needed no run: a run gives its own
    round: Round
    lessons: list[Lesson] = []
    notes: list[str] = []

    def lines(self) -> list[str]:
        round, report = self.round, self.round.eval_report
        lines = [f"Round {round.round_id}: {round.status}. {round.detail}"]
        if round.files:
            lines += [f"Patch: {round.summary}", *(f"  {path}" for path in round.files)]
        if self.lessons:
            lines.append("Lessons:")
        for each in self.lessons:
            lines.append(f"  {each.id}  {each.text}")
            lines.append(f"    in {count(each.runs, 'run')}, last at {each.evidence[0]}")
        if report and self.lessons:
            checks = Evaluation.model_validate(report).checks
            lines += ["Evaluated:", *(f"  {each.in_words}" for each in checks)]
        return lines + self.notes
