"""OpenCode."""

import json
import re
from pathlib import Path

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply, Task
from findout.agents.clis.base import AgentCli, Event, Launch, Trouble, cost, events, total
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
_STREAM_ERROR = re.compile(
    r'message="stream error".* error\.error(?:\.message)?="(?:AI_\w+: )?((?:[^"\\\n]|\\.)*)"'
)
_OVERFLOW = "ContextOverflowError"
_MOST_UNFINISHED = 5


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
        errors = events(output, "error")
        if errors and _went_on_after(errors, output):
            return reply
        if errors:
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
        # An error that it does not try again after is followed by this line.
        log = output.err.rpartition(" message=process ")[2]
        found = []
        for text in _STREAM_ERROR.findall(log):
            cause = cause_of(None, text)  # the log has no status
            found.append(Trouble("overload" if cause == "failed" else cause, text))
        return found

    def _gives_up_on(self, output: Output, *, task: bool) -> Trouble | None:
        """Of a reply with no finish reason, it asks for more at once, and without end."""
        reasons = [event.get("part", {}).get("reason") for event in events(output, "step_finish")]
        if reasons[-_MOST_UNFINISHED:] == ["unknown"] * _MOST_UNFINISHED:
            return Trouble("failed", "the service keeps ending its replies with no finish reason")
        return super()._gives_up_on(output, task=task)


def _went_on_after(errors: list[Event], output: Output) -> bool:
    """When a long task fills the context, it sums up in one step, finishes, and yet exits with 1.

    If the prompt itself was too long, no step came before, and the answer is to something else.
    """
    if output.stopped or any(each["error"].get("name") != _OVERFLOW for each in errors):
        return False
    parts = output.out.split(f'"name":"{_OVERFLOW}"')
    before, after = (events(Output(part, ""), "step_finish") for part in (parts[0], parts[-1]))
    return bool(before and after[1:]) and after[-1]["part"].get("reason") == "stop"
