"""`verify-work`: a person's word on a deferred check. No tool offers this."""

from typing import Literal

from findout.project.files import pages
from findout.project.files.layout import phase_number
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import deferred
from findout.project.verification.deferred import Tracked
from findout.project.verification.work import Project
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.records import Record, did_you_mean
from findout.store.text import one_line
from findout.store.workspace import Store

Word = Literal["passed", "failed", "waived"]


class Listing(Record):
    deferred: list[Tracked]

    def lines(self) -> list[str]:
        lines = [each.in_words() for each in self.deferred] or ["No check is deferred."]
        waiting = [each for each in self.deferred if not each.closed]
        if any(each.check for each in waiting):
            lines.append("To run those that are commands: findout integrate")
        if theirs := [each.id for each in waiting if not each.check]:
            lines.append(f"Once you have checked: findout verify-work --pass {theirs[0]} --by NAME")
        return lines


class Signed(Outcome):
    check: str
    result: str

    def lines(self) -> list[str]:
        return [f"{self.check}: {self.result}."]


def listing(store: Store, phase: str | None) -> Listing:
    number = None if phase is None else phase_number(phase)
    found = deferred.tracked(Project(store))
    return Listing(deferred=[each for each in found if number in (None, each.phase)])


def signable(store: Store, check: str, word: Word, by: str, note: str) -> Tracked:
    known = {each.id: each for each in deferred.tracked(Project(store))}
    found = next((known[name] for name in known if name.lower() == check.strip().lower()), None)
    if found is None:
        raise FindoutError(
            "no_such_check",
            f"No deferred check is called {check!r}{did_you_mean(check, known)}.",
            "`findout verify-work` lists them.",
        )
    if found.check and word != "waived":
        raise FindoutError(
            "usage",
            f"{found.id} is a command, and only running it can pass or fail it.",
            "Run `findout integrate`, or give it up with --waive and --note.",
        )
    if not by.strip():
        raise FindoutError("usage", "Nobody is named as having checked it.", "Add --by NAME.")
    if word == "waived" and not note.strip():
        raise FindoutError("usage", "A waiver needs a reason.", "Add --note TEXT.")
    return found


def sign(run: Run, check: str, word: Word, by: str, note: str) -> Signed:
    found, project = signable(run.store, check, word, by, note), Project.for_run(run)
    where = "" if run.attendant.at_terminal else ", with no terminal"
    result = f"{word} by a person, {one_line(by)}{where}"
    deferred.remember(run, project, [found])
    project.record(run, "deferred", found.id, found.digest, ok=word != "failed", status=result)
    folder = project.layout.folders.get(found.phase)
    path = folder.document("UAT") if folder else run.store.planning / "UAT.md"
    row = {
        "ID": found.id,
        "Check": found.description,
        "Result": result,
        "Note": note,
        "Commit": project.tip[:12],
        "Date": today(),
    }

    def added(text: str) -> str:
        return pages.with_row(text or "# Checks by a Person\n", "Results", row, title="Results")

    with run.store.lock("project"):
        pages.edit(path, added)
    deferred.list_in_state(project)
    subject = f"Record a person's word on {found.id}"
    project.trunk.commit_documents(run, [path, project.layout.state], subject)
    return Signed(next=run.command("progress"), check=found.id, result=result)
