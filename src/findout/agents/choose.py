"""Back ends' names, and which one a run gets when it names none."""

import os
import shutil

from findout.agents.watcher import Watcher
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean

HOST, AUTO = "host", "auto"
# In the order in which they are looked for, each with the npm package that installs it.
AGENT_CLIS = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "gemini": "@google/gemini-cli",
    "opencode": "opencode-ai",
}
APIS = ("openai", "anthropic", "ollama")
# Those that the scheduler can give work to.
KINDS = (*AGENT_CLIS, *APIS, "overstory", "command")
# Set for every agent that findout starts.
INSIDE_AGENT = "FINDOUT_IN_AGENT"

_WAYS = (
    "Choose who proposes, with one of:\n"
    "  --plan plan.toml            you list the hypotheses; no model is needed\n"
    "  --backend claude            or codex, gemini, opencode: an agent's CLI, on your login\n"
    "  --backend host              you or your coding agent answer, with `findout answer`\n"
    "  --backend ollama:MODEL      a local model (OLLAMA_HOST)\n"
    "  --backend openai:MODEL      OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server\n"
    "  --backend anthropic:MODEL   ANTHROPIC_API_KEY\n"
    "  --backend command:CMD       any program that reads and writes JSON\n"
    "research_backend in .planning/config.json sets a default. `findout mcp` needs no key."
)
_WAYS_TO_EDIT = (
    "Choose who edits, with one of:\n"
    "  --backend claude            or codex, gemini, opencode: an agent's CLI, on your login\n"
    "  --backend host              you or your coding agent edit, and then run `findout answer`\n"
    "  --backend command:CMD       any program that edits the folder that it is given\n"
    "Or list your own patches in a plan, and give only --plan plan.toml."
)


def split(name: str) -> tuple[str, str]:
    """The kind, and the model or command after it."""
    kind, _, argument = name.partition(":")
    return kind.strip(), argument.strip()


def check_backend_name(name: str) -> None:
    kind, argument = split(name)
    bare, with_argument = (HOST, AUTO, "overstory"), (*APIS, "command")
    if kind in AGENT_CLIS or name in bare or (kind in with_argument and argument):
        return
    hint = did_you_mean(kind, (*KINDS, HOST, AUTO))
    if kind in with_argument:
        hint = f": it needs a {'command' if kind == 'command' else 'model'} after a colon"
    raise FindoutError("no_backend", f"{name!r} is not a back end that findout has{hint}.", _WAYS)


def runs_a_program(name: str) -> bool:
    return split(name)[0] == "command"


def require_agent_may_choose(name: str | None, config: Config) -> None:
    if name and name != config.research_backend and runs_a_program(name):
        raise FindoutError(
            "person_only",
            "A command: back end would run a program that no person has approved.",
            "Leave `backend` out, or ask the person to set research_backend in the config.",
        )


def find_program(name: str) -> str | None:
    found = shutil.which(name, path=os.environ.get("FINDOUT_AGENT_PATH"))
    return found and os.path.abspath(found)


def priority(config: Config) -> list[str]:
    """GRD's `superpowers` stands for that block's own back end."""
    usual = config.superpowers.default_backend
    names = config.scheduler.backend_priority or ([usual] if usual else [])
    return [usual if usual and name == "superpowers" else name for name in names]


def configured_backend(config: Config, *, by_agent: bool = False) -> str | None:
    """The one that a person chose. Failing that, an agent that calls a tool answers for itself."""
    return config.research_backend or (AUTO if priority(config) else HOST if by_agent else None)


def first_installed(*, edit: bool = False) -> str:
    """Never an API: a key that happens to be set is not leave to spend on it."""
    if found := next(filter(find_program, AGENT_CLIS), None):
        return found
    message = f"No back end is set, and none of {', '.join(AGENT_CLIS)} is installed."
    raise FindoutError("no_backend", message, _WAYS_TO_EDIT if edit else _WAYS)


def default_backend(
    config: Config, watcher: Watcher, *, edit: bool = False, by_agent: bool = False
) -> str:
    """For a command that needs a model, and was given no --backend."""
    if name := configured_backend(config, by_agent=by_agent):
        return name
    name = first_installed(edit=edit)
    watcher.note(
        f"Using {name}, the first agent's CLI that is installed. "
        "--backend or research_backend chooses another."
    )
    return AUTO if config.scheduler.free_fallback.backend else name


def refuse_inside_agent() -> None:
    if os.environ.get(INSIDE_AGENT):
        raise FindoutError(
            "recursion",
            "This is running inside an agent that findout started, and may not start another.",
            "Finish the task without findout.",
        )
