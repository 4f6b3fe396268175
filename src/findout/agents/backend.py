"""The interface that every back end has."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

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
class Reply:
    """A count that the back end does not report is None, not zero."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_short: bool = False
    note: str | None = None


class Backend(Protocol):
    def reply(self, question: Question) -> Reply:
        """Raises FindoutError if no reply can be had."""
