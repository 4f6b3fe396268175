"""Doing several things at once."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_WIND_UP = 3


def together(
    do: Callable[[Item], Result], items: Iterable[Item], cancel: Callable[[], None] = lambda: None
) -> list[Result]:
    """All end before an error is raised, so that none writes to a journal that was let go.

    Not an executor, whose threads would hold up an exit on Ctrl-C until a model had answered.
    """

    def run(item: Item, future: Future[Result]) -> None:
        try:
            future.set_result(do(item))
        except BaseException as error:
            future.set_exception(error)

    futures: list[Future[Result]] = []
    try:
        for item in items:
            futures.append(Future())
            threading.Thread(target=run, args=(item, futures[-1]), daemon=True).start()
        wait(futures)
    except KeyboardInterrupt:
        cancel()
        wait(futures, _SECONDS_TO_WIND_UP)
        raise
    return [future.result() for future in futures]
