"""Asking the person at a gate, in whichever way the client's protocol version has.

The SDK's `Resolve(Elicit)` asks before a tool runs, but a gate only appears while it does.
"""

from dataclasses import dataclass

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from findout.research.pending import Gate

# From this version on, a tool returns its question, and is called again with the reply.
_ROUND_TRIP_VERSION = "2026-07-28"
_KEY = "gate"
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve"}},
    "required": ["approve"],
}


@dataclass(frozen=True)
class Decision:
    thread_id: str
    gate_id: str
    approved: bool


def can_ask(context: Context) -> bool:
    capabilities = context.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


async def ask(context: Context, thread_id: str, gate: Gate) -> Decision | InputRequiredResult:
    message = f"{gate.shown}\n\nApprove?"
    if (context.protocol_version or "") >= _ROUND_TRIP_VERSION:
        request = ElicitRequest(
            params=ElicitRequestFormParams(message=message, requested_schema=_FORM)
        )
        # The SDK seals this state, so a client cannot turn a yes toward another gate.
        return InputRequiredResult(
            input_requests={_KEY: request}, request_state=f"{thread_id} {gate.id}"
        )
    try:
        reply = await context.session.elicit_form(
            message, _FORM, related_request_id=context.request_id
        )
    except MCPError:  # the client could not ask, so nobody approved
        reply = None
    return Decision(thread_id, gate.id, _is_yes(reply))


def returned_decision(context: Context) -> Decision | None:
    """The reply to an earlier `ask`, if this call is the second half of a round trip."""
    if not context.request_state:
        return None
    thread_id, gate_id = context.request_state.rsplit(" ", 1)
    return Decision(thread_id, gate_id, _is_yes((context.input_responses or {}).get(_KEY)))


def _is_yes(reply: object) -> bool:
    if not isinstance(reply, ElicitResult) or reply.action != "accept":
        return False
    return (reply.content or {}).get("approve") is True
