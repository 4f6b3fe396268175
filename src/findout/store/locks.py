"""Locks that hold across processes, and end with the process that holds them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from findout.store.errors import FindoutError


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


def is_locked(path: Path) -> bool:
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
