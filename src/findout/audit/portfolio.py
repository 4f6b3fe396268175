"""What sums threads up: PORTFOLIO.md, DEAD-ENDS.md and KNOWHOW.md."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.reports import check_text, text_of
from findout.memory import dead_ends, knowhow
from findout.research.history import History
from findout.research.portfolio.ranking import Standing, document, ranked, standing_of
from findout.research.view import view
from findout.store.markdown import unescape

_UNFINISHED = ("paused", "running", "failed")
_ITERATION = re.compile(r"research:(.+)#iter(\d+)")
_MEASURED = re.compile(r"\bwas (?:(supported|refuted): )?(.+?), over (?:seeds|cases|rows)\b")


def check_portfolio(book: Casebook, histories: Mapping[str, History]) -> None:
    path = book.store.threads.with_name("PORTFOLIO.md")
    if not path.exists():
        return
    with book.checking(path):
        found = text_of(path).partition("\n## Next\n")[0]
        lines = (re.split(r"(?<!\\)\|", line)[1:-1] for line in found.split("\n"))
        rows = [[unescape(cell.strip()) for cell in row] for row in lines if len(row) == 8][2:]
        if not rows and "| estimate |" not in found:
            book.unchecked(path, "It is not in findout's form.")
            return
        standings = [_standing(book, path, row, histories.get(row[1])) for row in rows]
        check_text(book, path, document(ranked(standings)), found, is_as_worded=False)


def _standing(book: Casebook, path: Path, row: list[str], history: History | None) -> Standing:
    """A thread that had not finished may have gone on since, so its row is taken as it is."""
    _, name, status, verdict, iterations, action, question, measured = row
    if history and (status not in _UNFINISHED or not history.ending):
        now = standing_of(view(history), "ran")
        if status not in _UNFINISHED or (now.status, str(now.iterations)) == (status, iterations):
            return now.model_copy(update={"action": action, "next": None})
    if history:
        book.unchecked(path, f"Its row for {name} is out of date.")
    elif status not in _UNFINISHED and not book.get("thread", name):
        book.problem(path, f"It ranks {name}, and there is no such thread.")
    cells = {"id": name, "action": action, "question": question, "status": status}
    return Standing.model_validate(
        cells | {"verdict": verdict, "measured": measured, "iterations": iterations}
    )


def check_memory(book: Casebook) -> None:
    path = dead_ends.path_in(book.store)
    with book.checking(path):
        for entry in dead_ends.read_entries(book.store):
            node = book.add("dead_end", entry.slug, entry.approach, path, state=entry.status)
            for verdict in filter(None, (_verdict(book, each) for each in entry.sources)):
                node.rests_on.append(verdict.id)
                if verdict.state != "refuted" and verdict.strength != "unchecked":
                    book.problem(path, f"{entry.slug} is listed, but was {verdict.state}.", node)
                _check_figures(book, path, " ".join(entry.evidence), verdict, node)
            if not node.rests_on:
                node.weaken("unchecked", "No thread that is here refuted it.")
    with book.checking(path := book.store.root / "KNOWHOW.md"):
        for lesson in knowhow.read_lessons(book.store):
            if cited := _verdict(book, lesson.source):
                _check_figures(book, path, lesson.applicability, cited)


def check_nothing_forgotten(book: Casebook, histories: Mapping[str, History]) -> None:
    """People prune these files, so only the loss of every dead end at once is a problem."""
    path, lessons = dead_ends.path_in(book.store), knowhow.path_in(book.store)
    with book.checking(path):
        sources = {each for entry in dead_ends.read_entries(book.store) for each in entry.sources}
        listed = Counter(named[1] for each in sources if (named := _ITERATION.fullmatch(each)))
        for name, history in histories.items():
            wrote = history.journal.find("persist") or {}
            if wrote.get("lessons") and not lessons.exists():
                book.unchecked(lessons, "It is not there, though a thread wrote a lesson to it.")
            if wrote.get("dead_ends") and not path.exists():
                said = "It is gone, so refuted ideas can be tried again. Restore it"
                book.problem(path, f"{said}, or make an empty one if that was meant.")
            elif wrote.get("dead_ends", 0) > listed[name]:
                book.unchecked(path, f"It no longer lists all that {name} refuted.")


def _verdict(book: Casebook, source: str) -> Node | None:
    named = _ITERATION.fullmatch(source)
    node = book.get("verdict", f"{named[1]}#{named[2]}") if named else None
    return node if node and node.details else None


def _check_figures(book: Casebook, path: Path, text: str, verdict: Node, *nodes: Node) -> None:
    if said := _MEASURED.search(text[text.rfind("was ", 0, text.find(", over ")) :]):
        book.counts["lesson"] += 1
        given = verdict.state, verdict.details["measured"]
        if (said[1] or verdict.state, said[2]) != given:
            message = f'It says "{said[0]}", but {verdict.name} was {": ".join(given)}.'
            book.problem(path, message, *nodes)
