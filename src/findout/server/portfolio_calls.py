"""A portfolio outlasts a tool call, so it runs in the background and a later call collects it."""

import threading
from concurrent.futures import Future, wait

from mcp.types import CallToolResult

from findout.research.portfolio.operations import run_portfolio
from findout.research.portfolio.ranking import Portfolio, portfolio_lines
from findout.server.replies import fitted, reply
from findout.store.workspace import Store

Wishes = tuple[Store, tuple[str, ...], str | None, int | None, bool]

_under_way: dict[Wishes, Future[Portfolio]] = {}


def portfolio(wishes: Wishes, seconds: float) -> CallToolResult:
    new: Future[Portfolio] = Future()
    if (future := _under_way.setdefault(wishes, new)) is new:
        threading.Thread(target=_run, args=(wishes, new), daemon=True).start()
    if not wait([future], seconds).done:
        advice = "Call research_portfolio again with the same arguments. The work goes on."
        return reply(advice, {"status": "running", "next": advice})
    _under_way.pop(wishes, None)
    done = future.result()
    gates = ["Only a person can approve a gate. Do not run resume for them."] * bool(done.paused)
    return fitted(done.to_json() | {"status": "done"}, [*portfolio_lines(done), *gates])


def _run(wishes: Wishes, future: Future[Portfolio]) -> None:
    store, ids, topic, at_once, force = wishes
    try:
        future.set_result(run_portfolio(store, ids, topic=topic, concurrency=at_once, force=force))
    except Exception as error:
        future.set_exception(error)
