"""OpenAI's chat API, and the servers that speak it: llama.cpp, vLLM and others."""

import os
from typing import Any

import openai as sdk

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply
from findout.agents.http import Refused, Service, sdk_errors, usable_proxy
from findout.store.errors import FindoutError


class OpenAIBackend:
    def __init__(self, model: str, service: Service, base_url: str, timeout: float) -> None:
        self._model, self._service = model, service
        self._takes_schemas = True
        with usable_proxy():
            http = sdk.DefaultHttpxClient()
        key = service.key or "unused"
        self._client = sdk.OpenAI(
            api_key=key, base_url=base_url, timeout=timeout, max_retries=0, http_client=http
        )

    def reply(self, question: Question) -> Reply:
        return self._service.once(lambda: self._with_or_without_schema(question))

    def _with_or_without_schema(self, question: Question) -> Reply:
        try:
            return self._request(question)
        except Refused as refused:
            about_schemas = "response_format" in refused.detail or "json_schema" in refused.detail
            if not (self._takes_schemas and refused.status in (400, 422) and about_schemas):
                raise
        self._takes_schemas = False
        return self._request(question)

    def _request(self, question: Question) -> Reply:
        options: dict[str, Any] = {}  # reasoning models refuse max_tokens and temperature
        if self._takes_schemas:
            # Not `strict`, which allows neither optional keys nor a free map of files.
            schema = {"name": question.role, "schema": question.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        with sdk_errors(sdk, "a chat completion"):
            completion = self._client.chat.completions.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": SYSTEM_PROMPT},
                    {"role": "user", "content": question.prompt_with_schema},
                ],
                **options,
            )
            choice, usage = completion.choices[0], completion.usage
            details = usage.prompt_tokens_details if usage else None
            reply = Reply(
                str(choice.message.content or ""),
                usage.prompt_tokens if usage else None,
                usage.completion_tokens if usage else None,
                cut_short=choice.finish_reason == "length",
                note=None if self._takes_schemas else "the server takes no response_format",
                cached_tokens=details.cached_tokens if details else None,
            )
            if choice.message.refusal or choice.finish_reason == "content_filter":
                reason = choice.message.refusal or "its content filter stopped the reply"
                raise self._service.declined(str(reason), reply)
            return reply


def openai(model: str, timeout: float) -> OpenAIBackend:
    key, base_url = (
        os.environ.get(name, "").strip() for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL")
    )
    if not key and not base_url:
        raise FindoutError(
            "no_backend",
            "OPENAI_API_KEY is not set.",
            "Export it, or set OPENAI_BASE_URL to a compatible server that needs no key.",
        )
    service = Service(
        "The OpenAI-compatible server" if base_url else "OpenAI",
        key,
        if_unauthorised="Check OPENAI_API_KEY.",
        if_not_found="Check the model's name, and that OPENAI_BASE_URL, if set, ends in /v1.",
        if_unreachable="Check the connection and OPENAI_BASE_URL.",
    )
    return OpenAIBackend(model, service, base_url or "https://api.openai.com/v1", timeout)
