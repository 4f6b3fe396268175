"""Moving a project's run on in a process of its own."""

from contextlib import AbstractContextManager

from findout.project.runs import operations
from findout.project.runs.history import held, lock_name
from findout.research import worker
from findout.research.attendant import Attendant
from findout.store.workspace import Store


def handing_over(store: Store) -> AbstractContextManager[worker.Leave]:
    return worker.handing_over(store, lock_name, __name__)


def _carry_on(store: Store, run_id: str) -> None:
    with held(store, run_id) as history:
        worker.signal_ready()
        operations.advance(history, Attendant())


if __name__ == "__main__":
    worker.work(_carry_on)
