"""Locks that hold across processes, and end with the process that holds them."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from findout.store.errors import FindoutError

_FOLDER_WAIT_SECONDS = 120


@contextmanager
def locked(path: Path, *, wait_seconds: float, busy: FindoutError) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(timeout=wait_seconds, poll_interval=0.01)
    except Timeout:
        raise busy from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def promised(path: Path) -> Iterator[None]:
    """The lock reads as held, though it is free for the process that is about to take it."""
    promise = _promises(path) / secrets.token_hex(8)
    try:
        with FileLock(promise):
            yield
    finally:
        with suppress(OSError):
            promise.unlink()


def is_locked(path: Path) -> bool:
    if _is_held(path):
        return True
    promises = _promises(path)
    # Once more, since a promise ends when the lock has been taken.
    return promises.is_dir() and any(map(_is_held, (*promises.iterdir(), path)))


def _promises(path: Path) -> Path:
    return path.with_suffix(".promised")


def _is_held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        # The short wait tells a holder from another process that is only looking too.
        with FileLock(path).acquire(timeout=0.05, poll_interval=0.01):
            return False
    except Timeout:
        return True
    except OSError:  # a read-only workspace, in which nothing can be running
        return False


@contextmanager
def folder_locked(folder: Path) -> Iterator[None]:
    """A lock on the folder itself, so that a call that is refused leaves no file behind."""
    busy = FindoutError(
        "busy",
        f"Another process has been writing to {folder} for {_FOLDER_WAIT_SECONDS} s.",
        "End it if it is stuck, and try again.",
    )
    with ExitStack() as stack:
        if not _flock(folder, stack, busy):
            lock = locked(folder / ".findout.lock", wait_seconds=_FOLDER_WAIT_SECONDS, busy=busy)
            stack.enter_context(lock)
        yield


def _flock(folder: Path, stack: ExitStack, busy: FindoutError) -> bool:
    """False where a folder cannot be locked, as on Windows and NFS."""
    try:
        import fcntl
    except ImportError:
        return False
    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    deadline = time.monotonic() + _FOLDER_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            time.sleep(0.003)
        except OSError:
            return False
    raise busy
