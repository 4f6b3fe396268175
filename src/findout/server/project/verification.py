"""Tools for reviewing, evaluating and verifying. A person's own checks have none."""

from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Budget, WaitSeconds
from findout.server.project.running import RETURNS, Backend, run_step
from findout.server.tools import REACHES_OUT, Reply, Server
from findout.store.workspace import Store

Phase = Annotated[str | int, Field(description='The phase\'s number, such as 2 or "2.1".')]


def register(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "review phase", **RETURNS)
    async def review_phase(
        context: Context,
        phase: Phase,
        since: Annotated[str | None, Field(description="A commit to start the diff at.")] = None,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Review a phase's diff against its plans, then for quality. It makes nothing pass."""
        arguments = {"phase": phase, "since": since}
        return await run_step(
            context, store, wait_seconds, "review", arguments, backend=backend, budget=budget
        )

    @server.offer(REACHES_OUT, "eval", "eval-report", **RETURNS)
    async def eval_phase(
        context: Context, phase: Phase, wait_seconds: WaitSeconds = WAIT_SECONDS
    ) -> Reply:
        """Measure a phase against its baseline and targets, into EVAL.md and BENCHMARKS.md."""
        return await run_step(context, store, wait_seconds, "eval", {"phase": phase})

    @server.offer(REACHES_OUT, "verify-phase", **RETURNS)
    async def verify_phase(
        context: Context, phase: Phase, wait_seconds: WaitSeconds = WAIT_SECONDS
    ) -> Reply:
        """Run a phase's checks on the main branch, and resolve its reflections to verdicts."""
        return await run_step(context, store, wait_seconds, "verify-phase", {"phase": phase})

    @server.offer(REACHES_OUT, "refine", **RETURNS)
    async def refine_phase(
        context: Context,
        phase: Phase,
        rounds: Annotated[int | None, Field(ge=1, le=20, description="At most.")] = None,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Critique and refine a finished phase. A round that makes anything worse is reverted."""
        arguments = {"phase": phase, "rounds": rounds}
        return await run_step(
            context, store, wait_seconds, "refine", arguments, backend=backend, budget=budget
        )

    @server.offer(REACHES_OUT, "integrate", **RETURNS)
    async def integrate(context: Context, wait_seconds: WaitSeconds = WAIT_SECONDS) -> Reply:
        """Run every phase's checks, and the deferred ones, on the head of the main branch."""
        return await run_step(context, store, wait_seconds, "integrate", {})

    @server.offer(REACHES_OUT, "verify-product", **RETURNS)
    async def verify_product(context: Context, wait_seconds: WaitSeconds = WAIT_SECONDS) -> Reply:
        """Say whether the product is done, and if not, why. Only a person closes their checks."""
        return await run_step(context, store, wait_seconds, "verify-product", {})
