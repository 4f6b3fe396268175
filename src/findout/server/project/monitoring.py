"""Tools for where a project stands: progress, drift, the genome."""

from typing import Annotated, Literal

from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import Offset
from findout.server.replies import fitted, off_loop
from findout.server.tools import READS, WRITES, Server
from findout.store.errors import FindoutError
from findout.store.workspace import Store

_VIEWS = ("progress show", "progress dashboard", "progress health", "progress phase")
_GENOME = ("genome show", "genome init", "genome add", "genome snapshot")
_STATE = ("state show", "state add-decision", "state add-blocker", "state resolve-blocker")


def register(server: Server, store: Store) -> None:
    _looking(server, store)
    _remembering(server, store)


def _looking(server: Server, store: Store) -> None:
    @server.offer(READS, *_VIEWS, next=str | None, percent=int, phases=list, problems=list)
    async def progress(
        view: Literal["summary", "dashboard", "health"] = "summary",
        phase: Annotated[str | None, Field(description="Show this phase alone.")] = None,
        offset: Offset = 0,
    ) -> CallToolResult:
        """Show where the project stands, and its next step. Only what findout has checked is done.

        `dashboard` adds reflections and drift. `health` lists what is wrong with the files.
        """
        from findout.project.monitoring import details, text
        from findout.project.monitoring.progress import progress

        if phase is not None:
            detail = await off_loop(details.phase_detail, store, phase)
            return fitted(detail.to_json(), text.phase_lines(detail), offset)
        if view == "health":
            health = await off_loop(details.health, store)
            return fitted(health.to_json(), text.health_lines(health), offset)
        if view == "dashboard":
            board = await off_loop(details.dashboard, store)
            content = board.model_dump(mode="json", exclude={"drift": {"causes"}})
            return fitted(content, text.dashboard_lines(board), offset)
        found = await off_loop(progress, store)
        return fitted(found.to_json(), text.progress_lines(found), offset)

    @server.offer(READS, "drift", weighted=float, exceeded=bool, causes=list)
    async def drift(offset: Offset = 0) -> CallToolResult:
        """Score how far recent work is from the project's goal and constraints, with the causes."""
        from findout.project.monitoring import drift, text

        found = await off_loop(drift.drift, store)
        return fitted(found.to_json(), text.drift_lines(found), offset)


def _remembering(server: Server, store: Store) -> None:
    @server.offer(WRITES, *_GENOME, heuristics=list, snapshots=list, changed=bool)
    async def genome(
        action: Literal["show", "init", "add", "snapshot"] = "show",
        heuristic: Annotated[str, Field(description="For add: a rule of thumb.")] = "",
        offset: Offset = 0,
    ) -> CallToolResult:
        """Read or add to the heuristics that the planner reads. Nothing is ever removed."""
        from findout.project.monitoring import genome

        if action == "add":
            found = await off_loop(genome.add_heuristic, store, heuristic)
        else:
            _refuse_unused(heuristic, "A heuristic", "add")
            do = {"show": genome.show, "init": genome.init, "snapshot": genome.snapshot}[action]
            found = await off_loop(do, store)
        return fitted(found.to_json(), found.lines, offset)

    @server.offer(WRITES, *_STATE, decisions=list, blockers=list)
    async def state(
        action: Literal["show", "add_decision", "add_blocker", "resolve_blocker"] = "show",
        text: Annotated[str, Field(description="The decision or the blocker.")] = "",
        rationale: str = "",
        phase: str = "",
        offset: Offset = 0,
    ) -> CallToolResult:
        """Read STATE.md, or record in it a decision or something that blocks the project."""
        from findout.project.monitoring import notes

        if action == "show":
            _refuse_unused(text, "A text", "add_decision, add_blocker or resolve_blocker")
            found = await off_loop(notes.show, store)
        elif action == "add_decision":
            found = await off_loop(notes.add_decision, store, text, rationale, phase)
        else:
            do = notes.add_blocker if action == "add_blocker" else notes.resolve_blocker
            found = await off_loop(do, store, text)
        return fitted(found.to_json(), found.lines, offset)

    @server.offer(WRITES, "dead-end promote-from-phase", dry_run=bool, entries=list)
    async def dead_end_promote(phase: str, dry_run: bool = False) -> CallToolResult:
        """Make dead ends of a verified phase's falsified hypotheses. It only shows the entries,
        unless the person has set research_gates.auto_promote_falsified."""
        from findout.project.monitoring import reflections

        found = await off_loop(
            lambda: reflections.promote_from_phase(store, phase, dry_run=dry_run)
        )
        return fitted(found.to_json(), found.lines or [reflections.NOTHING_FALSIFIED])


def _refuse_unused(given: str, name: str, actions: str) -> None:
    if given:
        raise FindoutError("usage", f"{name} needs an action.", f"Set action to {actions}.")
