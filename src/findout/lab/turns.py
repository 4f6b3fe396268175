"""Taking turns on a machine, so that nothing of findout's runs beside a timed trial."""

import logging
import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from findout.lab.contract import Contract
from findout.store.errors import FindoutError

_TIME_OR_RATE = re.compile(
    r"(?<![a-z])([mnu]?s|[mnu]?secs?|(milli|micro|nano)?seconds?|minutes|(run|wall|cpu)?time"
    r"|timing|latency|duration|elapsed|speed(up)?|throughput|bandwidth|[fqrt]ps|[gt]?flops|ttf[bt]"
    r"|p9\d+)(?![a-z])"
)
_LOOK_EVERY_SECONDS = 0.005
_SAY_AFTER_SECONDS = 10

_this_thread = threading.local()


def is_timed(contract: Contract) -> bool:
    """Whether load on the machine would move the metric, as far as its name tells."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", contract.metric).lower()
    return bool(_TIME_OR_RATE.search(words))


@contextmanager
def turn(*, alone: bool, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Shared with other turns, unless `alone`. Inside a turn, a thread keeps the one it has.

    The locks are the kernel's, so they hold across threads and processes, and end with their owner.
    """
    if getattr(_this_thread, "has_turn", False):
        yield
        return
    with ExitStack() as held:
        # Everyone passes the door, so one who waits to be alone is not overtaken for ever.
        with _locked("door", True, while_waiting):
            held.enter_context(_locked("room", alone, while_waiting))
        _this_thread.has_turn = True
        try:
            yield
        finally:
            _this_thread.has_turn = False


@contextmanager
def _locked(name: str, alone: bool, while_waiting: Callable[[], None]) -> Iterator[None]:
    import fcntl  # Windows has none, and imports this module

    descriptor = _open(name)
    try:
        say_at: float | None = time.monotonic() + _SAY_AFTER_SECONDS
        while True:
            try:
                fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                while_waiting()
                time.sleep(_LOOK_EVERY_SECONDS)
            if say_at and time.monotonic() > say_at:
                say_at = None
                logging.getLogger("findout").warning(
                    "Waiting for another trial on this machine, since a timed one runs alone."
                )
        yield
    finally:
        os.close(descriptor)


def _open(name: str) -> int:
    # Not in the home folder, which a cluster's machines may share.
    folder = Path(os.environ.get("FINDOUT_HOME") or tempfile.gettempdir()).expanduser()
    path = folder / f"findout-{os.getuid()}-turns-{name}.lock"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    except OSError as error:
        raise FindoutError(
            "os_error",
            f"{path}, which keeps timed trials apart, cannot be opened: {error.strerror}.",
            "Remove it, or set FINDOUT_HOME to a folder that you can write.",
        ) from None
