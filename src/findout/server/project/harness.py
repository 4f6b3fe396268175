"""Tools for the harness, and the share that findout wrote."""

from functools import partial
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Budget, Offset, WaitSeconds
from findout.server.project.running import RETURNS, Backend, run_step
from findout.server.replies import fitted, off_loop
from findout.server.tools import REACHES_OUT, READS, REPLACES, Reply, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(
        REACHES_OUT, "harness round", "evolve", **RETURNS | {"next": str | None}, round=dict
    )
    async def harness_round(
        context: Context,
        dry_run: Annotated[bool, Field(description="Only gather the lessons.")] = False,
        full_eval: Annotated[bool, Field(description="Also run harness.full_checks.")] = False,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Mine past runs for lessons, and propose one patch to the project's overrides. Code checks
        it, and leaves it on a branch for the person unless they set harness.autonomy to auto."""
        from findout.project.harness import steps

        arguments = {"auto": False, "full_eval": full_eval}
        if ended := await off_loop(
            partial(steps.without_a_model, store, arguments, dry_run=dry_run)
        ):
            return fitted(ended.to_json(), ended.lines())
        return await run_step(
            context, store, wait_seconds, steps.ROUND, arguments, backend=backend, budget=budget
        )

    @server.offer(READS, "harness status", rounds=list, overrides=list)
    async def harness_status(offset: Offset = 0) -> CallToolResult:
        """List the harness's rounds, and the overrides that are in effect."""
        from findout.project.harness.status import status

        found = await off_loop(status, store)
        return fitted(found.to_json(), found.lines(), offset)

    @server.offer(REPLACES, "harness revert", **RETURNS, round=dict)
    async def harness_revert(
        context: Context, round_id: str, wait_seconds: WaitSeconds = WAIT_SECONDS
    ) -> Reply:
        """Undo a merged harness round with one commit."""
        from findout.project.harness import steps

        return await run_step(context, store, wait_seconds, steps.REVERT, {"round_id": round_id})

    @server.offer(READS, "harness conversion", lessons_converted=int, recurrence=list)
    async def harness_conversion(offset: Offset = 0) -> CallToolResult:
        """Measure whether recorded lessons changed the overrides, and then later runs."""
        from findout.project.harness.conversion import conversion

        found = await off_loop(conversion, store)
        return fitted(found.to_json(), found.lines(), offset)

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
