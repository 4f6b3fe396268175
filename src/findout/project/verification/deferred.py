"""Deferred checks. Once a journal knows of one, no edit to a file makes it go away."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from findout.project.checks.entries import command_check, why_it_is_no_check
from findout.project.checks.model import Check
from findout.project.checks.targets import read_targets
from findout.project.files import pages
from findout.project.files.deferred import deferred_checks
from findout.project.files.layout import NUMBER, phase_number
from findout.project.runs.run import Run
from findout.project.verification.work import Project
from findout.store import digests
from findout.store.text import one_line, shorten
from findout.store.verification_config import CommandCheck

_HEADING, _TITLE = "Deferred Validations?", "Deferred Validations"
_OUR_ROW = re.compile(r"(?m)^\| (\S+) \|.*\| findout (?:integrate|verify-work) \|.*\n?")


@dataclass(frozen=True)
class Tracked:
    """`run` is empty if only a person can make it. `closed` says how it was, if it was."""

    id: str
    phase: str
    description: str
    run: str
    digest: str
    timeout_seconds: float | None = None
    closed: str = ""

    @property
    def check(self) -> Check | None:
        entry = CommandCheck.model_construct(
            run=self.run, name=self.id, timeout_seconds=self.timeout_seconds
        )
        return command_check(entry, "proxy") if self.run and not why_it_is_no_check(entry) else None

    @property
    def closer(self) -> str:
        return "findout integrate" if self.check else "findout verify-work"

    def in_words(self) -> str:
        state = self.closed or ("open" if self.check else "open, for a person")
        return f"{self.id} ({state}): {shorten(one_line(self.description), 160)}"


def tracked(project: Project) -> list[Tracked]:
    layout, ledger = project.layout, project.ledger
    ours = {*_OUR_ROW.findall(pages.read_if_there(layout.state))}
    plans = (checks for phase in project.phases for checks in phase.checks.values())
    seconds = {check.run: check.timeout_seconds for checks in plans for check in checks.deferred}
    found = [
        Tracked(each.id, each.phase, each.description, each.run, each.digest, seconds.get(each.run))
        for each in deferred_checks(layout, ledger)
        if not (each.path == layout.state and each.id in ours)
    ]
    for check in read_targets(layout).deferred:
        digest = digests.of_value(check.name)
        found.append(Tracked(f"TARGET-{digest[:6]}", "", check.name, "", digest))
    for lost in _remembered(project):
        is_known = any((each.phase, each.digest) == (lost.phase, lost.digest) for each in found)
        if not is_known and not _was_ever_closed(project, lost):
            found.append(replace(lost, id=f"DEFER-{lost.phase:0>2}-{int(lost.digest[:4], 16)}"))
    return [replace(each, closed=_how_closed(project, each)) for each in found]


def remember(run: Run, project: Project, checks: Sequence[Tracked]) -> None:
    for each in checks:
        if not project.ledger.latest("deferred", each.id, each.digest):
            run.journal.step("deferred", [each.id, each.digest], partial(asdict, each))
            project.record(run, "deferred", each.id, each.digest, ok=False, status="open")


def list_in_state(project: Project) -> None:
    """STATE's table shows what is open. Rows that a person wrote stay."""
    state = project.layout.state

    def listed(text: str) -> str:
        text = _OUR_ROW.sub("", text)
        for each in still_open:
            if not re.search(rf"{re.escape(each.id)}(?![\w-])", pages.under(text, _HEADING)):
                row = {"ID": each.id, "Check": each.description, "Closed by": each.closer}
                text = pages.with_row(text or "# Project State\n", _HEADING, row, title=_TITLE)
        return text

    with project.store.lock("project"):
        theirs = pages.under(_OUR_ROW.sub("", pages.read_if_there(state)), _HEADING)
        still_open = [
            each
            for each in tracked(project.afresh())
            if not each.closed and each.id.startswith("DEFER") and each.description not in theirs
        ]
        if still_open or state.exists():
            pages.edit(state, listed)


def _how_closed(project: Project, check: Tracked) -> str:
    found = project.ledger.latest("deferred", check.id, check.digest)
    return found.status if found and found.ok else ""


def _was_ever_closed(project: Project, check: Tracked) -> bool:
    entries = (each for each in project.ledger.entries if each.kind == "deferred" and each.ok)
    return any(each.digest == check.digest for each in entries)


def _remembered(project: Project) -> Iterator[Tracked]:
    for entry in project.ledger.entries:
        if entry.kind == "deferred" and entry.status == "open":
            data = project.journal(entry.run).find("deferred", [entry.subject, entry.digest])
            if data and not entry.subject.startswith("TARGET"):
                yield Tracked(**data)
        elif entry.kind == "plan" and entry.ok:
            phase = re.match(NUMBER, entry.subject)
            for check in (each for found in project.outcomes(entry) for each in found.deferred):
                number = phase_number(phase[0]) if phase else ""
                digest = digests.of_value(check.run or check.name)
                yield Tracked("", number, check.name, check.run, digest, check.timeout_seconds)
