"""Tools for planning a project and its phases."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Budget, Offset, WaitSeconds
from findout.server.project.running import RETURNS, Backend, run_step
from findout.server.replies import fitted, off_loop
from findout.server.tools import REACHES_OUT, READS, WRITES, Reply, Server
from findout.store.workspace import Store

Phase = Annotated[str, Field(description="The phase's number.")]
Texts = list[str] | None


def register(server: Server, store: Store) -> None:
    _register_start(server, store)
    _register_roadmap(server, store)
    _register_phase(server, store)


def _register_start(server: Server, store: Store) -> None:
    @server.offer(WRITES, "init", written=list, standing_checks=list, warnings=list, next=str)
    async def init(
        goal: Annotated[str, Field(description="What the project is for.")] = "",
        document: Annotated[str | None, Field(description="Or a file that says so.")] = None,
        name: str = "",
        requirements: Texts = None,
        constraints: Texts = None,
    ) -> CallToolResult:
        """Start an engineering project in the workspace. Overwrites nothing. Show the person its
        standing checks and warnings."""
        from findout.project.planning import init as starting

        brief = starting.Brief(goal, name, requirements or (), constraints or ())
        if document:
            brief = await off_loop(starting.from_document, store.locate(document), brief)
        done = await off_loop(starting.initialise, store, brief)
        return fitted(done.to_json(), done.lines())

    @server.offer(READS, "init", workflow=str, project_exists=bool, roadmap_exists=bool)
    async def workflow_context(
        workflow: Annotated[str, Field(description="Such as new-project or plan-phase.")],
        argument: Annotated[str, Field(description="A phase's number, or a topic.")] = "",
    ) -> CallToolResult:
        """The files, settings and plans that one of a project's steps would start from."""
        from findout.project.planning import context

        return fitted(await off_loop(context.workflow_context, store, workflow, argument))

    @server.offer(WRITES, "tutorial", folder=str, files=list)
    async def tutorial() -> CallToolResult:
        """Write the project tutorial's small program and its answers into findout-tutorial/."""
        from findout.project.planning.tutorial import write_tutorial

        return fitted((await off_loop(write_tutorial, store.root / "findout-tutorial")).to_json())

    @server.offer(REACHES_OUT, "feasibility", **RETURNS)
    async def feasibility(
        context: Context,
        method: Annotated[str, Field(description="What might be used.")],
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Judge a method's dependencies, scale, licence and infrastructure. Follow each `next`."""
        given = ("feasibility", {"method": method})
        return await run_step(context, store, wait_seconds, *given, backend=backend, budget=budget)

    @server.offer(REACHES_OUT, "product-plan", **RETURNS)
    async def product_plan(
        context: Context,
        goal: Annotated[str, Field(description="Default: PROJECT.md's.")] = "",
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Turn the goal into requirements, and targets that can be checked. Follow each `next`."""
        given = ("product-plan", {"goal": goal})
        return await run_step(context, store, wait_seconds, *given, backend=backend, budget=budget)


def _register_roadmap(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "roadmap plan", **RETURNS)
    async def roadmap(
        context: Context,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Add phases for the requirements that none covers. Follow each `next`."""
        from findout.project.planning.roadmap import needs_phases

        if not await off_loop(needs_phases, store):
            return await roadmap_show()
        return await run_step(
            context, store, wait_seconds, "roadmap", {}, backend=backend, budget=budget
        )

    @server.offer(READS, "roadmap show", phases=list, uncovered=list, next=str)
    async def roadmap_show(offset: Offset = 0) -> CallToolResult:
        """The roadmap's phases, and any requirement that none of them covers."""
        from findout.project.planning.roadmap import show

        shown = await off_loop(show, store)
        return fitted(shown.to_json(), shown.lines(), offset)

    @server.offer(WRITES, "roadmap add", "roadmap insert", added=list, uncovered=list, next=str)
    async def roadmap_add(
        name: str,
        goal: str | None = None,
        after: Annotated[str | None, Field(description="To insert it: a phase's number.")] = None,
        depends_on: Annotated[Texts, Field(description="Default: the phase before.")] = None,
        requirements: Annotated[Texts, Field(description="The ids that it covers.")] = None,
        criteria: Annotated[Texts, Field(description="Signs of its success.")] = None,
    ) -> CallToolResult:
        """Add one phase to the roadmap: last, or after another. No phase is renumbered."""
        from findout.project.planning.roadmap import add

        shown = await off_loop(add, store, name, goal, after, depends_on, requirements, criteria)
        return fitted(shown.to_json(), shown.lines())


def _register_phase(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "research-phase", **RETURNS)
    async def research_phase(
        context: Context,
        phase: Phase,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Write a phase's RESEARCH.md from the library, with located quotes. Follow each `next`."""
        given = ("research-phase", {"phase": phase})
        return await run_step(context, store, wait_seconds, *given, backend=backend, budget=budget)

    @server.offer(REACHES_OUT, "plan-phase", **RETURNS)
    async def plan_phase(
        context: Context,
        phase: Phase,
        research_only: bool = False,
        eval_only: Annotated[bool, Field(description="Only check its plans.")] = False,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Plan a phase, or check the plans that it has. Follow each `next`."""
        from findout.project.planning.phase import step_for

        only = {"research_only": research_only, "eval_only": eval_only}
        given = (await off_loop(lambda: step_for(store, phase, **only)), {"phase": phase})
        return await run_step(context, store, wait_seconds, *given, backend=backend, budget=budget)

    @server.offer(REACHES_OUT, "iterate", **RETURNS)
    async def iterate(
        context: Context,
        phase: Phase,
        survey: Annotated[bool, Field(description="Research it again first.")] = False,
        backend: Backend = None,
        budget: Budget = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """After a miss, replace a phase's unmerged plans. Only a person can lower a target or
        accept the miss, with `findout iterate`."""
        given = ("iterate", {"phase": phase, "survey": survey})
        return await run_step(context, store, wait_seconds, *given, backend=backend, budget=budget)
