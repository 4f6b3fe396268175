"""Seeing a worker's run through a tool call: wait a while, and ask the person at each gate."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import anyio
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult

from findout.research.pending import Gate, Pending
from findout.research.steering.checkpoint import Checkpoint
from findout.server import elicitation
from findout.server.replies import off_loop
from findout.server.tools import Reply

_POLL_SECONDS = 0.05
_PROGRESS_SECONDS = 1.0


class Waits(Protocol):
    @property
    def pending(self) -> Pending | None: ...


View = TypeVar("View", bound=Waits)


@dataclass(frozen=True)
class Attended(Generic[View]):
    """One kind of run. `approve` records a person's decision, and hands the run to a worker."""

    is_running: Callable[[str], bool]
    status: Callable[[str], View]
    progress: Callable[[View], str | None]
    approve: Callable[[elicitation.Decision], None]
    reply: Callable[[View], CallToolResult]

    async def attend(self, context: Context, wait: float, begin: Callable[[], str]) -> Reply:
        """`begin` does the call's operation, and gives the run's id."""
        called = time.monotonic()  # progress has to grow through the whole call, gates and all
        decision = elicitation.returned_decision(context)
        # In the second half of a round trip, the first half has already done the operation.
        run_id = decision.thread_id if decision else await off_loop(begin)
        while True:
            if decision and decision.approved:
                await off_loop(self.approve, decision)
            run = await self._settled(context, run_id, wait, called)
            declined = decision is not None and not decision.approved
            waiting = None if declined or not elicitation.can_ask(context) else run.pending
            if not isinstance(waiting, Gate | Checkpoint):
                return self.reply(run)
            asked = await elicitation.ask(context, run_id, waiting)
            if isinstance(asked, InputRequiredResult):
                return asked
            decision = asked

    async def _settled(self, context: Context, run_id: str, wait: float, called: float) -> View:
        """The run once it stops running, or as it is after `wait` seconds."""
        started = reported = time.monotonic()
        while time.monotonic() - started < wait and await off_loop(self.is_running, run_id):
            await anyio.sleep(_POLL_SECONDS)
            if time.monotonic() - reported > _PROGRESS_SECONDS:
                reported = time.monotonic()
                if message := self.progress(await off_loop(self.status, run_id)):
                    await context.report_progress(reported - called, None, message)
        return await off_loop(self.status, run_id)
