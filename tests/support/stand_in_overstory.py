"""Stands in for `ov`: its documented commands, on real git, with an agent that is a shell line."""

import argparse
import json
import os
import subprocess
from pathlib import Path

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("command", choices=["init", "sling", "status", "costs", "stop"])
parser.add_argument("subject", nargs="?")
for option in ("--capability", "--name", "--spec", "--runtime", "--agent"):
    parser.add_argument(option)
for flag in ("--yes", "--json", "--skip-task-check", "--clean-worktree"):
    parser.add_argument(flag, action="store_true")
given, saved = parser.parse_args(), Path(".overstory/agent.json")
with open(os.environ["OV_LOG"], "a") as log:
    print(given.command, given.runtime or "", file=log)

if given.command == "init":
    saved.parent.mkdir()
    Path(".overstory/config.yaml").write_text("project: {}\n")
    subprocess.run("git add -A && git commit -qm scaffold", shell=True, check=True)
elif given.command == "sling":
    branch, folder = f"overstory/{given.name}/{given.subject}", f".overstory/worktrees/{given.name}"
    subprocess.run(["git", "worktree", "add", "-qb", branch, folder], check=True)
    subprocess.run(["sh", "-c", os.environ["OV_AGENT"], "sh", given.spec], cwd=folder, check=True)
    saved.write_text(
        json.dumps({"agentName": given.name, "branchName": branch, "state": "working"})
    )
elif given.command == "status":
    agent = json.loads(saved.read_text())
    print(json.dumps({"success": True, "command": "status", "agents": [agent]}, indent=2))
    saved.write_text(json.dumps(agent | {"state": os.environ["OV_ENDS"]}))
elif given.command == "costs":
    used = {"inputTokens": 60, "cacheReadTokens": 40, "outputTokens": 20, "estimatedCostUsd": None}
    print(json.dumps({"success": True, "command": "costs", "sessions": [used]}))
