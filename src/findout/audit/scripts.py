"""The scripts and patches that a thread keeps, against what its gate showed before they ran."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.trials import version_of
from findout.research import gates
from findout.research.answers import RESERVED_NAMES
from findout.research.history import History, Iteration
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import visible

_SHOWN_FILE = re.compile(r"(?m)^--- (.+)\n((?: *\d+  .*\n)*)")
_CHANGED_LINE = re.compile(rb"(?m)^(?!\+\+\+ |--- )[-+].*?(?=\r*$)")


def check_scripts(book: Casebook, history: History) -> None:
    for iteration, _ in history.judged:
        node = book.nodes[book.id("verdict", f"{history.id}#{iteration.number}")]
        with book.checking(history.journal.path, node):
            if history.brief.change:
                _check_patch(book, history, iteration.number, node)
            else:
                _check_copies(book, history, iteration, node)


def gate_of(history: History, number: int) -> Data | None:
    """The one that an iteration's last trials ran under."""
    if (version := version_of(history.journal, number)) is None:
        return None
    gate = history.journal.find("gate", version)
    if not gate or not gate["approved"] or gates.gate_id(gate["covers"]) != version:
        raise FindoutError(
            "not_approved", f"No gate in it covers the trials of h{abs(number)}.", "Restore it."
        )
    return gate


def _check_copies(book: Casebook, history: History, iteration: Iteration, node: Node) -> None:
    number, plan = iteration.number, history.brief.plan
    places = {
        number: history.scripts_folder(number, iteration.repairs),
        -number: history.replica_folder(number),
    }
    for journalled_as, folder in places.items():
        gate = gate_of(history, journalled_as)
        for name, lines in _SHOWN_FILE.findall(gate["shown"]) if gate else ():
            inner = PurePosixPath(name)
            path = folder / (inner.name if inner.is_absolute() else inner)
            if not lines:
                if path.exists():
                    book.unchecked(path, "It is too long, or not text, so no gate showed it.", node)
            elif path.exists() and not (plan and name in RESERVED_NAMES):
                book.counts["script"] += 1
                if not _reads_as(path, lines):
                    book.problem(path, f"It is not the script that h{number} ran.", node)
            elif not plan or (name not in RESERVED_NAMES and _names(iteration, name)):
                book.problem(path, f"The script that h{number} ran is gone.", node)
            if plan and lines:
                _note_changed_original(book, history, name, lines)


def _names(iteration: Iteration, name: str) -> bool:
    """A plan's gate shows every hypothesis's files, and each keeps those that it names."""
    assert iteration.procedure
    assert iteration.procedure.commands
    commands = iteration.procedure.commands.arms.values()
    whole = re.compile(rf"""(?:^|[\s"'])(?:\./)?{re.escape(name)}(?:$|[\s"'])""")
    return any(whole.search(each) for each in commands)


def _note_changed_original(book: Casebook, history: History, name: str, lines: str) -> None:
    """People go on working on their scripts. The verdict is about the one that ran."""
    path = (history.store.root / (history.brief.plan_file or "")).parent / name
    if path.is_file() and not _reads_as(path, lines):
        book.unchecked(path, f"It has changed since {history.id} ran it: no verdict covers it now.")


def _reads_as(path: Path, shown: str) -> bool:
    return visible("\n".join(gates.numbered(path.read_bytes()))) + "\n" == shown


def _check_patch(book: Casebook, history: History, number: int, node: Node) -> None:
    search, candidate = history.brief.change, history.journal.find("candidate", number)
    assert search
    if not candidate or not candidate["commit"]:
        return
    path, expected = history.diff_path(number), None
    if not path.exists():
        book.problem(path, f"The patch that h{number} tested is gone.", node)
        return
    with suppress(FindoutError, OSError):  # a clone has no commit that was not kept
        expected = search.repository_in(history.store).diff(
            candidate["parent"], candidate["commit"]
        )
    found = _CHANGED_LINE.findall(path.read_bytes())
    if expected is not None:
        book.counts["script"] += 1
        if found != _CHANGED_LINE.findall(expected):
            book.problem(path, f"It is not the patch that h{number} tested.", node)
    elif search.patches and sorted(found) == sorted(
        _CHANGED_LINE.findall(search.patches[number - 1].content)
    ):
        book.counts["script"] += 1
    else:
        book.unchecked(path, f"The commit that h{number} tested is not in this repository.", node)
