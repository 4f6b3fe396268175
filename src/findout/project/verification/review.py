"""`review`: a model reads a phase's diff. It can call for more work, and passes nothing."""

from functools import partial
from typing import Literal

from pydantic import Field

from findout.agents.prompting import Prompts
from findout.project.files import pages
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import tables
from findout.project.verification.diff import PIECE_CHARACTERS, Diff
from findout.project.verification.work import PhaseWork
from findout.store import digests
from findout.store.clock import now
from findout.store.errors import FindoutError
from findout.store.records import Record, Words
from findout.store.text import count, one_line, shorten

PROMPTS = Prompts("findout.project.verification")
_MOST_PIECES = 10
_STAGES = {"plan": "Against the Plan", "quality": "Quality"}

Severity = Literal["blocker", "warning", "info"]


class Remark(Record):
    severity: Severity
    path: Words = Field(description="The file, as the diff names it.")
    quote: Words = Field(description="A changed line, copied exactly.")
    message: Words = Field(description="What is wrong there, and why it matters.")


class Remarks(Record):
    findings: list[Remark] = Field(max_length=30)


class Located(Remark):
    stage: str
    line: int

    def in_words(self) -> str:
        return f"{self.severity} at {self.path}:{self.line}: {one_line(self.message)}"


class Reviewed(Outcome):
    """`ok` is false if the review calls for `iterate`."""

    phase: str
    verdict: Literal["pass", "warnings_only", "blocker_found"]
    blockers: int
    warnings: int
    info: int
    findings: list[Located]
    dropped: list[str]
    path: str

    def lines(self) -> list[str]:
        dropped = f"Dropped {count(len(self.dropped), 'finding')} that the diff does not hold."
        return [
            f"Phase {self.phase}: {self.verdict}. This is a model's opinion, and checks nothing.",
            *(f"  {each.in_words()}" for each in self.findings),
            *([dropped] if self.dropped else []),
            f"Report: {self.path}",
        ]


def reviewable(work: PhaseWork, since: str | None) -> Diff:
    diff = Diff.of(work, since)
    if len(diff.pieces()) > _MOST_PIECES:
        raise FindoutError(
            "too_large",
            f"The diff of phase {work.number} is over {_MOST_PIECES * PIECE_CHARACTERS:,} "
            "characters, which is too much to review.",
            "Review its later part with --since COMMIT, or set code_review.enabled to false.",
        )
    return diff


def review(run: Run, work: PhaseWork, since: str | None) -> Reviewed:
    diff = reviewable(work, since)
    findings: dict[tuple[str, int, str], Located] = {}
    dropped = []
    for stage in _STAGES:
        for piece in diff.pieces():
            prompt = partial(
                PROMPTS.render, "code_review", stage=stage, plans=work.plans, diff=piece
            )
            number = f"{stage}-{digests.of_value([work.digest, piece])[:10]}"
            for remark in run.ask("code_review", number, Remarks, prompt).findings:
                if place := diff.locate(remark.path, remark.quote):
                    where = {"stage": stage, "path": place[0], "line": place[1]}
                    located = Located.model_validate(remark.to_json() | where)
                    findings.setdefault((*place, remark.message), located)
                else:
                    dropped.append(shorten(one_line(f"{remark.path}: {remark.message}"), 300))
    kept = list(findings.values())
    blockers, warnings, info = (
        sum(each.severity == severity for each in kept)
        for severity in ("blocker", "warning", "info")
    )
    is_strict = run.config.code_review.severity_gate == "warning"
    ok = not (blockers or (is_strict and warnings))
    path = work.folder.document("REVIEW")
    reviewed = Reviewed(
        ok=ok,
        next=run.store.command("eval" if ok else "iterate", work.number),
        phase=work.number,
        verdict="blocker_found" if blockers else "warnings_only" if warnings else "pass",
        blockers=blockers,
        warnings=warnings,
        info=info,
        findings=kept,
        dropped=dropped,
        path=run.store.portable(path),
    )
    _write(run, work, diff, reviewed)
    work.project.record(run, "review", work.number, work.digest, ok=ok, status=reviewed.verdict)
    work.project.trunk.commit_documents(run, [path], f"Record the review of phase {work.number}")
    return reviewed


def _write(run: Run, work: PhaseWork, diff: Diff, reviewed: Reviewed) -> None:
    fields = {
        "phase": work.folder.path.name,
        "plans_reviewed": [plan.id for plan in work.plans],
        "timestamp": run.once("reviewed_at", diff.commit, lambda: {"at": now()})["at"],
        **reviewed.model_dump(include={"blockers", "warnings", "info", "verdict"}),
    }
    sections: dict[str, str | None] = {
        "Scope": f"A model's opinion of {diff.base[:12]}..{diff.commit[:12]}. findout found each "
        "quoted line in the diff, and did not check what is said of it."
    }
    for stage, heading in _STAGES.items():
        rows = [
            (each.severity, f"{each.path}:{each.line}", shorten(each.quote, 200), each.message)
            for each in reviewed.findings
            if each.stage == stage
        ]
        columns = ("Severity", "Where", "Line", "Finding")
        sections[heading] = pages.table(columns, rows) if rows else "No findings."
    sections["Dropped, as Not in the Diff"] = tables.listed(reviewed.dropped)
    path, title = run.store.root / reviewed.path, f"Phase {work.number}: Review"
    tables.publish(run, ("review", work.number), path, fields, title, sections)
