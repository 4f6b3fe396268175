"""Tools for executing plans, and the runs that do it."""

from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Budget, Offset, WaitSeconds
from findout.server.project.running import RETURNS, Backend, run_step
from findout.server.replies import fitted, off_loop
from findout.server.tools import REACHES_OUT, Reply, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "execute-phase", **RETURNS)
    async def execute_phase(
        context: Context,
        phase: Annotated[str, Field(description="The phase's number.")],
        claimed: Annotated[
            bool, Field(description="Also execute plans whose SUMMARY findout never checked.")
        ] = False,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Carry out a phase's plans, and merge only the work that passes its checks.

        A person approves the checks first. Then each task comes with a folder: edit the files
        there, and reply with thread_answer. findout commits, runs the checks and merges.
        """
        arguments = {"phase": phase, "claimed": claimed}
        return await run_step(
            context, store, wait_seconds, "execute-phase", arguments, backend=backend, budget=budget
        )

    @server.offer(REACHES_OUT, "quick", **RETURNS)
    async def quick(
        context: Context,
        task: Annotated[str, Field(description="What to do.")],
        checks: Annotated[
            list[str] | None, Field(description="Commands that must pass; one must fail now.")
        ] = None,
        may_change: Annotated[
            list[str] | None, Field(description="Existing tests that the work may change.")
        ] = None,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Do one task outside any phase, as execute_phase would: it merges only if it passes."""
        arguments = {"task": task, "checks": checks or [], "may_change": may_change or []}
        return await run_step(
            context, store, wait_seconds, "quick", arguments, backend=backend, budget=budget
        )

    @server.offer(REACHES_OUT, "autopilot", **RETURNS)
    async def autopilot(
        context: Context,
        phase_from: str | None = None,
        phase_to: str | None = None,
        milestone: Annotated[bool, Field(description="End by verifying the product.")] = False,
        dry_run: Annotated[bool, Field(description="Only show the steps.")] = False,
        skip_plan: bool = False,
        skip_execute: bool = False,
        skip_review: bool = False,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Plan, execute, review and verify each phase that is not done. It stops at one that fails.

        Reply to each ask or task with thread_answer. A person approves the checks.
        """
        from findout.project.course import Choices, Course

        choices = Choices(
            first=phase_from,
            last=phase_to,
            milestone=milestone,
            skip_plan=skip_plan,
            skip_execute=skip_execute,
            skip_review=skip_review,
        ).to_json()
        if dry_run:
            course = await off_loop(lambda: Course.of(store, **choices))
            return fitted(course.to_json(), course.lines())
        return await run_step(
            context,
            store,
            wait_seconds,
            "autopilot",
            choices,
            backend=backend,
            budget=budget,
            unattended=True,
        )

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
