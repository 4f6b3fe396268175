"""The `audit` tool's call. Code runs again only if the client's person approves its gate."""

import math
from datetime import UTC, datetime

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult

from findout.audit import operations
from findout.audit.results import Audit
from findout.audit.text import audit_lines
from findout.lab.experiment import Tally
from findout.research.attendant import Attendant
from findout.research.pending import Gate
from findout.server import elicitation
from findout.server.elicitation import Decision
from findout.server.jobs import Job, Note, still_running
from findout.server.replies import fitted, off_loop
from findout.server.tools import Reply
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

Wishes = tuple[Store, bool, bool]

# A call that timed out and is made again joins its audit, and a later page is of the same one.
_under_way: dict[Wishes, Job[tuple[str, Audit]]] = {}
_latest: dict[Wishes, tuple[str, Audit]] = {}


class _Decided(Attendant):
    """Approves just the gate that the person saw: if a script has changed since, it is another."""

    def __init__(self, decision: Decision | None, tell: Note) -> None:
        self._decision, self._tell, self._verdict = decision, tell, ""

    def decide(self, gate: Gate) -> bool | None:
        decision = self._decision
        return decision is not None and decision.approved and decision.gate_id == gate.id

    def note(self, text: str) -> None:
        self._verdict = shorten(one_line(text), 150)

    def trial(self, tally: Tally) -> None:
        self._tell(f"Trials for {self._verdict}", len(tally.trials), tally.most_trials)


async def audit(
    context: Context, store: Store, rerun: bool, refetch: bool, wait: float | None, offset: int
) -> Reply:
    wishes = store, rerun, refetch
    if not (rerun or refetch):
        return _reply(*await off_loop(_audit, wishes, None), offset)
    if offset and wishes in _latest:
        return _reply(*_latest[wishes], offset)
    decision = elicitation.returned_decision(context)
    if rerun and not decision and wishes not in _under_way and elicitation.can_ask(context):
        _, unapproved = await off_loop(_audit, (store, True, False), None)
        if unapproved.pending:
            asked = await elicitation.ask(context, "audit", Gate(**unapproved.pending))
            if isinstance(asked, InputRequiredResult):
                return asked
            decision = asked
    if wishes not in _under_way:
        _under_way[wishes] = Job(lambda tell: _audit(wishes, _Decided(decision, tell)), "Auditing")
    job = _under_way[wishes]
    if not await job.ends_within(math.inf if wait is None else wait, context):
        return still_running("audit", job.in_words)
    _under_way.pop(wishes, None)
    _latest[wishes] = job.future.result()
    return _reply(*_latest[wishes], offset)


def _audit(wishes: Wishes, attendant: Attendant | None) -> tuple[str, Audit]:
    """With when it read the files, since its result may be collected much later."""
    store, rerun, refetch = wishes
    started = datetime.now(UTC).isoformat(timespec="seconds")
    return started, operations.audit(store, rerun=rerun, refetch=refetch, attendant=attendant)


def _reply(started: str, found: Audit, offset: int) -> CallToolResult:
    content = found.to_json() | {"status": "done", "started": started}
    if found.pending:  # its text is in the pages
        content["pending"] = {key: found.pending[key] for key in ("id", "kind", "gate")}
    as_of = [f"The files were read at {started}."] * bool(found.reruns or found.refetched)
    return fitted(content, [*audit_lines(found, in_full=True), *as_of], offset)
