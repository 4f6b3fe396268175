"""Ollama's own chat API. Through its OpenAI-compatible one, a long prompt is cut without a word."""

import os
from typing import Any
from urllib.parse import urlsplit

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply
from findout.agents.http import Refused, Service
from findout.store.errors import FindoutError

_PORT = 11434
_MOST_TOKENS = 4096  # left to itself, a small model that loops never stops
_CONTEXTS = (16_384, 32_768, 65_536, 131_072)  # few, since each change loads the model again
_BYTES_A_TOKEN = 2  # a low guess: prose has about four


class OllamaBackend:
    def __init__(self, model: str, timeout: float) -> None:
        self._model, self._timeout = model, timeout
        self._url = ollama_url(os.environ.get("OLLAMA_HOST", ""))
        self._chosen_context = _chosen_context()
        self._service = Service(
            "Ollama",
            os.environ.get("OLLAMA_API_KEY", "").strip(),
            if_unauthorised="Check OLLAMA_API_KEY.",
            if_not_found=f"Run `ollama pull {model}`.",
            if_unreachable="Start it with `ollama serve`, or correct OLLAMA_HOST.",
            if_too_long="Choose a model with a longer context, or set OLLAMA_CONTEXT_LENGTH "
            "higher where findout runs.",
        )

    def reply(self, question: Question) -> Reply:
        return self._service.once(lambda: self._request(question))

    def _request(self, question: Question) -> Reply:
        prompt = question.prompt_with_schema
        context = self._chosen_context or _context_for(prompt)
        body = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": SYSTEM_PROMPT},
                {"role": "user", "content": prompt},
            ],
            "format": question.schema,
            "stream": False,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": context, "num_predict": _MOST_TOKENS},
        }
        said: Any = self._service.post(f"{self._url}/api/chat", body, self._timeout)
        try:
            text, read = said["message"]["content"], said.get("prompt_eval_count")
            if read and read >= context:  # before 0.12.6, Ollama ignores `truncate`
                raise Refused(200, f"the prompt was cut to the context length, {context:,} tokens")
            cut_short = said.get("done_reason") == "length"
            return Reply(str(text or ""), read, said.get("eval_count"), cut_short=cut_short)
        except (AttributeError, KeyError, TypeError):
            raise Refused(200, "the reply is not a chat message") from None


def _context_for(prompt: str) -> int:
    needed = len(prompt.encode("utf-8", "replace")) // _BYTES_A_TOKEN + _MOST_TOKENS
    return next((size for size in _CONTEXTS if size >= needed), _CONTEXTS[-1])


def _chosen_context() -> int:
    given = os.environ.get("OLLAMA_CONTEXT_LENGTH", "").strip().strip("\"'") or "0"
    if not given.isdecimal():
        raise FindoutError(
            "no_backend", "OLLAMA_CONTEXT_LENGTH is not a whole number.", "Write it as 16384."
        )
    return int(given)


def ollama_url(host: str) -> str:
    """As Ollama reads OLLAMA_HOST: with no scheme, the port defaults to its own."""
    host = host.strip().strip("\"'")
    try:
        parts = urlsplit(host if "://" in host else f"http://{host}")
        address = parts.netloc if parts.hostname else f"127.0.0.1{parts.netloc}"
        if "://" not in host and parts.port is None:
            address += f":{_PORT}"
    except ValueError as error:
        raise FindoutError(
            "no_backend", f"OLLAMA_HOST is malformed: {error}.", "Write it as HOST:PORT."
        ) from None
    return f"{parts.scheme}://{address}{parts.path.rstrip('/').removesuffix('/v1')}"
