"""What a paused thread waits for."""

from dataclasses import dataclass, field
from typing import Any, Literal

# How a gate was passed: by a person at a terminal or in an MCP client, or with nobody seen.
How = Literal["terminal", "elicitation", "unattended"]


@dataclass(frozen=True)
class Gate:
    """`shown` is the whole text that a person is asked about. `id` is a digest of `covers`."""

    id: str
    gate: Literal["execute", "kg_write"]
    shown: str
    covers: dict[str, Any] = field(default_factory=dict)
    kind: Literal["gate"] = "gate"


@dataclass(frozen=True)
class Ask:
    id: str
    role: str
    prompt: str
    schema: dict[str, Any]
    kind: Literal["ask"] = "ask"


Pending = Gate | Ask


class Paused(Exception):
    def __init__(self, pending: Pending) -> None:
        self.pending = pending


def pending_from(data: dict[str, Any]) -> Pending:
    return Gate(**data) if data["kind"] == "gate" else Ask(**data)
