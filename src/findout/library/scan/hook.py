"""The pre-commit hook that runs the scan."""

import os
import shlex
import sys
from pathlib import Path

from findout.store import git
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.records import Record

_HOOK_MARK = "# Installed by `findout scan --install-hook`."


class Hook(Record):
    path: str


def install(folder: Path) -> Hook:
    """Never replaces someone else's hook."""
    named = git.run(folder, "rev-parse", "--git-path", "hooks/pre-commit", as_is=True)
    hook = folder / os.fsdecode(named).strip()
    command = f"{shlex.quote(sys.executable)} -P -m findout scan"
    if hook.exists() and _HOOK_MARK.encode() not in hook.read_bytes():
        raise FindoutError(
            "hook_exists", f"{hook} already exists.", f"Add this line to it: {command} || exit 1"
        )
    write_atomic(hook, f"#!/bin/sh\n{_HOOK_MARK}\nexec {command}\n")
    hook.chmod(0o755)
    return Hook(path=str(hook))
