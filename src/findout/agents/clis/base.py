"""What the agents' CLIs have in common: a prompt on standard input, and JSON lines back."""

import json
import os
import tempfile
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from findout.agents import process
from findout.agents.backend import Deadlines, Question, Reply, Task
from findout.agents.choose import INSIDE_AGENT
from findout.agents.process import Output
from findout.agents.refusals import IN_WORDS, Cause, Unavailable, advice, cause_of, without_keys
from findout.store.scratch import scratch_folder
from findout.store.workspace import per_user_folder

Event = dict[str, Any]

# Gemini drops what is past 8 MB without a word.
_LONGEST_PROMPT_BYTES = 4_000_000
# Each also keeps a prompt from starting with `/`, which would make it one of the CLI's commands.
_ASK = "Answer the following, with no tools.\n\n"
_EDIT = (
    "Do the following by editing files in the current folder, and nowhere else. Do not commit. "
    "Nobody can answer questions. End with a few lines on what you changed.\n\n"
)


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    prompt: str
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Trouble:
    cause: Cause
    text: str
    wait: float | None = None
    used: Reply | None = None


@dataclass(frozen=True)
class AgentCli(ABC):
    """`account` is the folder of one of several logins."""

    name: ClassVar[str]
    account_variable: ClassVar[str]
    log_in: ClassVar[str]
    login_in_words: ClassVar[str] = "with a login"
    # Variables that would win over an account's login.
    overriding: ClassVar[tuple[str, ...]] = ()

    program: str
    model: str | None
    account: Path | None
    deadlines: Deadlines

    @abstractmethod
    def asking(self, question: Question, scratch: Path) -> Launch: ...

    @abstractmethod
    def editing(self, task: Task, scratch: Path) -> Launch: ...

    @staticmethod
    @abstractmethod
    def read(output: Output) -> Reply | Trouble | None:
        """How the call ended, or None if the output does not say."""

    @staticmethod
    @abstractmethod
    def retries(output: Output) -> list[Trouble]:
        """The refusals that the CLI has met and is trying again after, for minutes if let."""

    @abstractmethod
    def has_login(self) -> bool:
        """Judged on this machine alone, so the service may still refuse it."""

    def reply(self, question: Question) -> Reply:
        # Empty, and always the same, since some CLIs keep a record of each folder that they see.
        folder = per_user_folder() / "empty"
        folder.mkdir(parents=True, exist_ok=True)
        asked = Question(question.role, _ASK + question.prompt, question.schema)
        with scratch_folder() as scratch:
            return self._run(self.asking(asked, scratch), folder, task=False)

    def edit(self, task: Task) -> Reply:
        given = Task(task.role, _EDIT + task.prompt, task.folder)
        with scratch_folder() as scratch:
            return self._run(self.editing(given, scratch), task.folder, task=True)

    @property
    def environment(self) -> dict[str, str]:
        environment = {**os.environ, INSIDE_AGENT: "1"}
        if self.account:
            environment = {k: v for k, v in environment.items() if k not in self.overriding}
            environment[self.account_variable] = str(self.account)
        return environment

    @property
    def how_to_log_in(self) -> str:
        where = f", with {self.account_variable}={self.account}" if self.account else ""
        return f"{self.log_in}{where}."

    def folder_or(self, usual: Path) -> Path:
        return Path(self.environment.get(self.account_variable) or usual)

    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []

    def succeeds(self, *arguments: str) -> bool:
        output = process.run(
            [self.program, *arguments],
            "",
            Path(tempfile.gettempdir()),
            seconds=20,
            cancelled=self.deadlines.cancelled,
            environment=self.environment,
        )
        return output.status == 0

    def _run(self, launch: Launch, folder: Path, *, task: bool) -> Reply:
        if len(launch.prompt.encode("utf-8", "replace")) > _LONGEST_PROMPT_BYTES:
            message = f"The prompt is over {_LONGEST_PROMPT_BYTES // 10**6} MB."
            raise Unavailable("failed", message, "Give the run less text.")
        seconds = self.deadlines.task if task else self.deadlines.question
        output = process.run(
            [self.program, *launch.arguments],
            launch.prompt,
            folder,
            seconds=seconds,
            cancelled=self.deadlines.cancelled,
            environment=self.environment | launch.environment | {"PWD": str(folder)},
            idle_seconds=self.deadlines.idle,
            stop_early=lambda so_far: self._gives_up_on(so_far, task=task) is not None,
        )
        if output.stopped == "early" and (trouble := self._gives_up_on(output, task=task)):
            raise self._error(trouble)
        try:
            ending = self.read(output)
        except (AttributeError, KeyError, TypeError, ValueError):
            ending = Trouble("failed", "its output is not in a form that this findout knows")
        if isinstance(ending, Reply):
            return ending
        if output.stopped and not ending:
            raise process.overran(self.name, output, seconds, self.deadlines.idle, task=task)
        cause = cause_of(None, output.err[-2000:]) if output.status else "failed"
        silent = f"it exited with status {output.status} and no answer. {output.last_words}"
        raise self._error(ending or Trouble(cause, silent))

    def _gives_up_on(self, output: Output, *, task: bool) -> Trouble | None:
        """The scheduler waits better than a CLI does, but a task half done is worth its retries."""
        met = [each for each in self.retries(output) if each.cause != "failed"]
        at_once = ("usage_limit",) if task else ("usage_limit", "rate_limit")
        # A login that has expired is renewed at its first refusal.
        repeated = [each for each in met if each.cause not in at_once][1:]
        return next((each for each in met if each.cause in at_once), None) or (
            repeated[-1] if repeated and not task else None
        )

    def _error(self, trouble: Trouble) -> Unavailable:
        next_step = advice(trouble.cause, trouble.wait)
        if trouble.cause == "auth":
            next_step = f"{self.how_to_log_in} Or choose another --backend."
        if trouble.cause == "failed":
            next_step = (
                f"Check that `{self.name}` works and is current, or choose another --backend."
            )
        said = without_keys(trouble.text, *self.keys())
        message = f"{self.name} {IN_WORDS[trouble.cause]}: {said}."
        return Unavailable(trouble.cause, message, next_step, trouble.wait, trouble.used)

    def keys(self) -> list[str]:
        """Secrets that findout took from the CLI's own settings."""
        return []


def events(output: Output, kind: str) -> list[Event]:
    found = []
    for line in output.out.split("\n"):
        if f'"{kind}"' in line:  # a long task's output is read again each time that it grows
            with suppress(ValueError, RecursionError):
                event = json.loads(line)
                found += [event] if isinstance(event, dict) and event.get("type") == kind else []
    return found


def total(*figures: object) -> int | None:
    """Of token counts. No call uses none at all, so a CLI's 0 means that it was not told."""
    return sum(figure for figure in figures if type(figure) is int and figure > 0) or None


def cost(*figures: object) -> float | None:
    """A CLI gives 0 for a model whose price it does not know."""
    known = [figure for figure in figures if isinstance(figure, int | float) and 0 < figure < 1e9]
    return round(sum(known), 9) if known and len(known) == len(figures) else None


def json_file(path: Path) -> dict[str, Any]:
    """One of the CLI's own files. If it is damaged, the CLI will say so better than we can."""
    with suppress(OSError, ValueError):
        if isinstance(found := json.loads(path.read_bytes()), dict):
            return found
    return {}
