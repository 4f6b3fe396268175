"""Temporary folders that a killed process does not leave for ever."""

import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from findout.store import digests
from findout.store.files import remove


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """It is locked while in use, so the next to be made can remove those of dead processes."""
    # Machines may share a temporary folder and not see each other's locks.
    prefix = f"findout-scratch-{digests.of_value(platform.node())[:6]}-"
    for other in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        with suppress(OSError), ExitStack() as stack:
            if _take(other, stack, wait=False):
                remove(other)
    with ExitStack() as stack:
        while True:
            folder = Path(tempfile.mkdtemp(prefix=prefix)).resolve()
            _take(folder, stack, wait=True)
            if folder.exists():  # else another process found it just before it was locked
                break
        try:
            yield folder
        finally:
            with suppress(OSError):  # what a straggler is still writing to goes next time
                remove(folder)


def _take(folder: Path, stack: ExitStack, *, wait: bool) -> bool:
    """False if it is in use, another user's or a link, or where folders cannot be locked."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError:
        return False
    return os.fstat(descriptor).st_uid == os.geteuid()
