"""What a paused run waits for."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Awaited:
    id: str


@dataclass(frozen=True)
class Ask(Awaited):
    role: str
    prompt: str
    schema: dict[str, Any]
    kind: Literal["ask"] = "ask"


@dataclass(frozen=True)
class Assignment(Awaited):
    """An editing task: the host changes the files in `folder`, and then answers."""

    role: str
    prompt: str
    folder: str
    kind: Literal["task"] = "task"


class Paused(Exception):
    def __init__(self, pending: Awaited) -> None:
        self.pending = pending
