"""One live run at a time executes a phase's plans, whatever its step."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.workspace import Store


@contextmanager
def executing(store: Store, phase: str, run_id: str) -> Iterator[None]:
    """The wait outlasts a process that only looks."""
    with store.lock(f"phase-{phase}", wait_seconds=0.5, busy=_busy(store, phase)):
        write_atomic(_holder(store, phase), run_id)
        try:
            yield
        finally:
            _holder(store, phase).unlink(missing_ok=True)


def require_free(store: Store, phase: str) -> None:
    if store.is_locked(f"phase-{phase}"):
        raise _busy(store, phase)


def _holder(store: Store, phase: str) -> Path:
    return store.cache / f"executing-{phase}.txt"


def _busy(store: Store, phase: str) -> FindoutError:
    holder = []
    with suppress(OSError):
        holder = [_holder(store, phase).read_text(encoding="utf-8")]
    return FindoutError(
        "already_running",
        f"{f'The run {holder[0]}' if holder else 'Another run'} is executing phase {phase} now.",
        f"Follow it with `{store.command('run', 'status', *holder)}`.",
    )
