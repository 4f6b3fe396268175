"""The `more` tools for memory, the portfolio, papers and the chain of evidence."""

from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Offset, WaitSeconds
from findout.server.replies import fitted, off_loop
from findout.server.tools import REACHES_OUT, READS, WRITES, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    _reports(server, store)
    _dead_ends(server, store)
    _why(server, store)


def _reports(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "research portfolio", status=str, threads=list, report=str)
    async def research_portfolio(
        context: Context,
        ids: Annotated[list[str] | None, Field(description="Default: every thread.")] = None,
        topic: Annotated[str | None, Field(description="Those that a synthesis seeded.")] = None,
        concurrency: int | None = None,
        force: Annotated[bool, Field(description="Also go on with those that failed.")] = False,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> CallToolResult:
        """Advance several threads at once, and rank them. This never approves a gate. While its
        status is `running`, call it again with the same arguments."""
        from findout.server.portfolio_calls import portfolio

        wishes = (store, tuple(ids or ()), topic, concurrency, force)
        return await portfolio(context, wishes, wait_seconds)

    @server.offer(WRITES, "research report", paper=str | None, figures=list)
    async def research_paper(id: str, offset: Offset = 0) -> CallToolResult:
        """Write a finished thread's PAPER.md and figures from its record, and read the paper."""
        from findout.research.paper import operations
        from findout.store.imprint import read_for_showing

        done, _ = await off_loop(operations.report, store, id)
        text = read_for_showing(Path(done.paper)) if done.paper else operations.READ_ONLY
        keys = {"id", "status", "paper", "figures"}
        return fitted(done.model_dump(mode="json", include=keys), [text], offset)


def _dead_ends(server: Server, store: Store) -> None:
    @server.offer(READS, "dead-end list", dead_ends=list)
    async def dead_end_list(offset: Offset = 0) -> CallToolResult:
        """List what was refuted, with what refuted it. Only a person can retire an entry."""
        from findout.memory import operations

        found = await off_loop(operations.list_dead_ends, store)
        lines = operations.entry_lines(found.dead_ends) or ["No dead ends."]
        return fitted(found.to_json(), lines, offset)

    @server.offer(READS, "dead-end check", ok=bool, dead_ends=list)
    async def dead_end_check(statement: str) -> CallToolResult:
        """Say whether a hypothesis repeats a dead end, before you spend anything on it."""
        from findout.memory import operations

        checked = await off_loop(operations.check, store, statement)
        return fitted(checked.to_json(), operations.checked_lines(checked))

    @server.offer(WRITES, "dead-end add", slug=str, status=str, action=str)
    async def dead_end_add(
        approach: str,
        phase: Annotated[str, Field(description="Where it was tried.")],
        evidence: Annotated[list[str], Field(description="What refuted it.", min_length=1)],
        notes: str | None = None,
    ) -> CallToolResult:
        """Record an approach that was refuted outside a thread. Never one that is undecided."""
        from findout.memory import operations

        entry = await off_loop(operations.add, store, approach, phase, evidence, "falsified", notes)
        return fitted(entry.to_json(), [entry.in_words])


def _why(server: Server, store: Store) -> None:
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
