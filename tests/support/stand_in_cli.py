"""Shell scripts in the place of the agents' CLIs, for tests of what is above the parsers."""

import json
import shlex
import time

from support.runs import ANSWER


def claude_says(answer=ANSWER, cost=0.25):
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 20}
    result = {"type": "result", "result": json.dumps(answer), "usage": usage}
    return printing(result | {"total_cost_usd": cost})


def claude_refuses(status, wait=None, said="no"):
    limit = {"status": "rejected", "resetsAt": wait and time.time() + wait}
    result = {"type": "result", "is_error": True, "api_error_status": status, "result": said}
    return printing({"type": "rate_limit_event", "rate_limit_info": limit}, result) + "; exit 1"


def codex_says(answer=ANSWER):
    item = {"type": "agent_message", "text": json.dumps(answer)}
    turn = {"type": "turn.completed", "usage": {"input_tokens": 100, "output_tokens": 20}}
    return printing({"type": "item.completed", "item": item}, turn)


def codex_refuses(message):
    return printing({"type": "turn.failed", "error": {"message": message}}) + "; exit 1"


def printing(*events):
    return shlex.join(["printf", "%s\\n", *map(json.dumps, events)])


class StandIns:
    def __init__(self, folder):
        self.folder, self._log = folder, folder / "calls"
        folder.mkdir(exist_ok=True)
        self._log.touch()

    def install(self, name, *turns):
        """Each turn is a shell line for one call, and the last repeats."""
        log, count = (shlex.quote(str(self.folder / each)) for each in ("calls", f"{name}.count"))
        cases = [f"{number}) {line};;" for number, line in enumerate(turns[:-1], 1)]
        lines = [
            "#!/bin/sh",
            f'echo {name} "$CLAUDE_CONFIG_DIR" "$ANTHROPIC_API_KEY" "$*" >>{log}; echo >>{count}',
            f"case $(($(wc -l <{count}))) in {' '.join(cases)} *) {turns[-1]};; esac",
        ]
        (self.folder / f"{name}.count").write_text("")
        (self.folder / name).write_text("\n".join(lines))
        (self.folder / name).chmod(0o755)

    @property
    def lines(self):
        return self._log.read_text().splitlines()

    @property
    def calls(self):
        return [line.partition(" ")[0] for line in self.lines]
