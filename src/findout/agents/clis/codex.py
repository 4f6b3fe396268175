"""Codex."""

import json
import re
import tomllib
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply, Task
from findout.agents.clis.base import AgentCli, Launch, Trouble, events, total
from findout.agents.process import Output
from findout.agents.refusals import Unavailable, cause_of

_ALWAYS = ["exec", "--json", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"]
_OFF = ("apps", "plugins", "goals", "sleep_tool", "hooks", "view_image", "image_generation")
_SETTINGS = {
    "agents.enabled": False,
    "web_search": "disabled",
    "approval_policy": "never",
    "check_for_update_on_startup": False,
}
# The user's config would bring MCP servers and hooks with it, so only how to log in is taken.
_SETTINGS_KEPT = (
    *("model", "model_provider", "model_reasoning_effort", "cli_auth_credentials_store"),
    *("openai_base_url", "chatgpt_base_url", "forced_login_method", "analytics"),
)


class Codex(AgentCli):
    name = "codex"
    account_variable = "CODEX_HOME"
    log_in = "Run `codex login`"
    overriding = ("CODEX_API_KEY", "OPENAI_API_KEY")

    def asking(self, question: Question, scratch: Path) -> Launch:
        # The schema goes in the prompt: --output-schema allows no optional key and no free map.
        instructions = scratch / "instructions.md"
        instructions.write_text(SYSTEM_PROMPT, "utf-8")
        settings = {
            "features.shell_tool": False,
            "project_doc_max_bytes": 0,
            "model_instructions_file": str(instructions),
        }
        arguments = ["--ephemeral", "-s", "read-only"]
        return self._launch(arguments, settings, question.prompt_with_schema)

    def editing(self, task: Task, scratch: Path) -> Launch:
        settings = {
            "sandbox_workspace_write.exclude_slash_tmp": True,
            "sandbox_workspace_write.exclude_tmpdir_env_var": True,
            "shell_environment_policy.inherit": "core",
        }
        arguments = ["-s", "workspace-write", "-C", str(task.folder)]
        return self._launch(arguments, settings, task.prompt)

    def has_login(self) -> bool:
        provider = self._provider(self._own_settings())
        if provider and not provider.get("requires_openai_auth"):
            return "env_key" not in provider or bool(self.environment.get(provider["env_key"]))
        return bool(self.environment.get("CODEX_API_KEY")) or self.succeeds("login", "status")

    def keys(self) -> list[str]:
        return list(_without_secrets(self._provider(self._own_settings()))[1].values())

    def _launch(self, arguments: list[str], settings: dict[str, Any], prompt: str) -> Launch:
        own = self._own_settings()
        provider, secrets = _without_secrets(self._provider(own))
        settings = {key: own[key] for key in _SETTINGS_KEPT if key in own} | _SETTINGS | settings
        settings |= {f"features.{feature}": False for feature in _OFF}
        settings |= {"model_providers": {own["model_provider"]: provider}} if provider else {}
        options = [word for key in settings for word in ("-c", f"{key}={_toml(settings[key])}")]
        prompt = _without_mentions(prompt)
        return Launch([*_ALWAYS, *options, *self.model_option(), *arguments, "-"], prompt, secrets)

    def _own_settings(self) -> dict[str, Any]:
        path = self.folder_or(Path.home() / ".codex") / "config.toml"
        try:
            return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except (OSError, ValueError) as error:
            # Going on without it could send the prompt to another provider than the user's.
            raise Unavailable("failed", f"{path} cannot be read: {error}.", "Mend it.") from None

    @staticmethod
    def _provider(own: dict[str, Any]) -> dict[str, Any]:
        with suppress(KeyError, TypeError, ValueError):
            return dict(own["model_providers"][own["model_provider"]])
        return {}

    @staticmethod
    def read(output: Output) -> Reply | Trouble | None:
        if failed := events(output, "turn.failed"):
            return _trouble(failed[-1]["error"]["message"])
        if not (turns := events(output, "turn.completed")):
            return None
        items = [event["item"] for event in events(output, "item.completed")]
        said = [item["text"] for item in items if item.get("type") == "agent_message"]
        usage = turns[-1].get("usage") or {}
        return Reply(
            str(said[-1]) if said else "",
            total(usage.get("input_tokens")),
            total(usage.get("output_tokens")),
            cached_tokens=total(usage.get("cached_input_tokens")),
        )

    @staticmethod
    def retries(output: Output) -> list[Trouble]:
        texts = [str(event.get("message")) for event in events(output, "error")]
        # Where web sockets are blocked, it goes on to plain HTTP by itself.
        return [_trouble(text) for text in texts if not re.search("(?i)websocket|wss?://", text)]


def _trouble(text: str) -> Trouble:
    text = re.sub(r"^Reconnecting\.\.\. [^(]+\((.*)\)$", r"\1", text, flags=re.DOTALL)
    status = re.search(r"\bstatus:? ([45]\d\d)\b", text)
    return Trouble(cause_of(status and int(status[1]), text), text, seconds_to_reset(text))


def seconds_to_reset(text: str, now: datetime | None = None) -> float | None:
    """Codex names a local time to the minute, with a date if it is not today. The API's own
    words, which it may pass on, name a length of time."""
    if short := re.search(r"try again in (\d+(?:\.\d+)?) ?(ms|s)", text):
        return float(short[1]) / (1000 if short[2] == "ms" else 1)
    now = now or datetime.now()
    found = re.search(r"[Tt]ry again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)", text)
    with suppress(ValueError):
        if found:
            day = found[1] + found[2] if found[1] else f"{now:%b %d, %Y}"
            reset = datetime.strptime(f"{day} {found[3]}", "%b %d, %Y %I:%M %p")
            seconds = (reset + timedelta(minutes=1) - now).total_seconds()
            return seconds if seconds > 0 else None
    return None


def _without_mentions(prompt: str) -> str:
    """`$name` would send that skill's file to the model, and no setting stops it."""
    braced = re.sub(r"\$((?=[\w-]*[A-Za-z])[\w-]\w*)", r"${\1}", prompt, flags=re.ASCII)
    note = "\n\nBraces were put around each word after a dollar sign above. Files have none."
    return prompt if braced == prompt else braced + note


def _without_secrets(provider: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Anyone on the machine can read a command line, so these go by the environment."""
    provider, secrets = dict(provider), {}
    if token := provider.pop("experimental_bearer_token", None):
        provider["env_key"], secrets["FINDOUT_CODEX_TOKEN"] = "FINDOUT_CODEX_TOKEN", str(token)
    for header, value in dict(provider.pop("http_headers", {})).items():
        variable = f"FINDOUT_CODEX_SECRET_{len(secrets)}"
        provider["env_http_headers"] = {header: variable, **provider.get("env_http_headers", {})}
        secrets[variable] = str(value)
    return provider, secrets


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(part)}" for key, part in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)
