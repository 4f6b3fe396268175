"""Surveys and sessions: their journals, their quotes and their reports."""

import re
from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.findings import Checked, cited_finding
from findout.audit.graph import Node
from findout.audit.reports import check_summary, check_text, text_of
from findout.audit.sources import Citations
from findout.library.operations import Library
from findout.store.journal import Entry
from findout.store.markdown import unescape
from findout.survey.markup import quoted
from findout.survey.run import history as histories
from findout.survey.run.document import dropped_text
from findout.survey.run.history import History
from findout.survey.run.records import Claim, Dropped
from findout.survey.run.view import view_of
from findout.survey.sessions import stored
from findout.survey.sessions.report import report_text

_HEAD = re.compile(r"journal `([0-9a-f]{64})`")
_LISTED_QUOTE = re.compile(r"(?m)^  - (\u201c.*\u201d) \[\d+\]")


def check_surveys(book: Casebook, citations: Citations, findings: Checked) -> None:
    store, sessions = book.store, stored.session_ids(book.store)
    reported = (path.parent.name for path in histories.folder_of(store).glob("survey-*/REPORT.md"))
    published = (name for name in sessions if name.startswith("survey-"))
    for name in sorted({*histories.survey_ids(store), *reported, *published}):
        path = histories.folder_of(store, name) / "journal.jsonl"
        node = book.add("survey", name, name, path.parent, state="damaged")
        with book.checking(path, node):
            if path.exists():
                _check_survey(book, citations, node, path)
            else:
                book.problem(path, "The survey's journal is gone.", node)
    for name in sessions:
        path = stored.path_of(store, name)
        node = book.get("survey", name) or book.add("session", name, name, path, state="damaged")
        with book.checking(path, node):
            _check_session(book, citations, findings, stored.read_session(store, name), node)


def _check_survey(book: Casebook, citations: Citations, node: Node, path: Path) -> None:
    report = path.with_name("REPORT.md")
    found = text_of(report) if report.exists() else ""  # first, in case it is running
    history = histories.read_history(book.store, path.parent.name)
    book.counts["journal"] += 1
    node.title, node.state = history.brief.question, view_of(history, is_running=False).status
    if node.state != "done":
        node.weaken("weak", "It has not finished.")
    stops = [e for e in history.journal.entries if e.kind == "stop" and "report" in e.data]
    head = _HEAD.search(found)
    if stops and not (head and head[1] != stops[-1].prev and history.journal.until(head[1])):
        _check_report(book, citations, history, stops[-1], found, node)
    elif found and head and history.journal.until(head[1]):
        # The journal's last entry is written just after the report, so a crash can part them.
        said = (
            "It ends before the entry that closes its report: it was cut short, or crashed there."
        )
        if not book.store.is_locked(history.id):
            book.problem(path, f"{said} `findout survey resume {history.id}` mends that.", node)
    elif found:
        book.problem(path, "It was cut short: it lacks the entry that REPORT.md names.", node)


def _check_report(
    book: Casebook, citations: Citations, history: History, stop: Entry, found: str, node: Node
) -> None:
    path, report = history.journal.path, history.folder / "REPORT.md"
    node.rests_on = [cited_finding(book, name, report).id for name in stop.data["findings"]]
    claims = (Claim(**c) for step in history.journal.all("checked") for c in step["claims"])
    quotes = {quoted(quote.text): quote for claim in claims for quote in claim.quotes}
    under_findings = {below for each in node.rests_on for below in book.nodes[each].rests_on}
    for shown in _LISTED_QUOTE.findall(found):
        if quote := quotes.get(shown):
            located = citations.quoted(quote.source, quote.text, path, node).id
            node.rests_on += [located] * (located not in {*under_findings, *node.rests_on})
        else:
            book.problem(report, f"The quote {unescape(shown)} is none that was located.", node)
    written = stop.data.get("texts")
    for name, expected in (written or _known_lines(history, stop)).items():
        with book.checking(file := history.folder / name, node):
            check_text(book, file, expected, text_of(file), node, is_as_worded=bool(written))
    if not written:
        said = "Its journal has no copy of it, so only its answer, grades and quotes are checked."
        book.unchecked(report, said, node)


def _known_lines(history: History, stop: Entry) -> dict[str, str]:
    grades = {each["id"]: each["grade"] for each in history.journal.all("finding")}
    lines = (
        stop.data["answer"],
        *(f"- Finding {name}, {grades[name]}" for name in stop.data["findings"]),
        f"Survey `{history.id}`, journal `{stop.prev}`.",
    )
    dropped = [Dropped(**each) for each in stop.data["dropped"]]
    return {"REPORT.md": "\n".join(lines), "DROPPED.md": dropped_text(history, dropped)}


def _check_session(
    book: Casebook, citations: Citations, findings: Checked, session: stored.Session, node: Node
) -> None:
    path = stored.path_of(book.store, session.id)
    if node.kind == "session":
        node.title, node.state = session.query, session.status
        node.rests_on = [cited_finding(book, name, path).id for name in session.findings]
    for each in session.sources:
        if not each.source:
            book.unchecked(path, f"Asserted, and not read by findout: {each.url}", node)
        elif (source := citations.source(each.source, path)).strength == "broken":
            node.rests_on.append(source.id)
    if (report := path.with_suffix(".md")).exists():
        with book.checking(report, node):
            found = text_of(report)
            title = re.match(r"# (.*)\n\nQuestion: ", found)
            expected = report_text(
                Library(book.store),
                session,
                unescape(title[1]) if title else None,
                with_sources="\n## Sources\n" in found,
                with_gaps="\n## Gaps\n" in found,
                known=findings,
            )
            check_summary(book, report, expected, f"findout session report {session.id}", node)
