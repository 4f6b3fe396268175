"""A thread's verdicts, judged again by the lab's rule from the raw runs or the table."""

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.trials import Terms, from_trials, require_same, verdict_node
from findout.evidence.verdicts import table_verdict
from findout.lab.rig import is_recorded_data
from findout.lab.verdict import LABELS, Verdict
from findout.research.change.arms import ARMS
from findout.research.change.progress import conclusion_of, progress_of
from findout.research.change.search import HOLDOUT
from findout.research.grd import ONE_RUN, iterations_from_grd
from findout.research.history import History
from findout.research.proposals import Procedure
from findout.research.steering.replication import compared
from findout.store.text import count

_OTHER_DATA = "It is gone, or is not the data that the thread measured."


def check_verdicts(book: Casebook, history: History, thread: Node) -> list[Node]:
    journal, progress = history.journal, progress_of(history)
    has_its_data, nodes = _check_data(book, history, thread), []
    judged = [(i.number, i.hypothesis.statement, i.procedure, v) for i, v in history.judged]
    if progress and progress.holdout:
        judged.append(
            (HOLDOUT, "The held-out evaluation", Procedure(commands=ARMS), progress.holdout)
        )
    for number, statement, procedure, recorded in judged:
        qualified = progress.qualified(recorded) if progress else recorded
        node = _node(book, history, number, statement, qualified)
        nodes.append(node)
        if 0 < number <= iterations_from_grd(history) and ONE_RUN in recorded.labels:
            node.weaken("unchecked", LABELS[ONE_RUN])
            book.unchecked(history.folder, f"h{number}: {LABELS[ONE_RUN]}", node)
            continue
        with book.checking(journal.path, node):
            assert procedure
            if procedure.table and not has_its_data:
                book.problem(history.data or journal.path, _OTHER_DATA, node)
                continue
            require_same(f"h{number}", recorded, _again(book, history, number, procedure))
            book.counts["verdict"] += 1
    if has_its_data is False:
        book.problem(history.data or journal.path, _OTHER_DATA, *nodes)
    _check_terms(book, history, thread, nodes)
    return nodes


def _check_data(book: Casebook, history: History, thread: Node) -> bool | None:
    """None if there is none to check. Scripts' verdicts follow from their trials without it."""
    data, record = history.data, history.journal.find("data")
    if data is None or record is None:
        return None
    if not data.exists():
        if history.design != "table":
            book.unchecked(data, "The data that the thread measured is not here.", thread)
        return None
    book.counts["data"] += 1
    return is_recorded_data(data, record)


def _check_terms(book: Casebook, history: History, thread: Node, verdicts: list[Node]) -> None:
    brief, path = history.brief, history.journal.path
    asked = brief.change.frame if brief.change else brief.plan.frame if brief.plan else None
    if asked and history.is_frozen and not history.resolutions and history.frame != asked:
        book.problem(path, "Its contract is not the one that it started with.", thread, *verdicts)
    if history.ending not in (None, "abandoned", conclusion := conclusion_of(history)):
        said = f"It ends {history.ending}, but its verdicts make it {conclusion}."
        book.problem(path, said, thread)


def _node(book: Casebook, history: History, number: int, statement: str, verdict: Verdict) -> Node:
    name, journal = f"{history.id}#{number}", history.journal
    node = verdict_node(book, name, statement, verdict, journal, number)
    if not journal.path.exists():
        node.path = book.path(history.folder)
    if verdict.over == "rows":
        title = f"{count(verdict.trials, 'row')} of {history.brief.data}"
        node.rests_on = [book.add("trials", name, title, history.data or journal.path).id]
    return node


def _again(book: Casebook, history: History, number: int, procedure: Procedure) -> Verdict | None:
    """None where a search measured too little for any verdict."""
    frame, journal, brief = history.frame_at(number), history.journal, history.brief
    if procedure.table:
        assert history.data
        table = procedure.table.to_json()
        return table_verdict(journal, history.data, table, frame.contract, frame.experiments)
    terms = Terms(frame.contract, frame.experiments, brief.seed, brief.change)
    first = from_trials(book, journal, number, terms, f"h{number}")
    if first is None or not journal.find("replica", number):
        return first
    second = from_trials(book, journal, -number, terms, f"h{number}'s replica")
    assert second
    return compared(first, second, history, procedure)
