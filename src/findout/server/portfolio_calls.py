"""A portfolio outlasts a tool call, so it runs in the background and a later call collects it."""

from functools import partial

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.research.portfolio.operations import run_portfolio
from findout.research.portfolio.ranking import Portfolio, portfolio_lines
from findout.server.jobs import Job, still_running
from findout.server.replies import fitted
from findout.store.workspace import Store

Wishes = tuple[Store, tuple[str, ...], str | None, int | None, bool]

_under_way: dict[Wishes, Job[Portfolio]] = {}


async def portfolio(context: Context, wishes: Wishes, seconds: float) -> CallToolResult:
    store, ids, topic, at_once, force = wishes
    if wishes not in _under_way:
        run = partial(run_portfolio, store, ids, topic=topic, concurrency=at_once, force=force)
        _under_way[wishes] = Job(lambda _: run(), "Advancing threads")
    job = _under_way[wishes]
    if not await job.ends_within(seconds, context):
        return still_running("research_portfolio", job.in_words)
    _under_way.pop(wishes, None)
    done = job.future.result()
    gates = ["Only a person can approve a gate. Do not run resume for them."] * bool(done.paused)
    return fitted(done.to_json() | {"status": "done"}, [*portfolio_lines(done), *gates])
