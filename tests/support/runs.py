"""A bare run that asks and edits through the Oracle, and a git worktree for it to edit."""

import subprocess
from dataclasses import dataclass, field

from findout.agents.asking import InvalidAnswer
from findout.agents.backend import Question, Task
from findout.agents.oracle import ModelSettings, Oracle
from findout.agents.watcher import Watcher
from findout.store.budgets import parse_budget
from findout.store.journal import Journal
from findout.store.workspace import Store

SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}
ANSWER = {"answer": "42"}


@dataclass
class Heard(Watcher):
    notes: list = field(default_factory=list)
    countdown: list = field(default_factory=list)

    def note(self, text):
        self.notes.append(text)

    def waiting(self, reason, seconds_left):
        self.countdown.append((reason, seconds_left))


def check(role, given):
    if not isinstance(given.get("answer"), str):
        raise InvalidAnswer("answer is missing")
    return given


class Run:
    """Another of the same name is a later sitting of the same run."""

    def __init__(self, project, backend, budget="none", name="run", default="none"):
        path = project.folder / f".planning/{name}.jsonl"
        self.journal = Journal(path) if path.exists() else Journal.create(path, {"id": name})
        self.heard = Heard()
        budgets = {"budget": parse_budget(budget), "default_budget": parse_budget(default)}
        settings = ModelSettings(backend=backend, **budgets)
        self.oracle = Oracle(Store.open(project.folder), self.journal, settings, self.heard, check)

    def ask(self, number=0, role="guess", prompt="What is 6 times 7?"):
        return self.oracle.answer(role, number, lambda: Question(role, prompt, SCHEMA))

    def edit(self, folder, number=0, prompt="Greet the world."):
        return self.oracle.edit("change", number, lambda: Task("change", prompt, folder))

    def recorded(self, kind, key):
        return [data[key] for data in self.journal.all(kind)]


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", folder, *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def worktree(project, **files):
    """Inside the project's own checkout, where a careless agent could reach both."""
    for name, text in {"old.txt": "old\n", ".gitignore": ".planning\n", **files}.items():
        project.write(name, text)
    git(project.folder, "init", "--quiet")
    git(project.folder, "add", "--all")
    git(project.folder, "commit", "--quiet", "-m", "Start")
    folder = project.folder / ".planning" / "work tree"
    git(project.folder, "worktree", "add", "--quiet", "-b", "work", folder)
    return folder
