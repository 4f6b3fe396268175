"""What the checks found, and the reflection that follows from it."""

from collections.abc import Sequence
from typing import Literal, Self

from findout.lab.verdict import Verdict
from findout.project.checks.model import Check, Checks
from findout.store.records import Record
from findout.store.text import count

Status = Literal[
    "passed",
    "failed",
    "cannot_run",  # a missing tool, a time-out or a broken setup
    "failed_before",  # a standing check, which the work made no worse
    "regression",
    "inconclusive",
    "not_run",
]
Cause = Literal[
    "no_change",
    "fence",
    "unrelated",
    "check_failed",
    "cannot_run",
    "regression",
    "inconclusive",
    "refuted",
    "not_shown",
]
Reflected = Literal["confirmed", "partial", "falsified", "unknown"]

_CAUSES: dict[Status, Cause] = {
    "failed": "check_failed",
    "cannot_run": "cannot_run",
    "regression": "regression",
    "inconclusive": "inconclusive",
}


class Result(Record):
    """`shows_work`: it passed, and did not on the code as it was before.

    `typical` is a measure's median on the candidate, and on the baseline if there is one.
    """

    check: Check
    status: Status
    why: str = ""
    output: str = ""
    verdict: Verdict | None = None
    typical: dict[str, float] = {}
    shows_work: bool = False

    @property
    def blocks(self) -> bool:
        return self.status in _CAUSES

    def in_words(self) -> str:
        shown = ", and did not before the work" if self.shows_work else ""
        why = f" ({self.why})" if self.why else ""
        return f"{self.check.title}: {self.status.replace('_', ' ')}{shown}{why}"


class Outcome(Record):
    subject: str
    commit: str
    base: str | None = None
    cause: Cause | None = None
    why: str = ""
    results: tuple[Result, ...] = ()
    deferred: tuple[Check, ...] = ()

    @classmethod
    def of(cls, checks: Checks, commit: str, base: str | None, results: Sequence[Result]) -> Self:
        cause, why = None, ""
        if first := next((result for result in results if result.blocks), None):
            is_refuted = first.check.kind == "contract" and first.status == "failed"
            cause, why = "refuted" if is_refuted else _CAUSES[first.status], first.in_words()
        return cls(
            subject=checks.subject,
            commit=commit,
            base=base,
            cause=cause,
            why=why,
            results=tuple(results),
            deferred=tuple(checks.deferred),
        )

    @property
    def shows_work(self) -> bool:
        return any(result.shows_work for result in self.results)

    def refused(self, cause: Cause, why: str) -> "Outcome":
        return self.model_copy(update={"cause": cause, "why": why})

    @property
    def passed(self) -> bool:
        return self.cause is None

    @property
    def feedback(self) -> str:
        failed = [f"{each.in_words()}\n{each.output}" for each in self.results if each.blocks]
        return "\n\n".join(map(str.strip, failed)) or self.why

    @property
    def verdict(self) -> Reflected:
        """Only a check that ran, on work that was really tried, can falsify."""
        if self.passed:
            return "confirmed"
        own = [result for result in self.results if not result.check.standing]
        deciding = [result for result in own if result.check.kind == "contract"] or [
            result for result in own if result.check.kind != "guard"
        ]
        statuses = {result.status for result in deciding}
        if not statuses or statuses - {"passed", "failed"} or self.cause == "not_shown":
            return "unknown"
        if any(result.shows_work for result in deciding if result.check.run):
            return "partial"
        ran_and_failed = any(each.status == "failed" and each.check.run for each in deciding)
        return "falsified" if ran_and_failed else "unknown"

    @property
    def actual(self) -> str:
        for result in self.results:
            if result.check.kind == "contract" and result.verdict and not result.check.standing:
                return result.in_words()
        passed = sum(result.status == "passed" for result in self.results)
        tally = f"{passed} of {count(len(self.results), 'check')} passed"
        return tally if self.passed else f"{tally}: {self.why}" if self.results else self.why

    @property
    def evidence(self) -> list[str]:
        ran = [result.in_words() for result in self.results if result.status != "not_run"]
        return [f"commit {self.commit[:12]}", *(ran or [self.why])]
