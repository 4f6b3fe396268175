"""OpenCode."""

import json
import re
from pathlib import Path

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply, Task
from findout.agents.clis.base import AgentCli, Launch, Trouble, cost, events, total
from findout.agents.process import Output
from findout.agents.refusals import Unavailable, cause_of
from findout.store.waits import retry_after_seconds

# Only its log tells of a limit, on which it would sleep for as long as the service says.
_ALWAYS = ["run", "--format", "json", "--pure", "--print-logs", "--log-level", "ERROR"]
# Formatters and language servers are programs that a folder's files can choose.
_SETTINGS = {
    "mcp": {"findout": {"type": "local", "command": ["true"], "enabled": False}},
    "share": "disabled",
    "snapshot": False,
    "formatter": False,
    "lsp": False,
}
_FILE_TOOLS = dict.fromkeys(("read", "edit", "glob", "grep"), "allow")


class OpenCode(AgentCli):
    name = "opencode"
    account_variable = "XDG_DATA_HOME"
    log_in = "Run `opencode auth login`"
    login_in_words = "with its login not checked"

    def asking(self, question: Question, scratch: Path) -> Launch:
        agent: dict[str, object] = {"prompt": SYSTEM_PROMPT, "permission": {"*": "deny"}}
        return self._launch([], agent, question.prompt_with_schema)

    def editing(self, task: Task, scratch: Path) -> Launch:
        permission = {"*": "deny", **_FILE_TOOLS, "external_directory": "deny"}
        return self._launch(["--dir", str(task.folder)], {"permission": permission}, task.prompt)

    def has_login(self) -> bool:
        """It has models that need no login, so none is ever missing."""
        return True

    def _launch(self, arguments: list[str], agent: dict[str, object], prompt: str) -> Launch:
        # An agent of our own, since the user's rules would win over a top-level `permission`.
        ours = _SETTINGS | {"agent": {"findout": {"mode": "primary", **agent}}}
        environment = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(self._given_settings() | ours),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
        }
        named = ["--title", "findout", "--agent", "findout", *self.model_option()]
        return Launch([*_ALWAYS, *named, *arguments], prompt, environment)

    def _given_settings(self) -> dict[str, object]:
        try:
            return dict(json.loads(self.environment.get("OPENCODE_CONFIG_CONTENT") or "{}"))
        except (TypeError, ValueError):
            raise Unavailable(
                "failed", "OPENCODE_CONFIG_CONTENT is not a plain JSON object.", "Mend or unset it."
            ) from None

    @staticmethod
    def read(output: Output) -> Reply | Trouble | None:
        steps = [event["part"] for event in events(output, "step_finish")]
        tokens = [step.get("tokens") or {} for step in steps]
        cached = [figure for each in tokens for figure in (each.get("cache") or {}).values()]
        said = [event["part"]["text"] for event in events(output, "text")]
        reply = Reply(
            str(said[-1]) if said else "",
            total(*(each.get("input") for each in tokens), *cached),
            total(*(each.get(kind) for each in tokens for kind in ("output", "reasoning"))),
            cut_short=bool(steps) and steps[-1].get("reason") == "length",
            cost_usd=cost(*(step.get("cost") for step in steps)),
        )
        if errors := events(output, "error"):
            name, data = errors[-1]["error"].get("name"), errors[-1]["error"].get("data") or {}
            text = str(data.get("message") or name)
            cause = (
                "auth" if name == "ProviderAuthError" else cause_of(data.get("statusCode"), text)
            )
            wait = retry_after_seconds((data.get("responseHeaders") or {}).get("retry-after"))
            return Trouble(cause, text, wait, reply)
        return reply if output.status == 0 and (steps or said) else None

    @staticmethod
    def retries(output: Output) -> list[Trouble]:
        pattern = r'message="stream error".* error\.error="(?:AI_\w+: )?(.*)"$'
        texts = re.findall(pattern, output.err, re.MULTILINE)
        return [Trouble(cause_of(None, text), text) for text in texts]
