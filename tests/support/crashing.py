"""Runs a findout command, is killed at each point of it in turn, and gives the command again.

The points are before each step is journalled, after some, in the middle of each git command that
writes, and before each file of the checkout is replaced. Each is logged as a line of JSON.
"""

import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import findout.project.autopilot  # noqa: F401 (loaded once, for every fork)
from findout.cli.main import main
from findout.store import git
from findout.store.journal import Journal

log = Path(sys.argv[1])
append, run, move = Journal._append, git.run, shutil.move
dying, entries = threading.RLock(), []


def die_once(*point, leaving=lambda: None):
    steps = sum(bool(each.key) and each.kind != "told" for some in entries for each in some)
    name = json.dumps([steps, *point])
    with dying:
        if name not in log.read_text().splitlines():
            with log.open("a") as file:
                print(name, file=file)
            leaving()
            os.kill(os.getpid(), signal.SIGKILL)


def appending(journal, kind, key, data):
    entries[:] = [journal.entries]
    with dying:  # or two threads could both pass the same point
        if key and kind != "told":
            die_once("before", kind)
        done = append(journal, kind, key, data)
        if kind in ("answer", "task", "merging", "ledger"):  # which files or git follow at once
            die_once("after", kind)
    return done


def running(folder, *words, **options):
    def touch(*names):
        for name in names:
            path = Path(folder, run(folder, "rev-parse", "--git-path", name).decode().strip())
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("")

    def half_make():
        run(folder, *words)
        own = f"worktrees/{Path(words[-2]).name}"
        touch(f"{own}/locked", f"{own}/commondir", f"{own}/index.lock")

    reference = next((word for word in words if word.startswith("refs/")), "")
    moves_main = words[0] == "update-ref" and reference == "refs/heads/main"
    if words[:2] == ("worktree", "add"):
        die_once("half-made worktree", leaving=half_make)
    elif words[0] == "add" or "cherry-pick" in words:
        die_once("stale index.lock", leaving=lambda: touch("index.lock"))
    elif words[0] == "update-ref":
        locks = [f"{reference}.lock", *["HEAD.lock"] * moves_main]
        die_once("stale lock on a reference", moves_main, leaving=lambda: touch(*locks))
    printed = run(folder, *words, **options)
    if moves_main:
        die_once("branch moved")
    return printed


def moving(source, target):
    die_once("half-updated checkout", Path(target).name)
    return move(source, target)


Journal._append, git.run, shutil.move = appending, running, moving
log.write_text("")
while child := os.fork():
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
        sys.exit(status)
main(sys.argv[2:])
