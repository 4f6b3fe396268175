"""The `more` tools that start or continue a run."""

from pathlib import Path
from typing import Any

from mcp.types import CallToolResult

from findout.agents.choose import HOST, configured_backend, require_agent_may_choose
from findout.project.runs.history import is_run
from findout.research import operations
from findout.research.attendant import Attendant
from findout.research.synthesis import run as synthesis
from findout.research.text import pending_lines
from findout.research.worker import run_detached
from findout.server.project import run_calls
from findout.server.replies import fitted
from findout.store.errors import FindoutError
from findout.store.imprint import read_for_showing
from findout.store.workspace import Store
from findout.survey.run import operations as surveys
from findout.survey.run.history import is_survey

_NO_GATE = "no gate was shown"


def resume(
    store: Store, run_id: str, budget: str | None, backend: str | None, abandon: bool
) -> None:
    """It may reject a gate, but never approves one."""
    require_agent_may_choose(backend, store.config())
    if is_run(store, run_id):
        run_calls.resume(store, run_id, budget, backend, abandon)
        return
    if not is_survey(store, run_id):
        run_id = operations.resume(
            store,
            run_id,
            lambda _: None,
            how="unattended",
            approve=not abandon,
            gate_id=None if abandon else _NO_GATE,
            backend=backend,
            budget=budget,
            by_agent=True,
        ).id
    elif abandon:
        raise FindoutError("usage", "Only a thread can be abandoned.", "Leave the survey as it is.")
    else:
        surveys.resume(store, run_id, lambda _: None, backend=backend, budget=budget, by_agent=True)
    run_detached(store, run_id)


def synthesize(
    store: Store, topic: str, backend: str | None, seed: bool, budget: str | None, offset: int
) -> CallToolResult:
    """Seeding needs a model, and here that is the caller unless one is configured."""
    require_agent_may_choose(backend, store.config())
    backend = backend or configured_backend(store.config()) or (HOST if seed else None)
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
