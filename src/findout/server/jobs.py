"""Work that may outlast a tool call. It goes on in the server, and a later call collects it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

import anyio
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.server.replies import reply
from findout.store.errors import plain_os_errors

Result = TypeVar("Result")
Note = Callable[[str, int, int], None]

_POLL_SECONDS = 0.05


class Job(Generic[Result]):
    """Starts at once. `work` notes what it is doing, how much is done, and of how much."""

    def __init__(self, work: Callable[[Note], Result], doing: str) -> None:
        self.future: Future[Result] = Future()
        self.progress = doing, 0, 0
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    @property
    def in_words(self) -> str:
        doing, done, total = self.progress
        return f"{doing}: {done} of {total}" if total else doing

    async def ends_within(self, seconds: float, context: Context) -> bool:
        started, reported = time.monotonic(), self.progress
        while not self.future.done() and time.monotonic() - started < seconds:
            await anyio.sleep(_POLL_SECONDS)
            if self.progress != reported:
                reported = self.progress
                await context.report_progress(time.monotonic() - started, None, self.in_words)
        return self.future.done()

    def _note(self, doing: str, done: int, total: int) -> None:
        self.progress = doing, done, total

    def _run(self, work: Callable[[Note], Result]) -> None:
        try:
            with plain_os_errors():
                self.future.set_result(work(self._note))
        except Exception as error:  # for whoever asks for the result
            self.future.set_exception(error)


def still_running(tool: str, doing: str) -> CallToolResult:
    advice = f"Call {tool} again with the same arguments. The work goes on."
    return reply(f"{doing}.\nNext: {advice}", {"status": "running", "next": advice})
