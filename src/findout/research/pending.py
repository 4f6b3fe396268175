"""What a paused thread waits for."""

from dataclasses import dataclass, field
from typing import Any, Literal

from findout.agents.pending import Ask, Assignment, Awaited
from findout.research.steering.checkpoint import Checkpoint, checkpoint_from

# How a gate was passed: by a person at a terminal or in an MCP client, or with nobody seen.
How = Literal["terminal", "elicitation", "unattended"]
GateKind = Literal["execute", "kg_write"]


@dataclass(frozen=True)
class Gate(Awaited):
    """`shown` is the whole text that a person is asked about. `id` is a digest of `covers`."""

    gate: GateKind
    shown: str
    covers: dict[str, Any] = field(default_factory=dict)
    kind: Literal["gate"] = "gate"


Pending = Gate | Ask | Assignment | Checkpoint


def pending_from(data: dict[str, Any]) -> Pending:
    if data["kind"] == "checkpoint":
        return checkpoint_from(data)
    if data["kind"] == "task":
        return Assignment(**data)
    return Gate(**data) if data["kind"] == "gate" else Ask(**data)
