"""Running a portfolio. Each thread has a process of its own, and no gate is ever approved."""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from findout.research import operations, threads
from findout.research.portfolio import worker
from findout.research.portfolio.ranking import (
    Action,
    Portfolio,
    Standing,
    document,
    ranked,
    standing_of,
)
from findout.research.synthesis.paused import document_name, folder_of
from findout.store import written
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.files import write_together
from findout.store.markdown import inline
from findout.store.text import read_text
from findout.store.workspace import Store

MOST_AT_ONCE = 64

_POLL_SECONDS = 0.05


def run_portfolio(
    store: Store,
    ids: Sequence[str] = (),
    *,
    topic: str | None = None,
    concurrency: int | None = None,
    force: bool = False,
    gates_off: bool = False,
    note: Callable[[str], None] = lambda _: None,
) -> Portfolio:
    """With no ids and no topic, every thread. `force` also goes on with those that failed."""
    at_once = store.config().research_portfolio_concurrency if concurrency is None else concurrency
    if not 1 <= at_once <= MOST_AT_ONCE:
        raise FindoutError("usage", f"concurrency must be from 1 to {MOST_AT_ONCE}.", "Correct it.")
    chosen = [*ids, *(_seeded_by(store, topic) if topic else ())] or threads.thread_ids(store)
    busy = FindoutError(
        "already_running",
        "A portfolio is already running in this workspace.",
        "Follow its threads with `findout research status`.",
    )
    with store.lock("portfolio", wait_seconds=0.5, busy=busy):
        found = {each.id: each for each in (_triage(store, n, force, gates_off) for n in chosen)}
        due = [each.id for each in found.values() if each.action == "ran"]
        found |= {each.id: each for each in _advance(store, due, at_once, gates_off, note)}
        standings, path = ranked(found.values()), store.threads.with_name("PORTFOLIO.md")
        with store.lock("written"):
            write_together({path: document(standings)} | written.listing(path.parent, path))
    actions = Counter(each.action for each in standings)
    return Portfolio(
        ran=actions["ran"],
        paused=actions["paused"],
        supported=sum(each.status == "supported" for each in standings),
        skipped=sum(number for action, number in actions.items() if action.startswith("skipped")),
        failed=actions["failed"] + actions["not-found"],
        no_gates=gates_off,
        concurrency=at_once,
        report=str(path),
        threads=standings,
    )


def _seeded_by(store: Store, topic: str) -> list[str]:
    folder = folder_of(store)
    documents = [path for path in folder.glob("*.md") if path.stem in (topic, document_name(topic))]
    text = "".join(map(read_text, documents))
    found = []
    for thread_id in threads.thread_ids(store):
        with suppress(FindoutError):
            history = threads.read_thread(store, thread_id)
            seed, from_grd = history.brief.hypothesis, history.journal.entries[0].data.get("grd")
            origin = (from_grd or {}).get("seeded_from") or {}
            if origin.get("synthesisTopicId") == topic or (
                seed and f"**{inline(seed.statement)}**" in text
            ):
                found.append(thread_id)
    if not found:
        raise FindoutError(
            "no_such_topic",
            f"No thread was seeded by a synthesis of {topic!r}.",
            f"Give the name of a file in {folder}, or run `findout synthesize TOPIC --seed`.",
        )
    return found


def _triage(store: Store, given: str, force: bool, gates_off: bool) -> Standing:
    """Its action is `ran` if it is to run."""
    try:
        with plain_os_errors():
            thread = operations.status(store, given)
    except FindoutError as error:
        return _failure(given, error)
    action: Action = "skipped-terminal"
    if thread.status == "running":
        action = "skipped-running"
    elif thread.status == "failed":
        action = "ran" if force else "skipped-interrupted"
    elif thread.status == "paused":
        passable = ("checkpoint", "gate") if gates_off else ("checkpoint",)
        action = "paused" if thread.pending and thread.pending.kind not in passable else "ran"
    return standing_of(thread, action)


def _advance(
    store: Store, due: list[str], at_once: int, gates_off: bool, note: Callable[[str], None]
) -> list[Standing]:
    waiting, done = list(due), []
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                thread_id = waiting.pop(0)
                try:
                    running[thread_id] = _start(store, thread_id, gates_off)
                    note(f"Started {thread_id}")
                except FindoutError as error:
                    done.append(_failure(thread_id, error))
            time.sleep(_POLL_SECONDS)
            for thread_id in [name for name, each in running.items() if each.poll() is not None]:
                del running[thread_id]
                done.append(_outcome(store, thread_id))
                note(f"{done[-1].status}: {thread_id} ({len(done)} of {len(due)})")
    finally:
        for process in running.values():  # its journal lets it resume
            process.terminate()
            process.wait()
    return done


def _start(store: Store, thread_id: str, gates_off: bool) -> subprocess.Popen[bytes]:
    with plain_os_errors():
        operations.resume(
            store,
            thread_id,
            lambda _: None,
            how="unattended",
            gate_id=operations.NO_GATE,
            gates_off=gates_off,
        )
        with (store.cache / "worker.log").open("ab") as log:
            command = [sys.executable, "-P", "-m", worker.__name__, str(store.root), thread_id]
            quiet = subprocess.DEVNULL
            return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=log)


def _outcome(store: Store, thread_id: str) -> Standing:
    try:
        thread = operations.status(store, thread_id)
    except FindoutError as error:
        return _failure(thread_id, error)
    actions: dict[str, Action] = {"paused": "paused", "failed": "failed"}
    return standing_of(thread, actions.get(thread.status, "ran"))


def _failure(thread_id: str, error: FindoutError) -> Standing:
    action: Action = "not-found" if error.code == "no_such_thread" else "failed"
    return Standing(id=thread_id, action=action, error=error.message, next=error.next)
