"""A synthesis's tool calls. It is short, so it needs no worker."""

from pathlib import Path
from typing import Any

from mcp.types import CallToolResult

from findout.agents.choose import require_agent_may_choose
from findout.research.attendant import Attendant
from findout.research.synthesis import run as synthesis
from findout.research.text import pending_lines
from findout.server.replies import fitted
from findout.store.imprint import read_for_showing
from findout.store.workspace import Store


def synthesize(
    store: Store, topic: str, backend: str | None, seed: bool, budget: str | None, offset: int
) -> CallToolResult:
    require_agent_may_choose(backend, store.config())
    done = synthesis.synthesize(
        store, topic, Attendant(), backend=backend, seed=seed, budget=budget, by_agent=True
    )
    return _reply(done, offset)


def answer(store: Store, run_id: str, given: dict[str, Any], ask: str | None) -> CallToolResult:
    return _reply(synthesis.answer(store, run_id, given, Attendant(), ask), 0)


def _reply(done: synthesis.Synthesis, offset: int) -> CallToolResult:
    if done.pending:
        call = f'Call thread_answer with id="{done.id}", ask="{done.pending.id}" and your answer.'
        shown = done.to_json() | {"next": call, "pending": {"id": done.pending.id, "kind": "ask"}}
        return fitted(shown, [call, "", *pending_lines(done.pending)], offset)
    return fitted(done.to_json(), [read_for_showing(Path(done.document or ""))], offset)
