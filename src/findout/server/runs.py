"""The `runs` toolset."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS
from findout.store.workspace import Store

_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False)


def register(server: MCPServer, store: Store) -> None:
    @server.tool(annotations=_WRITES, structured_output=False)
    async def survey_start(
        context: Context,
        question: Annotated[str, Field(description="What to find out.")],
        sources: Annotated[
            list[str] | str | None, Field(description="Paths to survey, offline.")
        ] = None,
        web: Annotated[bool, Field(description="With sources, search too.")] = False,
        backend: Annotated[str | None, Field(description="Default: configured, or you.")] = None,
        budget: Annotated[str | None, Field(description="E.g. 20calls,10m.")] = None,
        wait_seconds: Annotated[
            float, Field(ge=0, le=300, description="Before replying.")
        ] = WAIT_SECONDS,
    ) -> CallToolResult:
        """Survey what is known, into a report with checked citations. Follow each `next`."""
        from findout.server import runs_calls as calls

        paths = [sources] if isinstance(sources, str) else sources or []
        return await calls.start(
            context, store, wait_seconds, question, paths, web, backend, budget
        )
