"""Tools for the harness, and the share that findout wrote."""

from functools import partial
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from findout.server.replies import fitted, off_loop
from findout.server.tools import READS, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(READS, "singularity", window=str, singularity_pct=float, findout_pct=float)
    async def singularity(
        since: Annotated[str | None, Field(description="A git ref. Default: the last tag.")] = None,
        all: Annotated[bool, Field(description="The whole history.")] = False,
        by_iteration: bool = False,
    ) -> CallToolResult:
        """Compute from git the share of added lines that findout wrote."""
        from findout.project.singularity import singularity

        found = await off_loop(
            partial(singularity, store, since, everything=all, by_iteration=by_iteration)
        )
        return fitted(found.to_json(), found.lines())
