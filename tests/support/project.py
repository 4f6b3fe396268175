"""A user's folder, and the installed command run in it."""

import json
import shlex
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from findout import Workspace

FINDOUT = str(Path(sys.executable).with_name("findout"))


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def toml_value(value):
    if isinstance(value, dict):
        return (
            "{ " + ", ".join(f"{json.dumps(k)} = {toml_value(v)}" for k, v in value.items()) + " }"
        )
    return json.dumps(value, ensure_ascii=False)


@dataclass
class Project:
    folder: Path

    @property
    def workspace(self):
        return Workspace(self.folder)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(textwrap.dedent(content).lstrip("\n"), "utf-8")
        return path

    def read(self, name):
        return (self.folder / name).read_text("utf-8")

    def configure(self, **keys):
        self.write(".planning/config.json", json.dumps(keys))

    def plan(self, *hypotheses, contract=None, **top):
        """A hypothesis may be just its command. The contract defaults to score > 0.5."""
        top = {
            "question": "Does it work?",
            **top,
            "contract": {"metric": "score", "comparator": ">", "target": 0.5, **(contract or {})},
        }
        lines = [f"{key} = {toml_value(value)}" for key, value in top.items()]
        for number, keys in enumerate(hypotheses, 1):
            keys = {
                "statement": f"Idea {number} works",
                **({"run": keys} if isinstance(keys, str) else keys),
            }
            lines += ["[[hypothesis]]", *(f"{k} = {toml_value(v)}" for k, v in keys.items())]
        return self.write("plan.toml", "\n".join(lines))

    def run_plan(self, *hypotheses, **keys):
        return self.workspace.research(plan=self.plan(*hypotheses, **keys), gates=False)

    def judge_script(self, source, **keys):
        self.write("run.py", source)
        thread = self.run_plan("python run.py", **keys)
        assert thread.error is None
        return thread.iterations[0]

    def cli(self, *arguments, stdin=""):
        done = subprocess.run(
            [FINDOUT, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert "Traceback" not in done.stderr
        return Ran(done.returncode, done.stdout, done.stderr)

    def start(self, *arguments):
        return subprocess.Popen(
            [FINDOUT, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    @property
    def thread_folder(self):
        (folder,) = (self.folder / ".planning/research/threads").iterdir()
        return folder

    def journal(self, kind=None):
        lines = (self.thread_folder / "journal.jsonl").read_text("utf-8").split("\n")[:-1]
        return [entry["data"] for entry in map(json.loads, lines) if kind in (None, entry["kind"])]

    def scripted_model(self, **replies):
        """A back end that gives each role its replies in turn, and then repeats the last."""
        self.write(".planning/script.json", json.dumps(replies))
        program = Path(__file__).with_name("scripted_model.py")
        return "command:" + shlex.join([sys.executable, "-S", str(program), ".planning"])

    def asked(self, role=None):
        questions = map(json.loads, self.read(".planning/asked.jsonl").splitlines())
        return [question for question in questions if role in (None, question["role"])]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(FileNotFoundError, ValueError):
            if condition():
                return
        time.sleep(0.01)
    raise AssertionError("the condition never held")


def processes_named(marker):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path.parent.name] if marker.encode() in path.read_bytes() else []
    return found
