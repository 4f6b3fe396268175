"""Turning back an agent's edit that has already been refuted.

Patches are compared where there are any: an agent's summaries can be alike when its edits are not.
"""

import re
from pathlib import Path

from findout.lab.output import Failure
from findout.memory.dead_ends import Entry
from findout.research.history import History
from findout.research.proposals import Frame
from findout.research.repeats import dead_ends_of_others
from findout.research.threads import read_thread, thread_ids
from findout.store.text import one_line, shorten

_SOURCE = re.compile(r"research:([\w-]+)#iter(\d+)")


def repeated_change(history: History, number: int, summary: str) -> Failure | None:
    """A plan is a person's own choice, and runs."""
    if history.brief.plan:
        return None
    edit = _edit_in(history.diff_path(number))
    for iteration, verdict in history.judged:
        earlier = history.diff_path(iteration.number)
        if verdict.verdict == "refuted" and edit and edit == _edit_in(earlier):
            return _failure(f"h{iteration.number}", verdict.reason)
    for dead_end in dead_ends_of_others(history):
        if dead_end.forbids(summary) or _repeats(history, dead_end, edit, summary):
            return _failure(dead_end.slug, "; ".join(dead_end.evidence))
    return None


def _failure(name: str, why: str) -> Failure:
    return Failure(cause="dead_end", why=f"it repeats {name} ({shorten(one_line(why), 300)})")


def _repeats(history: History, dead_end: Entry, edit: list[bytes], summary: str) -> bool:
    source = next(filter(None, map(_SOURCE.fullmatch, dead_end.sources)), None)
    if source is None:
        return dead_end.is_about(summary)
    thread_id, number = source.groups()
    refuted = _edit_in(history.store.threads / thread_id / "experiments" / number / "change.diff")
    is_alike = edit == refuted if refuted else dead_end.is_about(summary)
    return is_alike and not _had_another_goal(history, thread_id)


def _had_another_goal(history: History, thread_id: str) -> bool:
    """What fails to lower one metric may well raise it, or lower another."""
    if thread_id not in thread_ids(history.store):  # only the dead end's own words are left
        return False
    ours, theirs = history.frame, read_thread(history.store, thread_id).frame
    return _goal(ours) != _goal(theirs)


def _goal(frame: Frame | None) -> tuple[str, bool] | None:
    return (frame.contract.metric, frame.contract.wants_high) if frame else None


def _edit_in(patch: Path) -> list[bytes]:
    """The patch without line numbers and hashes, which move as other changes are kept."""
    lines = patch.read_bytes().splitlines() if patch.is_file() else []
    if any(line.startswith(b"Binary files") for line in lines):
        return lines  # only the hashes tell these apart
    return [line.rstrip() for line in lines if not line.startswith((b"@@", b"index "))]
