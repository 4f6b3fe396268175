"""`eval`: a phase's results beside its baseline and its targets."""

from findout.lab.verdict import figure
from findout.project.checks import outcome as found
from findout.project.checks.checker import approve
from findout.project.checks.entries import command_check, why_it_is_no_check
from findout.project.checks.gather import standing
from findout.project.checks.model import Check, Checks
from findout.project.files import pages
from findout.project.files.reports import read_eval
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import tables
from findout.project.verification.work import PhaseWork
from findout.store.clock import today
from findout.store.records import Record
from findout.store.verification_config import CommandCheck

_BENCHMARKS = "BENCHMARKS.md"
_COLUMNS = ("Check", "Tier", "Baseline", "Now", "Target", "Result")


class Row(Record):
    check: str
    tier: str
    baseline: str
    now: str
    target: str
    result: str
    measured: bool

    @property
    def cells(self) -> tuple[str, ...]:
        return (self.check, self.tier, self.baseline, self.now, self.target, self.result)

    def in_words(self) -> str:
        judged = f"; wanted {self.target}: {self.result}" if self.measured else ""
        return f"{self.check}: {self.baseline} before, {self.now} now{judged}"


class Evaluated(Outcome):
    phase: str
    results: list[Row]
    gaps: list[str]
    not_judged: list[str]
    commit: str
    baseline: str | None
    path: str

    def lines(self) -> list[str]:
        against = f"against {self.baseline[:12]}" if self.baseline else "with no baseline"
        return [
            f"Phase {self.phase}: {'targets met' if self.ok else 'targets missed'} "
            f"on {self.commit[:12]}, {against}.",
            *(f"  {row.in_words()}" for row in self.results),
            *(f"  Miss: {gap}" for gap in self.gaps),
            *(f"  Not judged: {each}" for each in self.not_judged),
            f"Report: {self.path}",
        ]


def evaluate(run: Run, work: PhaseWork) -> Evaluated:
    project, base, tip = work.project, work.base, work.project.tip
    written, not_judged = _of_the_eval_file(work)
    own = [c for checks in work.checks.values() for c in checks.now if not c.standing]
    checks = Checks(subject=f"phase {work.number}", all=tuple(dict.fromkeys([*own, *written])))
    checks = checks.keeping(standing(run.store))
    checker = approve(run, [checks], [f"To evaluate phase {work.number}."])
    after = checker.check_since(checks, tip, base)
    earlier = checks.model_copy(update={"subject": f"baseline, before phase {work.number}"})
    before = checker.check(earlier, base).results if base else ()
    rows = [
        _row(each, {old.check: old for old in before}.get(each.check)) for each in after.results
    ]
    gaps = [each.in_words() for each in after.results if each.blocks]
    if base is None:
        gaps += [f"{check.title}: there is no baseline" for check in own if check.compares]
    gaps += [] if rows else ["The phase has no check that can be run."]
    path = work.folder.document("EVAL")
    about = f"Commit {tip[:12]}, against {base[:12] if base else 'no baseline'}, in run {run.id}."
    sections = {
        "Results": f"{about}\n\n{pages.table(_COLUMNS, (row.cells for row in rows))}",
        "Misses": tables.listed(gaps),
        "Not Judged": tables.listed(not_judged),
    }
    title = f"Phase {work.number}: Evaluation"
    tables.publish(run, ("eval", work.number), path, {}, title, sections)
    with run.store.lock("project"):
        _add_benchmarks(work, rows)
    project.record(run, "eval", work.number, work.digest, ok=not gaps)
    reports = [path, run.store.planning / _BENCHMARKS]
    project.trunk.commit_documents(run, reports, f"Record the evaluation of phase {work.number}")
    return Evaluated(
        ok=not gaps,
        next=run.store.command("iterate" if gaps else "verify-phase", work.number),
        phase=work.number,
        results=rows,
        gaps=gaps,
        not_judged=not_judged,
        commit=tip,
        baseline=base,
        path=run.store.portable(path),
    )


def _of_the_eval_file(work: PhaseWork) -> tuple[list[Check], list[str]]:
    """The commands in an EVAL.md that a person or GRD wrote, and what code cannot judge there."""
    checks, not_judged = [], []
    for each in read_eval(work.folder.document("EVAL")) if work.folder.has("EVAL") else ():
        if each.tier == "deferred":
            continue
        entry = CommandCheck.model_construct(run=each.command, name=f"{each.id} {each.title}")
        if why := why_it_is_no_check(entry) if each.command else "it has no command":
            not_judged.append(f"{each.id}: {why}")
            continue
        checks.append(command_check(entry, "proxy" if each.tier == "proxy" else "sanity"))
        if wanted := pages.labelled(each.text, "Target|Expected"):
            not_judged.append(f'{each.id}: only its exit status counts, since "{wanted}" is prose')
    return checks, not_judged


def _row(result: found.Result, before: found.Result | None) -> Row:
    check = result.check
    baseline, now, target = before.status if before else "none", result.status, "passes"
    cells = [baseline, now, target]
    if check.contract:
        old = result.typical.get("baseline", before.typical.get("candidate") if before else None)
        values = (old, result.typical.get("candidate"))
        cells = ["none" if value is None else figure(value) for value in values]
        cells.append(check.contract.in_words("compare" if check.compares else "measure"))
    verdict = f", {result.verdict.measured}" if result.verdict else ""
    return Row(
        check=check.title,
        tier=check.tier,
        baseline=cells[0],
        now=cells[1],
        target=cells[2],
        result=f"{result.status}{verdict}",
        measured=bool(result.typical),
    )


def _add_benchmarks(work: PhaseWork, rows: list[Row]) -> None:
    def added(text: str) -> str:
        for row in rows:
            about = {"Date": today(), "Phase": work.number, "Commit": work.project.tip[:12]}
            values = about | dict(zip(_COLUMNS, row.cells, strict=True))
            del values["Tier"]
            if row.measured:
                text = pages.with_row(
                    text or "# Benchmarks\n", "Measures", values, title="Measures"
                )
        return text

    pages.edit(work.project.store.planning / _BENCHMARKS, added)
