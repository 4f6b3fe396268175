"""A route is a back end on one account: what the scheduler picks between."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from findout.agents import choose
from findout.agents.backend import Answerer, Deadlines, Editor
from findout.agents.choose import AGENT_CLIS, APIS, AUTO, HOST
from findout.agents.clis.base import AgentCli
from findout.agents.clis.claude import Claude
from findout.agents.clis.codex import Codex
from findout.agents.clis.gemini import Gemini
from findout.agents.clis.opencode import OpenCode
from findout.agents.command import CommandBackend
from findout.store import digests
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.posix import require_posix
from findout.store.scheduler_config import Price

_CLIS: dict[str, type[AgentCli]] = {cli.name: cli for cli in (Claude, Codex, Gemini, OpenCode)}
# What tells one login from another, besides an account's folder.
_LOGINS = {
    "claude": ("CLAUDE_CONFIG_DIR", "ANTHROPIC_BASE_URL", *Claude.overriding),
    "codex": ("CODEX_HOME", "CODEX_API_KEY"),
    "gemini": ("GEMINI_CLI_HOME", *Gemini.overriding),
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "ollama": ("OLLAMA_HOST",),
}
_REPORT_COST = ("claude", "opencode", "overstory")


@dataclass(frozen=True)
class Route:
    """`name` is written as for --backend. `account` is a login's folder, as the config has it."""

    name: str
    account: str | None = None
    is_fallback: bool = False

    def __str__(self) -> str:
        return f"{self.name} ({self.account})" if self.account else self.name

    @property
    def kind(self) -> str:
        return choose.split(self.name)[0]

    def can(self, *, edit: bool) -> bool:
        return self.kind not in (APIS if edit else ("overstory",))

    def model(self, config: Config, role: str) -> str | None:
        if self.kind in ("command", "overstory"):
            return None
        by_role = config.scheduler.models.get(self.name, {})
        return by_role.get(role) or by_role.get("default") or choose.split(self.name)[1] or None

    def price(self, config: Config, model: str | None) -> Price | None:
        prices = config.scheduler.prices
        return prices.get(f"{self.kind}:{model}") or prices.get(self.kind)

    def measures(self, config: Config, role: str, what: str) -> bool:
        """Whether `what`, tokens or cost, can be expected of a call."""
        priced = self.kind in _REPORT_COST or self.price(config, self.model(config, role))
        return self.kind != "command" and (what == "tokens" or bool(priced))

    def login(self, root: Path) -> str:
        """The same in every project and process that shares the login, and so its limits."""
        folder = self._folder(root)
        known_by = str(folder) if folder else [*map(os.environ.get, _LOGINS.get(self.kind, ()))]
        return f"{self.kind}/{digests.of_value(known_by)[:12]}"

    def open(
        self, config: Config, root: Path, folder: Path, model: str | None, deadlines: Deadlines
    ) -> Answerer | Editor:
        """`folder` is where a command runs. Nothing is contacted or started yet."""
        choose.check_backend_name(self.name)
        if self.name in (HOST, AUTO):
            raise FindoutError(
                "no_backend", f"{self.name} cannot be scheduled.", "Take it out of `scheduler`."
            )
        if self.kind in APIS:
            return _api(self.kind, model or "", deadlines.question)
        require_posix("no_backend", "Back ends that are programs")
        if self.kind == "command":
            return CommandBackend(choose.split(self.name)[1], folder, deadlines)
        choose.refuse_inside_agent()
        if self.kind == "overstory":
            from findout.agents.overstory import OverstoryBackend

            program = _program("ov", "bun install -g @os-eco/overstory-cli")
            return OverstoryBackend(program, config.overstory, deadlines)
        program = _program(self.kind, f"npm install -g {AGENT_CLIS[self.kind]}")
        cli = _CLIS[self.kind](program, model, self._folder(root), deadlines)
        if cli.account and not cli.account.is_dir():
            message = f"The account's folder {cli.account} does not exist."
            raise FindoutError("no_backend", message, f"Make it. {cli.how_to_log_in}")
        return cli

    def _folder(self, root: Path) -> Path | None:
        return (root / os.path.expanduser(self.account)).resolve() if self.account else None


def routes_for(config: Config, name: str) -> list[Route]:
    """Best first. A back end that was named is never left for another, only for its accounts."""
    if name != AUTO:
        return _on_each_account(config, name, is_fallback=False)
    names = dict.fromkeys(choose.priority(config) or [choose.first_installed()])
    routes = [route for each in names for route in _on_each_account(config, each, False)]
    fallback = config.scheduler.free_fallback
    if last := fallback.backend:
        last = f"{choose.split(last)[0]}:{fallback.model}" if fallback.model else last
        routes += [] if last in names else _on_each_account(config, last, is_fallback=True)
    return routes


def misnamed(config: Config) -> list[str]:
    """The config's keys that should be a back end's name, and are not."""
    scheduling = config.scheduler
    tables: dict[str, Iterable[str]] = {
        "scheduler.models": scheduling.models,
        "scheduler.prices": scheduling.prices,
        "scheduler.backend_limits": scheduling.backend_limits,
        "scheduler.idle_timeout_seconds_by_backend": scheduling.idle_timeout_seconds_by_backend,
        "superpowers.accounts": config.superpowers.accounts,
    }
    names = ((table, name) for table in tables for name in tables[table])
    return [f"{table}.{name}" for table, name in names if choose.split(name)[0] not in choose.KINDS]


def _on_each_account(config: Config, name: str, is_fallback: bool) -> list[Route]:
    kind, superpowers = choose.split(name)[0], config.superpowers
    accounts = superpowers.accounts.get(kind, []) if kind in AGENT_CLIS else []
    folders = dict.fromkeys(account.config_dir for account in accounts)
    routes = [Route(name, folder, is_fallback) for folder in folders]
    return routes[: None if superpowers.account_rotation else 1] or [Route(name, None, is_fallback)]


def _program(name: str, install: str) -> str:
    if found := choose.find_program(name):
        return found
    raise FindoutError(
        "no_backend",
        f"{name} is not installed, or not on the PATH.",
        f"Install it with `{install}`, or name its folder in FINDOUT_AGENT_PATH.",
    )


def _api(kind: str, model: str, timeout: float) -> Answerer:
    if kind == "anthropic":
        from findout.agents.anthropic_api import AnthropicBackend

        return AnthropicBackend(model, timeout)
    if kind == "ollama":
        from findout.agents.ollama_api import OllamaBackend

        return OllamaBackend(model, timeout)
    assert kind == "openai", kind
    from findout.agents.openai_api import openai

    return openai(model, timeout)
