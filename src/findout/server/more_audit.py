"""The `more` tool for the chain of evidence."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import Offset
from findout.server.replies import fitted, off_loop
from findout.server.tools import READS, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(READS, "why", ok=bool, weakest=dict, nodes=list)
    async def why(
        id: Annotated[
            str,
            Field(
                description="`decision`, a candidate's slug, THREAD#N for a verdict, or the id of "
                "a finding, a thread or a survey."
            ),
        ],
        offset: Offset = 0,
    ) -> CallToolResult:
        """Show what something rests on, down to quotes and trials, and its weakest link."""
        from findout.audit.why import why as chain_under

        chain = await off_loop(chain_under, store, id)
        return fitted(chain.to_json(), chain.lines(), offset)
