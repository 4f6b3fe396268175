"""Threads: the journal, and each file that is a view of it."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.lines import as_shown, has_words
from findout.audit.reports import check_still_there, check_text, check_view, text_of
from findout.audit.scripts import check_scripts
from findout.audit.sources import missing_thread
from findout.audit.verdicts import check_verdicts
from findout.research import threads
from findout.research.change.progress import conclusion_of
from findout.research.grd import iterations_from_grd
from findout.research.grd.stored import is_grds
from findout.research.history import History
from findout.research.thread_files import views_of
from findout.research.view import status_of
from findout.store.errors import FindoutError
from findout.store.markdown import inline
from findout.store.text import read_text, shorten

_ALWAYS_WRITTEN = ("thread.json", "FINDING.md", "result.json")
_HASH = r"([0-9a-f]{64})"
_HEAD_IN = {
    "thread.json": re.compile(rf'"journalHead": *"{_HASH}"'),
    "FINDING.md": re.compile(rf"(?m)^\W*journal\b.*\b{_HASH}\b"),
    "PAPER.md": re.compile(rf"\n<!-- findout paper, format \d+, journal {_HASH}.*-->"),
}


def check_threads(book: Casebook) -> dict[str, History]:
    store, histories = book.store, {}
    left = (
        p.parent.name for n in ("FINDING.md", "THREAD.md") for p in store.threads.glob(f"*/{n}")
    )
    for thread_id in sorted({*threads.thread_ids(store), *left}):
        folder = store.threads / thread_id
        node = book.add("thread", thread_id, thread_id, folder, state="damaged")
        is_foreign = False
        with book.checking(folder / "thread.json", node):
            is_foreign = is_grds(folder)
        with book.checking(folder if is_foreign else folder / threads.JOURNAL, node):
            histories[thread_id] = _check(book, thread_id, node, is_foreign=is_foreign)
    register = store.threads.with_name("thread-ids.txt")
    with book.checking(register):
        words = read_text(register, 10**8).split() if register.exists() else []
        for name, following in zip_longest(words, words[1:]):
            if "deleted" not in (name, following) and not book.get("thread", name):
                missing_thread(book, name)
    drawn = store.threads.glob("*/figures/estimates.png")
    check_still_there(book, store.threads.parent, (p.parents[1] / "PAPER.md" for p in drawn))
    return histories


def _check(book: Casebook, thread_id: str, node: Node, *, is_foreign: bool) -> History:
    # Before the journal is read, so that a thread that is running cannot seem to have been cut.
    heads = {} if is_foreign else _heads(book, thread_id)
    history = threads.read_thread(book.store, thread_id)
    node.title, node.state = history.brief.question, status_of(history, running=False)
    verdicts = check_verdicts(book, history, node)
    node.rests_on = [each.id for each in verdicts]
    if not history.ending:
        node.weaken("weak", "It has not finished.")
    if is_foreign:
        if not verdicts:
            book.unchecked(history.folder, "GRD stored it, and it has no verdict.", node)
        return history
    book.counts["journal"] += 1
    check_scripts(book, history)
    lost = [name for name, head in heads.items() if not history.journal.until(head)]
    # One file that names an unknown hash was edited, if another names the journal's last.
    if lost and history.journal.head not in heads.values():
        said = f"It was cut short or rewritten: it lacks the entry that {lost[0]} names."
        book.problem(history.journal.path, said, node, *verdicts)
    elif not history.ending and threads.is_running(book.store, thread_id):
        node.state = "running"
        book.unchecked(history.folder, "It is running, so its reports are not checked.", node)
    else:
        for name in lost:
            book.problem(history.folder / name, "It names an entry that the journal lacks.", node)
        _check_views(book, history, heads, node)
    return history


def _heads(book: Casebook, thread_id: str) -> dict[str, str]:
    """The last journal entry that each report says that it was made from."""
    found = {}
    for name, pattern in _HEAD_IN.items():
        with suppress(FindoutError):
            if match := pattern.search(text_of(book.store.threads / thread_id / name)):
                found[name] = match[1]
    return found


def _as_of(history: History, head: str | None) -> History:
    earlier = history.journal.until(head) if head and head != history.journal.head else None
    return replace(history, journal=earlier) if earlier else history


def _check_views(book: Casebook, history: History, heads: dict[str, str], node: Node) -> None:
    """After a crash they are behind the journal: all of them, or those not yet rewritten."""
    folder, then = history.folder, _as_of(history, heads.get("thread.json"))
    now = dict(views_of(history))
    views = now if then is history else dict(views_of(then))
    were_written = bool(heads) or len(history.judged) > iterations_from_grd(history)
    for path, expected in (now | views).items():
        if not path.exists():
            # Before any verdict, a crash can leave the same gap as a deletion.
            if path in views and (were_written or path.name == "thread.json"):
                is_lost = were_written and path.name in _ALWAYS_WRITTEN
                remark = book.problem if is_lost else book.unchecked
                remark(path, "It is not there, though the journal gives it.", node)
        elif were_written:
            with book.checking(path, node):
                is_rewritten = then is not history and text_of(path) == now.get(path)
                check_view(book, path, now[path] if is_rewritten else expected, node)
    for path in (folder / "FINDING.md", *folder.glob("experiments/*/result.json")):
        if path.exists() and path not in now | views and not iterations_from_grd(history):
            book.problem(history.journal.path, f"It lacks what {path.name} reports.", node)
    if then is not history and history.ending:
        said = f"Its reports are behind its journal. Run `findout research resume {history.id}`."
        book.unchecked(folder, said, node)
    elif history.has_concluded and (path := folder / "FINDING.md").exists():
        with book.checking(path, node):
            _require_its_results(book, history, as_shown(text_of(path), now[path]), node)
    _check_evaluations(book, history, node)
    if (folder / "PAPER.md").exists():
        with book.checking(folder / "PAPER.md", node):
            _check_paper(book, _as_of(history, heads.get("PAPER.md")), node, "PAPER.md" in heads)


def _require_its_results(book: Casebook, history: History, text: str, node: Node) -> None:
    """However it is worded."""
    judged = history.judged
    estimates = (v.measured.partition(", ")[0] for _, v in judged if v.estimate is not None)
    verdicts = (f"h{each.number} {verdict.verdict}" for each, verdict in judged)
    statements = (inline(each.hypothesis.statement) for each, _ in judged)
    for wanted in (history.ending or conclusion_of(history), *estimates, *verdicts, *statements):
        if node.strength != "broken" and wanted not in text and not has_words(text, wanted):
            said = f'It lacks the result "{shorten(wanted, 120)}".'
            book.problem(history.folder / "FINDING.md", said, node)


def _check_evaluations(book: Casebook, history: History, node: Node) -> None:
    for iteration, _ in history.judged[iterations_from_grd(history) :]:
        path = history.experiment_folder(iteration.number) / "EVAL.md"
        if path.exists():
            from findout.research.steering.evaluation import evaluation_text

            check_view(book, path, evaluation_text(history, iteration.number), node)


def _check_paper(book: Casebook, history: History, node: Node, is_ours: bool) -> None:
    """People edit papers, so a line may go; but none may state another figure."""
    from findout.research.paper.figures import charts
    from findout.research.paper.seal import seal_in
    from findout.research.paper.text import Paper

    path = history.folder / "PAPER.md"
    if not is_ours and iterations_from_grd(history):
        book.unchecked(path, "GRD wrote it.", node)
        return
    text, figures = text_of(path), charts(history, drawn=False)
    found = _HEAD_IN["PAPER.md"].sub("", text).removesuffix("\n")
    check_text(book, path, Paper(history, figures).text(), found, node, is_as_worded=False)
    seal, remedy = seal_in(text), f"To draw it again: `findout research report {history.id}`."
    for chart in figures:
        with book.checking(picture := history.folder / chart.file, node):
            if not picture.exists():
                book.unchecked(picture, f"It is not there. {remedy}", node)
            elif not seal:
                book.unchecked(picture, f"PAPER.md holds no digest of it. {remedy}", node)
            elif seal.covers(chart.file, picture.read_bytes()):
                book.counts["report"] += 1
            elif seal.drawer:  # format 1 holds no digests
                book.problem(picture, f"It is not the figure that findout drew. {remedy}", node)
