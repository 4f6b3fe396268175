"""Overstory, for editing tasks. It works in a copy, so it never merges into a user's branch."""

import json
import os
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from findout.agents import process
from findout.agents.backend import Deadlines, Reply, Task
from findout.agents.choose import INSIDE_AGENT
from findout.agents.clis.base import cost, total
from findout.agents.refusals import Unavailable, cause_of, without_keys
from findout.store import git
from findout.store.scheduler_config import Overstory
from findout.store.scratch import scratch_folder

_IDENTITY = {"user.name": "findout", "user.email": "findout@localhost", "commit.gpgsign": "false"}
_ITS_OWN = (".overstory", ".mulch", ".seeds", ".canopy", ".claude")
_ADVICE = "Check it with `ov doctor`, or choose another --backend."
_COMMAND_SECONDS = 300


@dataclass(frozen=True)
class OverstoryBackend:
    program: str
    settings: Overstory
    deadlines: Deadlines

    def edit(self, task: Task) -> Reply:
        with scratch_folder() as scratch:
            name = f"findout-{scratch.name[-8:]}".replace("_", "x")  # it names tmux sessions
            copy, spec, patch = (scratch / each for each in (name, "spec.md", "edit.patch"))
            _copy(task.folder, copy)
            self._ov(copy, "init", "--yes")
            base = git.commit_of(copy, "HEAD")
            spec.write_text(f"{task.prompt}\n\nCommit your work to your branch.\n", "utf-8")
            sling = ["sling", name, "--capability", "builder", "--name", name, "--spec", str(spec)]
            sling += ["--runtime", self.settings.runtime, "--skip-task-check", "--json"]
            try:
                self._ov(copy, *sling)
                end = git.commit_of(copy, self._finished_branch(copy, name))
                sessions = self._listed(copy, "sessions", "costs", "--agent", name)
                left_out = [f":(exclude){folder}" for folder in _ITS_OWN]
                diff = git.run(copy, "diff-tree", "-p", "--binary", base, end, "--", ".", *left_out)
                said = git.run(copy, "log", "--reverse", "--format=%s", f"{base}..{end}")
            finally:
                with suppress(Unavailable):  # it refuses to stop an agent that has ended
                    self._ov(copy, "stop", name, "--clean-worktree")
            if diff:
                patch.write_bytes(diff)
                git.run(task.folder, "apply", "--whitespace=nowarn", str(patch))
        inputs = ("inputTokens", "cacheReadTokens", "cacheCreationTokens")
        return Reply(
            said.decode("utf-8", "replace").strip(),
            total(*(session.get(kind) for session in sessions for kind in inputs)),
            total(*(session.get("outputTokens") for session in sessions)),
            cost_usd=cost(*(session.get("estimatedCostUsd") for session in sessions)),
        )

    def _finished_branch(self, copy: Path, name: str) -> str:
        seconds, started = self.deadlines.task, time.monotonic()
        while time.monotonic() - started < seconds:
            agents = self._listed(copy, "agents", "status")
            agent = next((each for each in agents if each.get("agentName") == name), {})
            if agent.get("state") == "completed":
                return str(agent.get("branchName"))
            if agent.get("state") in (None, "zombie"):
                raise Unavailable("failed", "Overstory's agent died before it finished.", _ADVICE)
            if self.deadlines.cancelled.wait(self.settings.poll_interval_ms / 1000):
                raise process.cancellation()
        late = process.Output("", "", stopped="deadline")
        raise process.overran("Overstory's agent", late, seconds, 0, task=True)

    def _listed(self, copy: Path, key: str, *arguments: str) -> list[dict[str, Any]]:
        printed = self._ov(copy, *arguments, "--json")
        try:
            return [dict(each) for each in json.loads(printed)[key]]
        except (KeyError, TypeError, ValueError):
            message = f"`ov {arguments[0]}` printed no list of {key}."
            raise Unavailable("failed", message, _ADVICE) from None

    def _ov(self, copy: Path, *arguments: str) -> str:
        output = process.run(
            [self.program, *arguments],
            "",
            copy,
            seconds=_COMMAND_SECONDS,
            cancelled=threading.Event(),  # `ov stop` has to run even then
            environment={**os.environ, INSIDE_AGENT: "1", "PWD": str(copy)},
            leaves_children=arguments[0] == "sling",
        )
        if output.status != 0:
            said = output.last_words or without_keys(output.out) or "it did not end"
            raise Unavailable(cause_of(None, said), f"`ov {arguments[0]}` failed: {said}.", _ADVICE)
        return output.out


def _copy(worktree: Path, copy: Path) -> None:
    """A repository of one commit: the files that are staged in the worktree."""
    copy.mkdir()
    git.run(worktree, "checkout-index", "--all", f"--prefix={copy}/")
    shutil.rmtree(copy / ".overstory", ignore_errors=True)  # its config names the real repository
    git.run(copy, "init", "--quiet", "--initial-branch=main")
    for key, value in _IDENTITY.items():
        git.run(copy, "config", key, value)
    git.run(copy, "add", "--all", "--force")
    git.run(copy, "commit", "--quiet", "--allow-empty", "--no-verify", "-m", "Start")
