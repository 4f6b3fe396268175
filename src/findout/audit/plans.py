"""A project's plan: whether findout checked its work, and the checks that it rests on."""

from contextlib import suppress

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.reports import text_of
from findout.lab.verdict import Verdict
from findout.project.checks.outcome import Outcome, Result
from findout.project.files.done import Checked, Ledger, PlanState
from findout.project.files.layout import PhaseFolder
from findout.project.files.plan import read_plan
from findout.store.errors import FindoutError
from findout.store.journal import Journal

_NOT_DONE: dict[PlanState, str] = {
    "claimed": "It says that the plan was carried out, but no journal records findout's checks.",
    "changed": "Its plan was edited after findout checked the work.",
}
_OUTCOMES = ("work_checked", "merge_checked", "commit_checked", "checked_since")


def check_plan(
    book: Casebook, ledger: Ledger, folder: PhaseFolder, plan: str, journals: dict[str, Journal]
) -> None:
    path, summary = folder.plans[plan], folder.summary_path(plan)
    node = book.add("plan", plan, path.name, path, state="damaged")
    with book.checking(path, node):
        node.state = state = ledger.plan_state(folder, plan)
        book.counts["plan"] += state == "done"
        if state == "claimed" and "\nfindout ran these" in text_of(summary):
            said = "It says that findout checked the work, and no journal does."
            book.problem(summary, said, node)
        elif state in _NOT_DONE:
            book.unchecked(summary, _NOT_DONE[state], node)
            node.weaken("unchecked", _NOT_DONE[state])
        elif state == "planned":
            node.weaken("weak", "It has not been executed, as it now reads.")
        checked = None
        with suppress(FindoutError):  # a draft may be in any form
            read = read_plan(path, plan)
            node.title, checked = read.title or node.title, ledger.latest("plan", plan, read.digest)
        if checked:
            _rest_on_checks(book, checked, journals[checked.run], node)


def _rest_on_checks(book: Casebook, checked: Checked, journal: Journal, node: Node) -> None:
    """Those that came last before the plan was recorded, which are the merge's if it had one."""
    node.details = {"run": checked.run, "commit": checked.commit}
    if not checked.ok:
        node.weaken("weak", f"Its work did not land ({checked.status}).")
    outcomes = [
        each.data
        for each in journal.entries
        if each.kind in _OUTCOMES and each.data["subject"] == checked.subject
        if each.at <= checked.at
    ]
    if not outcomes:
        node.weaken("unchecked", f"findout ran no check of it: {checked.status}.")
        return
    outcome = Outcome.model_validate(outcomes[-1])
    for place, result in enumerate(outcome.results, 1):
        name, state = f"{checked.subject}/{place}", result.status.replace("_", " ")
        below = book.add("check", name, result.check.title, journal.path, state=state)
        below.why = f"findout ran it on {outcome.commit[:12]}. A reader must judge what it shows."
        if result.status != "passed":
            below.weaken("weak" if result.blocks else "fair", result.in_words())
        below.rests_on = _verdict_of(book, result, journal)
        node.rests_on.append(below.id)


def _verdict_of(book: Casebook, result: Result, journal: Journal) -> list[str]:
    """If an edit has left no measure that agrees with it, then all of its command's."""
    if not result.verdict:
        return []
    measures = {
        book.id("verdict", f"{journal.path.parent.name}#{place}"): each["judged"]
        for place, each in enumerate(journal.all("measure"), 1)
        if each["run"] == result.check.run
    }
    same = [name for name in measures if Verdict.model_validate(measures[name]) == result.verdict]
    return same[-1:] or list(measures)
