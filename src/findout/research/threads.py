"""Where threads live: their ids, their folders and their locks."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

from findout.research.brief import Brief
from findout.research.grd import adoption
from findout.research.grd.stored import is_grds
from findout.research.history import History
from findout.store.errors import FindoutError
from findout.store.files import all_or_none, write_atomic
from findout.store.journal import Journal
from findout.store.records import did_you_mean
from findout.store.text import read_text, slug
from findout.store.workspace import Store

JOURNAL = "journal.jsonl"


def thread_ids(store: Store) -> list[str]:
    folders = store.threads.iterdir() if store.threads.is_dir() else ()
    return sorted(f.name for f in folders if (f / JOURNAL).exists() or (f / "thread.json").exists())


def resolve_id(store: Store, given: str) -> str:
    """A whole id, or the start of just one."""
    known = thread_ids(store)
    matches = (
        [given] if given in known else [name for name in known if given and name.startswith(given)]
    )
    if len(matches) > 1:
        raise FindoutError(
            "ambiguous_thread", f"{given!r} starts {', '.join(matches[:5])}.", "Give the whole id."
        )
    if not matches:
        raise FindoutError(
            "no_such_thread",
            f"There is no thread {given!r} in {store.root}{did_you_mean(given, known)}.",
            "`findout research status` lists the threads; -C DIR names another workspace.",
        )
    return matches[0]


def read_thread(store: Store, thread_id: str) -> History:
    path = store.threads / thread_id / JOURNAL
    if is_grds(path.parent):
        return History(store, thread_id, adoption.read_journal(store, path.parent))
    if not path.exists():
        raise FindoutError(
            "no_journal",
            f"The thread {thread_id} has lost its journal.",
            f"Its files are untouched in {path.parent}. Restore the journal, or start anew.",
        )
    return History(store, thread_id, Journal(path))


def lock_name(thread_id: str) -> str:
    return f"thread-{thread_id}"


def is_running(store: Store, thread_id: str) -> bool:
    return store.is_locked(lock_name(thread_id))


@contextmanager
def hold_thread(store: Store, thread_id: str, wait_seconds: float = 0) -> Iterator[History]:
    """The thread, for the one process that may write to it."""
    with _lock(store, thread_id, wait_seconds):
        if is_grds(folder := store.threads / thread_id):
            yield History(store, thread_id, adoption.adopt(store, folder))
        else:
            yield read_thread(store, thread_id)


@contextmanager
def create_thread(store: Store, brief: Brief) -> Iterator[History]:
    with ExitStack() as stack:
        with store.lock("threads"), all_or_none():
            thread_id = _claim_id(store, brief.question)
            stack.enter_context(_lock(store, thread_id))
            start = {"run": "thread", "id": thread_id, **brief.to_json()}
            journal = Journal.create(store.threads / thread_id / JOURNAL, start)
        yield History(store, thread_id, journal)


@contextmanager
def _lock(store: Store, thread_id: str, wait_seconds: float = 0) -> Iterator[None]:
    busy = FindoutError(
        "already_running",
        f"The thread {thread_id} is already running in another process.",
        f"Follow it with `findout research status {thread_id}`.",
    )
    # The wait outlasts a process that holds the lock only to see whether it is free.
    with store.lock(lock_name(thread_id), wait_seconds=0.5 + wait_seconds, busy=busy):
        yield


def _claim_id(store: Store, question: str) -> str:
    """GRD's form. Ids are listed for good, since memory may cite a thread that was deleted."""
    digest = hashlib.sha1(question.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()
    base = f"{slug(question)[:40] or 'thread'}-{digest[:6]}"
    register = store.threads.with_name("thread-ids.txt")
    used = read_text(register, limit=10**8).split() if register.exists() else []
    taken = {*used, *thread_ids(store)}
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    thread_id = next(name for name in names if name not in taken)
    write_atomic(register, "".join(f"{name}\n" for name in (*used, thread_id)))
    return thread_id
