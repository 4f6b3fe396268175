"""From a back end's name to the back end."""

from pathlib import Path

from findout.agents.backend import Backend
from findout.agents.watcher import Watcher
from findout.store.config import Config
from findout.store.errors import FindoutError

HOST = "host"

_WAYS = (
    "Choose who proposes, with one of:\n"
    "  --plan plan.toml            you list the hypotheses; no model is needed\n"
    "  --backend host              you or your coding agent answer, with `findout answer`\n"
    "  --backend ollama:MODEL      a local model (OLLAMA_HOST)\n"
    "  --backend openai:MODEL      OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server\n"
    "  --backend anthropic:MODEL   ANTHROPIC_API_KEY\n"
    "  --backend command:CMD       any program that reads and writes JSON\n"
    "research_backend in .planning/config.json sets a default. `findout mcp` needs no key."
)


def configured_backend(config: Config) -> str | None:
    """The one that a person chose. Inside an MCP server, the default is this or else `host`."""
    return config.research_backend


def default_backend(config: Config, watcher: Watcher) -> str:
    """For a command that needs a model, and was given no --backend."""
    if name := configured_backend(config):
        return name
    raise FindoutError("no_backend", "No back end is set.", _WAYS)


def open_backend(name: str | None, *, folder: Path, timeout: float) -> Backend | None:
    """None for `host`, whose answers come from outside. Nothing is contacted yet."""
    if not name:
        raise FindoutError("no_backend", "No back end is set to propose hypotheses.", _WAYS)
    if name == HOST:
        return None
    kind, _, argument = (part.strip() for part in name.partition(":"))
    if kind == "command" and argument:
        from findout.agents.command import CommandBackend

        return CommandBackend(argument, folder, timeout)
    if kind in ("openai", "ollama") and argument:
        from findout.agents import openai_api

        return (openai_api.openai if kind == "openai" else openai_api.ollama)(argument, timeout)
    if kind == "anthropic" and argument:
        from findout.agents.anthropic_api import AnthropicBackend

        return AnthropicBackend(argument, timeout)
    raise FindoutError("no_backend", f"{name!r} is not a back end that findout has.", _WAYS)


def runs_a_program(name: str) -> bool:
    return name.partition(":")[0].strip() == "command"
