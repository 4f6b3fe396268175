"""How long four independent plans take beside one, through the installed command.

The agent is a script that sleeps and then writes a module and its test. It is no model, and a
real one takes minutes. All that is not its sleep is findout's own: starting, worktrees, commits,
the sandboxed checks before and after each merge, and the journal.
"""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AGENT_SECONDS = 5
ROUNDS = 3
TARGET = 1.4
AGENT = f"""
import json, pathlib, re, sys, time

task = json.load(sys.stdin)
name, folder = re.search(r"Add (part\\d)", task["prompt"])[1], pathlib.Path(task["folder"])
time.sleep({AGENT_SECONDS})
(folder / f"{{name}}.py").write_text("VALUE = 1\\n")
(folder / f"test_{{name}}.py").write_text(f"import {{name}}\\n\\nassert {{name}}.VALUE == 1\\n")
"""
PLAN = """---
hypothesis: Part {number} can stand alone
predicted_outcome: Its test passes
verification_commands: [python test_part{number}.py]
---
<objective>Add part{number}.</objective>
"""


def seconds_for(plans: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder, agent = Path(scratch, "project"), Path(scratch, "agent.py")
        (phase := folder / ".planning/milestones/v0.1/phases/01-parts").mkdir(parents=True)
        agent.write_text(AGENT)
        for number in range(1, plans + 1):
            (phase / f"01-0{number}-PLAN.md").write_text(PLAN.format(number=number))
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Plan"]):
            subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)
        backend = "command:" + shlex.join([sys.executable, "-S", str(agent)])
        findout = Path(sys.executable).with_name("findout")
        command = [str(findout), "execute-phase", "1", "--no-gates", "--json", "--backend", backend]
        started = time.perf_counter()
        printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
        seconds = time.perf_counter() - started
    assert [plan["status"] for plan in json.loads(printed)["plans"]] == ["merged"] * plans
    return seconds


def main() -> None:
    rounds = [(seconds_for(1), seconds_for(4)) for _ in range(ROUNDS)]
    one, four = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"The scripted agent takes {AGENT_SECONDS} s for each plan. Medians of {ROUNDS}:")
    for name, seconds in (("one plan", one), ("four plans", four)):
        print(f"{name:11}{seconds:6.2f} s, of which findout's own: {seconds - AGENT_SECONDS:.2f} s")
    met = "met" if four <= TARGET * one else "MISSED"
    print(f"Four take {four / one:.2f} times as long as one. Target: at most {TARGET}, {met}.")
    least = max(0, (four - TARGET * one) / (TARGET - 1) + AGENT_SECONDS)
    print(f"At this overhead it holds for any agent that takes {least:.1f} s or more.")


if __name__ == "__main__":
    main()
