"""Anthropic's Messages API."""

import json
import os

import anthropic as sdk

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply
from findout.agents.http import Service, sdk_errors, usable_proxy
from findout.store.errors import FindoutError

_MOST_TOKENS = 16_000


class AnthropicBackend:
    def __init__(self, model: str, timeout: float) -> None:
        api_key, token = (
            os.environ.get(name, "").strip() or None
            for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        )
        key = api_key or token
        if not key:
            raise FindoutError("no_backend", "ANTHROPIC_API_KEY is not set.", "Export it.")
        self._model = model
        with usable_proxy():
            http = sdk.DefaultHttpxClient()
        self._client = sdk.Anthropic(
            api_key=api_key,
            auth_token=None if api_key else token,
            timeout=timeout,
            max_retries=0,
            http_client=http,
        )
        self._service = Service(
            "Anthropic's API",
            key,
            if_unauthorised="Check ANTHROPIC_API_KEY.",
            if_not_found="Check the model's name, and ANTHROPIC_BASE_URL if it is set.",
            if_unreachable="Check the connection and ANTHROPIC_BASE_URL.",
        )

    def reply(self, question: Question) -> Reply:
        return self._service.once(lambda: self._request(question))

    def _request(self, question: Question) -> Reply:
        # The schema goes in the prompt: the API's structured output allows no free map of files.
        with sdk_errors(sdk, "a message"):
            message = self._client.messages.create(
                model=self._model,
                max_tokens=_MOST_TOKENS,
                system=SYSTEM_PROMPT,
                messages=[{"role": "user", "content": question.prompt_with_schema}],
            )
            parts = [block.text for block in message.content if block.type == "text"]
            parts += [
                json.dumps(block.input) for block in message.content if block.type == "tool_use"
            ]
            reply = Reply(
                "".join(parts),
                message.usage.input_tokens,
                message.usage.output_tokens,
                cut_short=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            )
            if message.stop_reason == "refusal":
                details = message.stop_details
                reason = details and (details.explanation or details.category)
                raise self._service.declined(reason or "it gave no reason", reply)
            return reply
