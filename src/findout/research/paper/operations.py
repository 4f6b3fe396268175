"""Writing a thread's paper."""

import os
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from findout.research import operations, threads
from findout.research.history import History
from findout.research.paper.figures import Chart, charts
from findout.research.paper.seal import Seal, digest, figure_digest, is_unedited, seal_in
from findout.research.paper.text import Paper
from findout.research.view import Thread
from findout.store import digests, written
from findout.store.files import all_or_none, write_atomic, write_together
from findout.store.workspace import Store

READ_ONLY = "No paper was written: the thread's folder is read-only."


class Reported(Thread):
    """`paper` is None in a workspace that cannot be written to."""

    paper: str | None
    figures: list[str]


def report(store: Store, thread_id: str) -> tuple[Reported, str]:
    """Writes PAPER.md. Returns the thread and the text of its finding."""
    thread, finding = operations.report(store, thread_id)
    history = threads.read_thread(store, thread.id)
    if not os.access(history.folder, os.W_OK):
        return Reported(**dict(thread), paper=None, figures=[]), finding
    path, head = history.folder / "PAPER.md", history.journal.head
    with store.lock(f"paper-{thread.id}"), all_or_none():
        before = path.read_bytes() if path.exists() else None
        old = (before or b"").replace(b"\r\n", b"\n").decode("utf-8", "replace")
        drawn = _as_drawn_before(history, seal_in(old))
        if not drawn:
            for chart in (drawn := charts(history)):
                write_atomic(history.folder / chart.file, chart.png)
        # GRD's paper, or one that a person has edited, stays beside the new one.
        if before is not None and not is_unedited(old):
            write_atomic(path.with_name(f"PAPER.{digests.of_file(path)[:8]}.md"), before)
        text = Paper(history, drawn).text()
        pictures = tuple(figure_digest(head, chart.file, chart.png) for chart in drawn)
        sealed = f"{text}{Seal(head, _drawer(), pictures, digest(text)).line()}\n"
        with store.lock("written"):
            write_together({path: sealed} | written.listing(store.threads.parent, path))
    figures = [str(history.folder / chart.file) for chart in drawn]
    return Reported(**dict(thread), paper=str(path), figures=figures), finding


def _as_drawn_before(history: History, seal: Seal | None) -> list[Chart]:
    """Drawing is slow. Empty unless this code drew them all from this journal, as they now are."""
    if not seal or (seal.journal, seal.drawer) != (history.journal.head, _drawer()):
        return []
    try:
        found = [
            replace(chart, png=(history.folder / chart.file).read_bytes())
            for chart in charts(history, drawn=False)
        ]
    except OSError:
        return []
    return found if all(seal.covers(chart.file, chart.png) for chart in found) else []


@cache
def _drawer() -> str:
    return digest([version("findout"), digests.of_file(Path(__file__).with_name("figures.py"))])
