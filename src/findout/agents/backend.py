"""The interface that every back end has: answer a question, edit a folder, or both."""

import json
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

SYSTEM_PROMPT = (
    "You are one step of a research loop. Code checks everything that you propose, so be exact "
    "and be honest. Reply with one JSON object and nothing else."
)


@dataclass(frozen=True)
class Question:
    role: str
    prompt: str
    schema: dict[str, Any]

    @property
    def prompt_with_schema(self) -> str:
        schema = json.dumps(self.schema, separators=(",", ":"))
        return f"{self.prompt}\n\nYour reply must fit this JSON schema:\n{schema}"


@dataclass(frozen=True)
class Task:
    """`folder` is the top of a linked git worktree."""

    role: str
    prompt: str
    folder: Path


@dataclass(frozen=True)
class Reply:
    """A figure that the back end does not report is None, not zero."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_short: bool = False
    note: str | None = None
    cost_usd: float | None = None
    model: str | None = None
    cached_tokens: int | None = None  # among the input tokens


@dataclass(frozen=True)
class Deadlines:
    """In seconds. `idle` is how long a program may print nothing."""

    question: float
    task: float
    idle: float
    cancelled: threading.Event = field(default_factory=threading.Event)


@runtime_checkable
class Answerer(Protocol):
    def reply(self, question: Question) -> Reply:
        """Raises Unavailable if no reply can be had."""


@runtime_checkable
class Editor(Protocol):
    def edit(self, task: Task) -> Reply:
        """The reply is the agent's own account, which proves nothing. Raises Unavailable."""
