"""Reading failed commands, and what worked in their place, off the library's transcripts."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from difflib import SequenceMatcher

from findout.library.operations import Library
from findout.library.snapshots import Snapshot, folder_of, path_of, read_snapshot
from findout.project.harness.traces import SHELL, Sign, Trace, moment
from findout.store.errors import FindoutError
from findout.store.workspace import Store

# As the transcript reader writes a tool's call or result: up to the next one, or the next turn.
_STEP = re.compile(
    r"(?<=\n\n)\[([\w.:-]+)\] (.*?)(?=\n\n(?:\[[\w.:-]+\] |## (?:user|assistant|tool)\n)|\Z)", re.S
)
_COMMAND = re.compile(
    r'^(?:command|cmd): (.+)|"(?:command|cmd)": ?(?:(\[.*?\])|"((?:\\.|[^"\\])*)")', re.M
)
_EXIT = re.compile(r'(?:\A|\n|")(?:Exit code:?|Process exited with code|exit_code":) ?(-?\d+)')
_REFUSED = re.compile(r"\A(?:<tool_use_error>|Error: )")
_CAUSE = re.compile(
    r"^.*(?:Error\b|Exception\b|\berror:|\bfatal:|not found|No such file|No module|denied).*$", re.M
)
_STEPS_TO_MEND = 3
_ALIKE = 0.5


@dataclass(frozen=True)
class _Call:
    command: str
    failure: str | None
    where: str


def read_transcripts(store: Store, unread: list[str]) -> Iterator[Trace]:
    if not folder_of(store).is_dir():
        return
    with closing(Library(store)) as library:
        listed = library.sources()
    for source in listed.sources:
        if source.read_as == "transcript":
            try:
                yield _trace(store, read_snapshot(store, source.id))
            except FindoutError as error:
                unread.append(error.message)


def _trace(store: Store, snapshot: Snapshot) -> Trace:
    # Only its first day is known, so it is taken to last until that day's end.
    began = moment((snapshot.date or snapshot.read_at)[:10])
    trace = Trace(snapshot.id, began, min(began + timedelta(days=1), moment(snapshot.read_at)))
    calls = list(_calls(store, snapshot))
    trace.topics = {SHELL} if calls else set()
    for at, call in enumerate(calls):
        if not call.failure:
            continue
        said = f"`{call.command}` failed: {call.failure}"
        trace.signs.append(Sign("gotcha", SHELL, call.failure, said, call.where))
        later = calls[at + 1 : at + 1 + _STEPS_TO_MEND]
        if mend := next((each for each in later if _mends(each, call)), None):
            said = f"{said}. `{mend.command}` worked in its place."
            trace.signs.append(Sign("runbook", SHELL, call.failure, said, mend.where))
    return trace


def _mends(later: _Call, failed: _Call) -> bool:
    if later.failure is not None or later.command == failed.command:
        return False
    return SequenceMatcher(None, failed.command, later.command).ratio() >= _ALIKE


def _calls(store: Store, snapshot: Snapshot) -> Iterator[_Call]:
    """Results are taken to come in the order of their calls."""
    path, text = path_of(store, snapshot.id), snapshot.text
    line, counted = path.read_bytes().count(b"\n") - text.count("\n") + 1, 0
    waiting: list[str | None] = []
    for step in _STEP.finditer(text):
        line, counted = line + text.count("\n", counted, step.start()), step.start()
        if step[1] != "result":
            command = _COMMAND.search(step[2])
            waiting.append(command and (command[1] or command[2] or command[3]))
        elif waiting and (ran := waiting.pop(0)):
            yield _Call(ran, _failure(step[2]), f"{store.portable(path)}:{line}")


def _failure(result: str) -> str | None:
    """None if it worked. Empty if it failed and said no cause, as grep does."""
    status = _EXIT.search(result)
    if not (int(status[1]) if status else _REFUSED.match(result)):
        return None
    return "".join(_CAUSE.findall(result.replace("\\n", "\n"))[-1:]).strip()
