"""The `more` tools for memory, the portfolio and papers."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import Offset
from findout.server.replies import fitted, off_loop
from findout.server.tools import READS, WRITES, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    _dead_ends(server, store)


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
