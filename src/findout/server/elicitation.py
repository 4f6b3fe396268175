"""Asking the person at a gate or a checkpoint, in whichever way the client's protocol version has.

The SDK's `Resolve(Elicit)` asks before a tool runs, but a gate only appears while it does.
"""

from dataclasses import dataclass
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from pydantic import ValidationError

from findout.research.pending import Gate
from findout.research.steering.checkpoint import Checkpoint, checkpoint_lines
from findout.server.replies import sendable
from findout.store.text import one_line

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
    """At a checkpoint, `approved` means only that there are `answers`."""

    thread_id: str
    gate_id: str
    approved: bool
    answers: dict[str, dict[str, Any]] | None = None


def can_ask(context: Context) -> bool:
    capabilities = context.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


async def ask(
    context: Context, thread_id: str, waiting: Gate | Checkpoint
) -> Decision | InputRequiredResult:
    if isinstance(waiting, Gate):
        message, form = f"{waiting.shown}\n\nApprove?", _FORM
    else:
        message, form = "\n".join(checkpoint_lines(waiting)), _form_for(waiting)
    message, form = sendable(message), sendable(form)
    if (context.protocol_version or "") >= _ROUND_TRIP_VERSION:
        request = ElicitRequest(
            params=ElicitRequestFormParams(message=message, requested_schema=form)
        )
        # The SDK seals this state, so a client cannot turn a yes toward another gate.
        return InputRequiredResult(
            input_requests={_KEY: request}, request_state=f"{thread_id} {waiting.id}"
        )
    try:
        reply = await context.session.elicit_form(
            message, form, related_request_id=context.request_id
        )
    except (MCPError, ValidationError):  # the client could not ask, or answer, so nobody approved
        reply = None
    return _decision(thread_id, waiting.id, reply)


def returned_decision(context: Context) -> Decision | None:
    """The reply to an earlier `ask`, if this call is the second half of a round trip."""
    if not context.request_state:
        return None
    thread_id, gate_id = context.request_state.rsplit(" ", 1)
    return _decision(thread_id, gate_id, (context.input_responses or {}).get(_KEY))


def _form_for(checkpoint: Checkpoint) -> dict[str, Any]:
    """A form is flat. Nothing is filled in, so that text alone can stand for an option."""
    fields: dict[str, Any] = {}
    for question in checkpoint.questions:
        labels = [option.label for option in question.options]
        fields[question.id] = {"type": "string", "title": one_line(question.ask), "enum": labels}
        fields[f"{question.id}_text"] = {"type": "string", "title": question.freeform}
    return {"type": "object", "properties": fields}


def _decision(thread_id: str, asked_id: str, reply: object) -> Decision:
    if not isinstance(reply, ElicitResult) or reply.action != "accept":
        return Decision(thread_id, asked_id, approved=False)
    content = reply.content or {}
    if asked_id.startswith("gate-"):
        return Decision(thread_id, asked_id, content.get("approve") is True)
    answers: dict[str, dict[str, Any]] = {}
    for name, value in content.items():
        question, _, part = name.partition("_")
        answers.setdefault(question, {})[part or "label"] = value
    return Decision(thread_id, asked_id, approved=True, answers=answers)
