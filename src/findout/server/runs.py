"""The `runs` toolset."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Budget, WaitSeconds
from findout.server.tools import REACHES_OUT, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "survey start", id=str, status=str, pending=dict | None, next=str)
    async def survey_start(
        context: Context,
        question: Annotated[str, Field(description="What to find out.")],
        sources: Annotated[
            list[str] | str | None, Field(description="Paths to survey, offline.")
        ] = None,
        web: Annotated[bool, Field(description="With sources, search too.")] = False,
        backend: Annotated[str | None, Field(description="Default: configured, or you.")] = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> CallToolResult:
        """Survey what is known, into a report with checked citations. Follow each `next`."""
        from findout.server import runs_calls as calls

        paths = [sources] if isinstance(sources, str) else sources or []
        return await calls.start(
            context, store, wait_seconds, question, paths, web, backend, budget
        )
