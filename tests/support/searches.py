"""A small committed program, and patches to it."""

import json
import shlex
import subprocess
import sys

# Its cost is exact, so a verdict never depends on the machine's load.
FILES = {
    "src/work.sh": "first=10\n" + "#\n" * 8 + "second=10\n" + "#\n" * 8 + "answer=42\n",
    "score.sh": '. src/work.sh\necho "answer: $answer"\n'
    'echo "cost: $((first + second + FINDOUT_SEED % 5))"\n',
    "check.sh": '. src/work.sh\n[ "$answer" = 42 ] && echo ok\n',
    "held.sh": '. src/work.sh\necho "cost: $((second + $(cat $1)))"\n',
    "held.txt": "7\n",
    ".gitignore": "*.local\n",
}
FLAGS = ("--edit", "src", "--eval", "sh score.sh", "--metric", "cost", "--minimize")


def git(project, *arguments):
    who = ("-c", "user.name=A", "-c", "user.email=a@example.org")
    done = subprocess.run(
        ["git", *who, *arguments], cwd=project.folder, capture_output=True, check=True
    )
    return done.stdout.decode()


def commit_program(project, **files):
    for name, text in (FILES | files).items():
        project.write(name, text.encode())
    git(project, "init", "-q")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Start")


def patch(project, name, script):
    """A hypothesis whose patch is what a shell script does to the program."""
    subprocess.run(["sh", "-ec", script], cwd=project.folder, check=True)
    git(project, "add", "-A", "--", ".", ":!*.diff")
    project.write(f"{name}.diff", git(project, "diff", "--cached", "-M").encode())
    git(project, "reset", "-q", "--hard")
    return {"patch": f"{name}.diff", "statement": name}


def setting(name, value):
    return f"sed -i 's/^{name}=.*/{name}={value}/' src/work.sh"


def plan(project, *hypotheses, contract=None, **top):
    contract = {"metric": "cost", "comparator": "<", "target": 0, **(contract or {})}
    top = {"edit": ["src"], "eval": "sh score.sh", "check": "sh check.sh", **top}
    return project.plan(*hypotheses, contract=contract, **top)


def search(project, scripts, *, budget=None, **keys):
    hypotheses = [patch(project, name, script) for name, script in scripts.items()]
    path = plan(project, *hypotheses, **keys)
    return project.workspace.research(plan=path, gates=False, budget=budget)


def outcomes(thread):
    return {each.hypothesis: each.cause or each.verdict for each in thread.iterations}


_AGENT = """
import json, subprocess, sys
task = json.load(sys.stdin)
with open(sys.argv[1], "a+") as log:
    log.seek(0)
    turn = len(log.readlines())
    print(json.dumps(task), file=log)
scripts = json.loads(sys.argv[2])
subprocess.run(["sh", "-ec", scripts[min(turn, len(scripts) - 1)]], cwd=task["folder"], check=True)
"""


def scripted_agent(project, *scripts):
    """A back end that runs each script in turn in its worktree, and then repeats the last."""
    program = project.write(".planning/agent.py", _AGENT)
    argv = [sys.executable, "-S", str(program), ".planning/asked.jsonl", json.dumps(scripts)]
    return "command:" + shlex.join(argv)
