"""A project's runs: their journals and measures, and the plans and reports that rest on them."""

from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.plans import check_plan
from findout.audit.tables import edits_to
from findout.audit.trials import Terms, from_trials, require_same, verdict_node
from findout.lab.contract import Contract
from findout.lab.verdict import Verdict
from findout.project.files.done import Kind, Ledger
from findout.project.files.layout import Layout
from findout.project.files.pages import read_whole
from findout.store.front_matter import Page
from findout.store.journal import Data, Journal

_OTHERS: dict[Kind, str] = {"eval": "EVAL", "review": "REVIEW"}


def check_runs(book: Casebook) -> None:
    layout, facts, journals = Layout.of(book.store), {}, {}
    for path in sorted(layout.runs.glob("*/journal.jsonl")):
        name = path.parent.name
        node = book.add("run", name, name, path, state="damaged")
        with book.checking(path, node):
            journals[name] = Journal(path)
            facts[name] = _check_run(book, journals[name], node)
    ledger = Ledger(layout.milestone, facts, [])  # `Ledger.of` would trust and write a cache
    for folder in layout.folders.values():
        for plan in folder.plans:
            check_plan(book, ledger, folder, plan, journals)
        for path in folder.documents("VERIFICATION"):
            _check_report(book, path, facts, "phase", folder.number)
        for kind, document in _OTHERS.items():
            # People write these too, and an earlier findout's have no rows in a journal.
            ran = ledger.history(kind, folder.number)
            if ran and (kind, folder.number) in facts[ran[-1].run]["tables"]:
                _check_report(book, folder.document(document), facts, kind, folder.number)
    _check_report(book, book.store.planning / "INTEGRATION.md", facts, "integration", "")
    _check_report(book, book.store.planning / "PRODUCT-VERIFICATION.md", facts, "product", "")


def _check_run(book: Casebook, journal: Journal, node: Node) -> Data:
    book.counts["journal"] += 1
    name, ending = journal.path.parent.name, journal.find("end")
    node.title, node.state = journal.entries[0].data["step"], (ending or {}).get("status", "open")
    if not ending:
        node.weaken("weak", "It has not finished.")
    for place, each in enumerate(journal.all("measure"), 1):
        recorded, number = Verdict.model_validate(each["judged"]), each["iteration"]
        verdict = verdict_node(book, f"{name}#{place}", each["run"], recorded, journal, number)
        node.rests_on.append(verdict.id)
        # One that was voided has no figure, and passed no check.
        if recorded.verdict != "inconclusive" or recorded.estimate is not None:
            with book.checking(journal.path, verdict):
                terms = Terms(Contract.model_validate(each["contract"]), 1, number)
                called = f"The measure `{each['run']}`"
                require_same(called, recorded, from_trials(book, journal, number, terms, called))
                book.counts["verdict"] += 1
    checked = [e.data | {"run": name, "at": e.at} for e in journal.entries if e.kind == "ledger"]
    tables = {tuple(each["about"]): each["rows"] for each in journal.all("tables")}
    return {"last_kind": journal.entries[-1].kind, "checked": checked, "tables": tables}


def _check_report(
    book: Casebook, path: Path, facts: dict[str, Data], kind: Kind, subject: str
) -> None:
    """Its tables, its status and its commit. The prose is a person's to edit."""
    if not path.exists():
        return
    with book.checking(path):
        text = read_whole(path)
        page = Page.parse(text, path) if "\nrun:" in text else Page("", {}, text)
        if not (name := page.get("run")):
            book.unchecked(path, "It names no run of findout's.")
            return
        node, journal = book.get("run", name), book.store.planning / "runs" / name / "journal.jsonl"
        if node is None:
            book.problem(journal, f"It is gone, or {path.name} names the wrong run.")
            return
        entries = facts.get(name, {}).get("checked", [])
        found = [each for each in entries if (each["kind"], each["subject"]) == (kind, subject)]
        if not found:
            if name in facts and not book.store.is_locked(f"run-{name}"):
                book.problem(journal, f"It lacks the result that {path.name} reports.", node)
            return
        book.counts["report"] += 1
        for said in edits_to(page.body, facts[name]["tables"].get((kind, subject), {})):
            book.problem(path, said, node)
        if kind in _OTHERS:
            return
        status = found[-1]["status"] or ("passed" if found[-1]["ok"] else "gaps_found")
        for key, given in (("status", status), ("commit", found[-1]["commit"])):
            if page.get(key) != given:
                book.problem(
                    path, f"Its {key} is {page.get(key)}, but its run gives {given}.", node
                )
