"""Turning back an agent's edit that has already been refuted.

Patches are compared where there are any: an agent's summaries can be alike when its edits are not.
"""

import re
from pathlib import Path

from findout.lab.output import Failure
from findout.memory.dead_ends import Entry
from findout.research.history import History
from findout.research.repeats import dead_ends_of_others
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

_PATCH = "change.diff"


def repeated_change(history: History, number: int, summary: str) -> Failure | None:
    """A plan is a person's own choice, and runs."""
    if history.brief.plan:
        return None
    edit = _edit_in(history.experiment_folder(number) / _PATCH)
    for iteration, verdict in history.judged:
        earlier = history.experiment_folder(iteration.number) / _PATCH
        if verdict.verdict == "refuted" and edit and edit == _edit_in(earlier):
            return _failure(f"h{iteration.number}", verdict.reason)
    for dead_end in dead_ends_of_others(history):
        refuted = _edit_behind(history.store, dead_end)
        if (
            (edit == refuted or dead_end.forbids(summary))
            if refuted
            else dead_end.is_about(summary)
        ):
            return _failure(dead_end.slug, "; ".join(dead_end.evidence))
    return None


def _failure(name: str, why: str) -> Failure:
    return Failure(cause="dead_end", why=f"it repeats {name} ({shorten(one_line(why), 300)})")


def _edit_behind(store: Store, dead_end: Entry) -> list[bytes]:
    for source in dead_end.sources:
        if found := re.fullmatch(r"research:([\w-]+)#iter(\d+)", source):
            return _edit_in(store.threads / found[1] / "experiments" / found[2] / _PATCH)
    return []


def _edit_in(patch: Path) -> list[bytes]:
    """The patch without line numbers and hashes, which move as other changes are kept."""
    lines = patch.read_bytes().splitlines() if patch.is_file() else []
    if any(line.startswith(b"Binary files") for line in lines):
        return lines  # only the hashes tell these apart
    return [line.rstrip() for line in lines if not line.startswith((b"@@", b"index "))]
