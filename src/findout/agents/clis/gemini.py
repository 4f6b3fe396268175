"""Gemini CLI."""

import json
import re
from pathlib import Path

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply, Task
from findout.agents.clis.base import AgentCli, Launch, Trouble, events, total
from findout.agents.process import Output
from findout.agents.refusals import cause_of

_ALWAYS = ["-o", "stream-json", "--skip-trust", "-e", "none", "--allowed-mcp-server-names", "none"]
_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 900\n'
_FILE_TOOLS = ["read_file", "write_file", "replace", "list_directory", "glob", "grep_search"]
_ALLOW_FILES = (
    f'[[rule]]\ntoolName = {json.dumps(_FILE_TOOLS)}\ndecision = "allow"\npriority = 950\n'
)
# Its exit status is the HTTP status, cut to a byte. 41 is its own, for no login.
_STATUSES = {status % 256: status for status in (400, 401, 403, 404, 429, 500, 502, 503, 504, 529)}
_NO_LOGIN = 41


class Gemini(AgentCli):
    name = "gemini"
    account_variable = "GEMINI_CLI_HOME"
    log_in = "Run `gemini` and sign in"
    overriding = ("GEMINI_API_KEY", "GOOGLE_API_KEY")

    def asking(self, question: Question, scratch: Path) -> Launch:
        system = scratch / "system.md"
        system.write_text(SYSTEM_PROMPT, "utf-8")
        launch = self._launch(scratch, _DENY_ALL, "default", question.prompt_with_schema)
        launch.environment["GEMINI_SYSTEM_MD"] = str(system)
        return launch

    def editing(self, task: Task, scratch: Path) -> Launch:
        return self._launch(scratch, _DENY_ALL + _ALLOW_FILES, "auto_edit", task.prompt)

    def has_login(self) -> bool:
        own = self.folder_or(Path.home()) / ".gemini"
        variables = (*self.overriding, "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA")
        settings = own / "settings.json"  # it may hold comments, so it is not parsed
        chosen = settings.is_file() and b'"selectedType"' in settings.read_bytes()
        return chosen or any(map(self.environment.get, variables))

    def _launch(self, scratch: Path, policy: str, mode: str, prompt: str) -> Launch:
        (scratch / "policy.toml").write_text(policy, "utf-8")
        arguments = [*_ALWAYS, *self.model_option(), "--approval-mode", mode]
        if "@" in prompt:  # `@path` would send that file to the model, whatever the policy
            prompt = prompt.replace("@", "\\@")
            prompt += "\n\nA backslash was put before each at sign above. Leave it out of yours."
        environment = {"NO_BROWSER": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        # Read before --skip-trust is, so the folder's own settings and hooks are not loaded.
        environment["GEMINI_CLI_TRUST_WORKSPACE"] = "false"
        return Launch([*arguments, "--policy", str(scratch / "policy.toml")], prompt, environment)

    @staticmethod
    def read(output: Output) -> Reply | Trouble | None:
        if not (results := events(output, "result")):
            return Trouble("auth", output.last_words) if output.status == _NO_LOGIN else None
        result, stats = results[-1], results[-1].get("stats") or {}
        said = [e["content"] for e in events(output, "message") if e.get("role") == "assistant"]
        read, both = total(stats.get("input_tokens")), total(stats.get("total_tokens"))
        reply = Reply(
            "".join(said),
            read,
            # Thinking is paid for as output, but is only in the total.
            total(both - read) if both and read else total(stats.get("output_tokens")),
            model=", ".join(stats.get("models") or ()) or None,
            cached_tokens=total(stats.get("cached")),
        )
        if result.get("status") == "success":
            return reply
        text = str((result.get("error") or {}).get("message") or output.last_words)
        text = text.partition("]\nPlease wait")[0].removeprefix("[API Error: ").removesuffix("]")
        cause = cause_of(_STATUSES.get(output.status or 0), text)
        return Trouble("auth" if output.status == _NO_LOGIN else cause, text, _wait(text), reply)

    @staticmethod
    def retries(output: Output) -> list[Trouble]:
        found = []
        pattern = r"^Attempt \d+ failed(?: with status (\d+))?(.*(?:\nSuggested retry.*)?)"
        for status, text in re.findall(pattern, output.err, re.MULTILINE):
            said = (
                f"its service answered {status}"
                if status
                else text.rpartition("...")[2].strip(":. ")
            )
            found.append(Trouble(cause_of(int(status or 0), text), said, _wait(text)))
        return found


def _wait(text: str) -> float | None:
    found = re.search(r"retry (?:after|in) (\d+(?:\.\d+)?)s\b", text)
    return float(found[1]) if found else None
