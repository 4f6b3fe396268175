"""The `audit` tool's call. Code runs again only if the client's person approves its gate."""

from functools import partial

from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult

from findout.audit import operations
from findout.audit.text import audit_lines
from findout.research.attendant import Attendant
from findout.research.pending import Gate
from findout.server import elicitation
from findout.server.elicitation import Decision
from findout.server.replies import fitted, off_loop
from findout.server.tools import Reply
from findout.store.workspace import Store


class _Decided(Attendant):
    """Approves just the gate that the person saw: if a script has changed since, it is another."""

    def __init__(self, decision: Decision | None) -> None:
        self._decision = decision

    def decide(self, gate: Gate) -> bool | None:
        decision = self._decision
        return decision is not None and decision.approved and decision.gate_id == gate.id


async def audit(context: Context, store: Store, rerun: bool, refetch: bool, offset: int) -> Reply:
    decision = elicitation.returned_decision(context) if rerun else None
    run = partial(operations.audit, store, rerun=rerun)
    may_ask = rerun and decision is None and elicitation.can_ask(context)
    if may_ask and (waiting := (await off_loop(run)).pending):
        asked = await elicitation.ask(context, "audit", Gate(**waiting))
        if isinstance(asked, InputRequiredResult):
            return asked
        decision = asked
    found = await off_loop(partial(run, refetch=refetch, attendant=_Decided(decision)))
    content = found.to_json()
    if found.pending:  # its text is in the pages
        content["pending"] = {key: found.pending[key] for key in ("id", "kind", "gate")}
    return fitted(content, audit_lines(found, in_full=True), offset)
