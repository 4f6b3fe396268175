"""Whether each back end could take work now, as far as this machine can tell."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from findout.agents import choose
from findout.agents.backend import Deadlines
from findout.agents.clis.base import AgentCli
from findout.agents.ledger import Ledger
from findout.agents.refusals import IN_WORDS
from findout.agents.routes import Route, routes_for
from findout.agents.scheduler import clock, stamp
from findout.agents.watcher import Watcher
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store

_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}

_OTHER = (
    "Correct it with `findout settings`: claude, codex, gemini, opencode, ollama:MODEL and so on."
)


class BackendState(Record):
    """`used`: a run with no --backend may use it."""

    name: str
    ready: bool
    used: bool
    detail: str
    fix: str | None = None
    cooling_until: str | None = None


def backend_states(store: Store) -> list[BackendState]:
    """Those that a run would use come first, in its order. Nothing remote is contacted."""
    config, used = store.config(), []
    with suppress(FindoutError):
        used = routes_for(config, choose.default_backend(config, Watcher()))
    kinds = {route.kind for route in used}
    others = [r for cli in choose.AGENT_CLIS if cli not in kinds for r in routes_for(config, cli)]
    with ThreadPoolExecutor() as pool:
        states = list(pool.map(lambda r: _state(store, config, r, r in used), [*used, *others]))
    return states + [_keyed(kind) for kind in _KEYS if kind not in kinds]


def default_in_words(store: Store) -> str:
    config = store.config()
    if config.research_backend and config.research_backend != choose.AUTO:
        return f"{config.research_backend}, which research_backend names"
    try:
        routes = routes_for(config, choose.AUTO)
    except FindoutError:
        return "none: no back end is configured, and no agent's CLI is installed"
    why = "as the config orders them" if choose.priority(config) else "the first that is installed"
    first = ", ".join(str(route) for route in routes if not route.is_fallback)
    last = ", ".join(str(route) for route in routes if route.is_fallback)
    return f"{first}, {why}" + (f"; then {last} as the fall-back" if last else "")


def _state(store: Store, config: Config, route: Route, used: bool) -> BackendState:
    def state(detail: str, fix: str | None = None, until: str | None = None) -> BackendState:
        return BackendState(
            name=str(route), ready=not fix, used=used, detail=detail, fix=fix, cooling_until=until
        )

    if route.name == choose.HOST and config.research_backend == choose.HOST:
        return state("you or your agent answer")
    try:
        model = route.model(config, "default")
        backend = route.open(config, store.root, Path.cwd(), model, Deadlines(1, 1, 1))
        detail = "set up; not contacted"
        if isinstance(backend, AgentCli):
            if not backend.has_login():
                return state("installed, but not logged in", backend.how_to_log_in)
            detail = f"installed at {backend.program}, {backend.login_in_words}"
        ledger = Ledger(config.scheduler.prediction, Watcher())
        cooldowns = ledger.cooldowns(route.login(store.root))
    except FindoutError as error:
        return state(error.message.removesuffix("."), _OTHER if "\n" in error.next else error.next)
    for cooled, cooldown in sorted(cooldowns.items(), key=lambda each: -each[1].until):
        if cooldown.until > time.time():
            return state(
                f"{cooled or route.kind} {IN_WORDS[cooldown.cause]} until {clock(cooldown.until)}",
                "Wait, or list another back end in scheduler.backend_priority.",
                stamp(cooldown.until),
            )
    return state(detail)


def _keyed(kind: str) -> BackendState:
    variable = _KEYS[kind]
    ready = bool(os.environ.get(variable, "").strip())
    return BackendState(
        name=f"{kind}:MODEL",
        ready=ready,
        used=False,
        detail=f"{variable} is {'set' if ready else 'not set'}",
        fix=None if ready else f"Export {variable}.",
    )
