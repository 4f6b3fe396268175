"""Claude Code."""

import json
import time
from dataclasses import replace
from pathlib import Path

from findout.agents.backend import SYSTEM_PROMPT, Question, Reply, Task
from findout.agents.clis.base import AgentCli, Launch, Trouble, cost, events, json_file, total
from findout.agents.process import Output
from findout.agents.refusals import Unavailable, cause_of

_ALWAYS = [
    *("-p", "--output-format", "stream-json", "--verbose"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
]
# Without the first, `@path` anywhere in a prompt sends that file to the model.
_ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "MAX_STRUCTURED_OUTPUT_RETRIES": "2"}
# --restricted reads none of the user's settings, and these are how some users log in.
_SETTINGS_KEPT = ("model", "env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport")
_LONGEST_ARGUMENT = 100_000
_OWN_BACKOFF_MS = 5000


class Claude(AgentCli):
    name = "claude"
    account_variable = "CLAUDE_CONFIG_DIR"
    log_in = "Run `claude auth login`"
    overriding = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")

    def reply(self, question: Question) -> Reply:
        if len(json.dumps(question.schema)) <= _LONGEST_ARGUMENT:
            try:
                return super().reply(question)
            except Unavailable as error:
                # It knows fewer keywords than pydantic writes, and says so before any request.
                if "--json-schema is not" not in error.message:
                    raise
        reply = super().reply(Question(question.role, question.prompt_with_schema, {}))
        return replace(reply, note="claude cannot take this schema, so it went in the prompt")

    def asking(self, question: Question, scratch: Path) -> Launch:
        arguments = [*_ALWAYS, *self.model_option(), "--no-session-persistence", "--tools", ""]
        arguments += ["--system-prompt", SYSTEM_PROMPT]
        arguments += ["--json-schema", json.dumps(question.schema)] if question.schema else []
        return Launch(arguments, question.prompt, _ENVIRONMENT)

    def editing(self, task: Task, scratch: Path) -> Launch:
        own = json_file(self.folder_or(Path.home() / ".claude") / "settings.json")
        settings = scratch / "settings.json"
        kept = {key: own[key] for key in _SETTINGS_KEPT if key in own}
        settings.write_text(json.dumps(kept), "utf-8")
        arguments = [*_ALWAYS, *self.model_option(), "--restricted", "--settings", str(settings)]
        arguments += ["--tools", "Read,Write,Edit,Glob,Grep", "--permission-mode", "acceptEdits"]
        return Launch(arguments, task.prompt, _ENVIRONMENT)

    def has_login(self) -> bool:
        return self.succeeds("auth", "status")

    @staticmethod
    def read(output: Output) -> Reply | Trouble | None:
        if not (results := events(output, "result")):
            return None
        result = results[-1]
        usage, answer = result.get("usage") or {}, result.get("structured_output")
        inputs = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        reply = Reply(
            str(result.get("result") or "") if answer is None else json.dumps(answer),
            total(*map(usage.get, inputs)),
            total(usage.get("output_tokens")),
            cut_short=result.get("stop_reason") == "max_tokens",
            cost_usd=cost(result.get("total_cost_usd")),
            model=next((e["model"] for e in events(output, "system") if "model" in e), None),
        )
        limits = [event["rate_limit_info"] for event in events(output, "rate_limit_event")]
        # Past a limit, paid overage may still carry the call.
        met = [e for e in limits if e.get("status") == "rejected" and not e.get("isUsingOverage")]
        resets = met[-1].get("resetsAt") if met else None
        wait = max(0.0, resets - time.time()) if resets else None
        if not result.get("is_error"):
            is_refused = met and answer is None and not reply.text.lstrip().startswith("{")
            return Trouble("usage_limit", reply.text, wait, reply) if is_refused else reply
        if "structured_output" in str(result.get("subtype")):  # findout's check will say why
            blocks = [
                b for event in events(output, "assistant") for b in event["message"]["content"]
            ]
            tried = [json.dumps(block["input"]) for block in blocks if block["type"] == "tool_use"]
            return replace(reply, text=tried[-1] if tried else "")
        text = reply.text or "; ".join(map(str, result.get("errors") or [result.get("subtype")]))
        cause = cause_of(result.get("api_error_status"), f"{result.get('api_error')} {text}")
        return Trouble(cause, text, wait, reply)

    @staticmethod
    def retries(output: Output) -> list[Trouble]:
        found = []
        for event in events(output, "system"):
            status, delay = event.get("error_status"), event.get("retry_delay_ms")
            if event.get("subtype") != "api_retry":
                continue
            if not isinstance(status, int):
                found.append(Trouble("unreachable", "its service did not answer"))
            else:
                asked = isinstance(delay, int | float) and delay > _OWN_BACKOFF_MS
                wait = event["retry_delay_ms"] / 1000 if asked else None
                found.append(Trouble(cause_of(status, ""), f"its service answered {status}", wait))
        return found
