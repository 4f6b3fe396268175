"""Writing a thread's paper."""

import os
import re
from pathlib import Path

from findout.research import operations, threads
from findout.research.paper.figures import charts
from findout.research.paper.text import Paper
from findout.research.view import Thread
from findout.store import digests
from findout.store.files import write_atomic, write_if_changed
from findout.store.workspace import Store

READ_ONLY = "No paper was written: the thread's folder is read-only."

_FORMAT = 1
_SEAL = re.compile(rb"\n<!-- findout paper, format \d+, journal \w+, text (\w+) -->\s*\Z")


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
    drawn, path = charts(history), history.folder / "PAPER.md"
    text = Paper(history, drawn).text()
    seal = f"format {_FORMAT}, journal {history.journal.head}, text {_digest(text)}"
    with store.lock(f"paper-{thread.id}"):
        for chart in drawn:
            write_atomic(history.folder / chart.file, chart.png)
        _keep_if_not_ours(path)
        write_if_changed(path, f"{text}\n<!-- findout paper, {seal} -->\n")
    figures = [str(history.folder / chart.file) for chart in drawn]
    return Reported(**dict(thread), paper=str(path), figures=figures), finding


def _digest(text: str) -> str:
    return digests.of_value(text)[:16]


def _keep_if_not_ours(path: Path) -> None:
    """GRD's paper, or one that a person has edited, stays beside the new one."""
    if not path.exists():
        return
    content = path.read_bytes()
    plain = content.replace(b"\r\n", b"\n")
    seal = _SEAL.search(plain)
    if not seal or seal[1].decode() != _digest(plain[: seal.start()].decode("utf-8", "replace")):
        write_atomic(path.with_name(f"PAPER.{digests.of_file(path)[:8]}.md"), content)
