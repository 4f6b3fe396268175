"""A real git repository with a small program, plans for it, and a scripted agent."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from findout.project.runs import operations
from findout.research.attendant import Attendant
from findout.store.workspace import Store
from support.project import Project
from support.runs import git

PROGRAM = '''\
"""Count the words in a text."""


def count(text):
    return len(text.split(" "))
'''
MENDED = PROGRAM.replace('split(" ")', "split()")
TESTS = """\
import unittest

from words import count


class Counting(unittest.TestCase):
    def test_two_words(self):
        self.assertEqual(count("a b"), 2)

    def test_many_spaces(self):
        self.assertEqual(count("a   b"), 2)
"""
# Fails on PROGRAM, and passes on MENDED.
RUN_TESTS = "python -m unittest -q test_words"
PHASES = ".planning/milestones/v0.1/phases"


def edit(files=None, **more):
    """An agent's turn. None deletes a file. Also `summary`, `seconds`, and `python` to run."""
    return {"files": files or {}, **more}


@dataclass
class Repo(Project):
    @property
    def store(self):
        return Store.open(self.folder)

    def git(self, *arguments):
        return git(self.folder, *arguments)

    def commit(self, message="Work"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def on_main(self, name):
        """The file's text on the main branch, or None."""
        is_there = self.git("ls-tree", "--name-only", "main", "--", name)
        return self.git("show", f"main:{name}") + "\n" if is_there else None

    def roadmap(self, *names):
        """A phase for each name, each depending on the one before."""
        lines = ["# Roadmap", "", "- v0.1 First (in progress)", ""]
        lines += [f"- [ ] **Phase {n}: {name}**" for n, name in enumerate(names, 1)]
        for n, name in enumerate(names, 1):
            lines += ["", f"### Phase {n}: {name}", f"**Goal**: {name} works."]
            lines += [f"**Depends on**: Phase {n - 1}"] * (n > 1)
        self.write(".planning/ROADMAP.md", "\n".join(lines) + "\n")
        self.write(".planning/PROJECT.md", "# Words\n\n## What This Is\n\nIt counts words.\n")

    def phase_plan(self, id, *commands, objective=None, tasks=None, **fields):
        """Writes the plan `id`, such as 01-02. `tasks` maps each name to its <verify> command."""
        phase, _, number = id.partition("-")
        fields = {
            "phase": phase,
            "plan": number,
            "type": "execute",
            "depends_on": [],
            "hypothesis": f"The work of {id} makes its checks pass",
            "predicted_outcome": "The checks pass",
            "verification_commands": list(commands),
        } | fields
        lines = ["---", *(f"{key}: {json.dumps(value)}" for key, value in fields.items()), "---"]
        lines += [f"<objective>{objective or f'Do the work of {id}.'}</objective>", "<tasks>"]
        for name, verify in (tasks or {f"Work on {id}": None}).items():
            lines += ['<task type="auto">', f"<name>{name}</name>", f"<action>{name}.</action>"]
            lines += [*([f"<verify>`{verify}`</verify>"] if verify else []), "</task>"]
        path = f"{PHASES}/{phase}-phase/{id}-PLAN.md"
        return self.write(path, "\n".join([*lines, "</tasks>", ""]))

    def agent(self, script):
        """A back end. `script` maps "ROLE", or "ROLE:words in the prompt", to its turns.

        A turn is an answer, or an `edit(...)`. The last one repeats.
        """
        self._script.mkdir(exist_ok=True)
        (self._script / "script.json").write_text(json.dumps(script))
        (self._script / "asked.jsonl").write_text("")
        program = Path(__file__).with_name("scripted_agent.py")
        return "command:" + shlex.join([sys.executable, "-S", str(program), str(self._script)])

    def asked(self, role=None):
        questions = map(json.loads, (self._script / "asked.jsonl").read_text().splitlines())
        return [question for question in questions if role in (None, question["role"])]

    def run(self, step, backend=None, *, gates=False, budget=None, attendant=None, **arguments):
        """A step, in this process. Gives its RunView."""
        options = operations.Options(backend, budget, gates)
        drive = operations.attended_by(attendant or Attendant())
        return operations.start(self.store, step, arguments, options, drive)

    def answer(self, run, given, ask=None):
        drive = operations.attended_by(Attendant())
        return operations.answer(self.store, run.id, given, drive, ask or run.pending.id)

    def approve(self, run):
        drive = operations.attended_by(Attendant())
        return operations.resume(self.store, run.id, drive, operations.Options(), how="unattended")

    def entries(self, run, kind):
        lines = self.read(f".planning/runs/{run.id}/journal.jsonl").splitlines()
        return [entry["data"] for entry in map(json.loads, lines) if entry["kind"] == kind]

    @property
    def _script(self):
        return self.folder.with_name(f"{self.folder.name} agent")


def repository(project, **files):
    """On `main`, with one commit: words.py, which has a bug, and test_words.py, which finds it."""
    repo = Repo(project.folder)
    for name, text in {"words.py": PROGRAM, "test_words.py": TESTS, **files}.items():
        repo.write(name, text)
    repo.git("init", "--quiet", "--initial-branch=main")
    repo.commit("Count words")
    return repo
