"""Doing several things at once."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def together(do: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """All end before an error is raised, so that none writes to a journal that was let go.

    Not an executor, whose threads would hold up an exit on Ctrl-C until a model had answered.
    """

    def run(item: Item, future: Future[Result]) -> None:
        try:
            future.set_result(do(item))
        except BaseException as error:
            future.set_exception(error)

    futures: list[Future[Result]] = []
    for item in items:
        futures.append(Future())
        threading.Thread(target=run, args=(item, futures[-1]), daemon=True).start()
    for future in futures:
        future.exception()
    return [future.result() for future in futures]
