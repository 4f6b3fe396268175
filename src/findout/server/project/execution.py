"""Tools for executing plans, and the runs that do it."""

from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Offset, WaitSeconds
from findout.server.project.running import RETURNS
from findout.server.replies import off_loop
from findout.server.tools import REACHES_OUT, Reply, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "run status", "run resume", **RETURNS)
    async def run_status(
        context: Context,
        id: Annotated[str | None, Field(description="A run's id. Leave out to list.")] = None,
        retry: Annotated[bool, Field(description="Go on with a run that stopped.")] = False,
        ask: Annotated[str | None, Field(description="Show this one of a `queue`.")] = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
        offset: Offset = 0,
    ) -> Reply:
        """Show a run of a project's step, and what it waits for. Poll while it runs.

        If it waits at a gate and the client can ask the person, this asks them.
        """
        from findout.server.project import run_calls

        if id is None:
            return await off_loop(run_calls.listing, store, offset)
        return await run_calls.status(context, store, wait_seconds, id, retry, ask, offset)
