"""The command that starts this findout, for another program's config."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

from findout.store.errors import FindoutError

# What harnesses expand in a command. None has an escape for it.
_VARIABLE = re.compile(r"\$[\w{]|\{(env|file):")


def launcher(*, shared: bool) -> list[str]:
    """A full path, since an app does not have the shell's PATH.

    A `shared` config is committed, so it gets the bare name if that works in any shell.
    """
    if any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents):
        raise FindoutError(
            "not_installed",
            f"This findout runs from a cache, {sys.prefix}, which may be emptied at any time.",
            "Install it with `uv tool install` or `pipx install`, and run that findout.",
        )
    script = shutil.which("findout", path=sysconfig.get_path("scripts"))
    on_path = shutil.which("findout")
    if script and on_path and os.path.samefile(script, on_path):
        needs_activating = Path(on_path).parent.with_name("pyvenv.cfg").exists()
        script = "findout" if shared and not needs_activating else os.path.abspath(on_path)
    # -P, or a folder named findout in the user's project would be run instead.
    argv = [script] if script else [sys.executable, "-P", "-m", "findout"]
    if _VARIABLE.search(argv[0]):
        raise FindoutError(
            "bad_path",
            f"An agent would read part of {argv[0]} as a variable.",
            "Install findout in a folder with no $ or { in its path.",
        )
    return argv


def own_arguments(argv: list[str]) -> list[str] | None:
    """What follows findout's name in a command that serves it, or None for another command."""
    if "mcp" not in argv:
        return None
    words = argv[: argv.index("mcp")]
    for at in reversed(range(len(words))):
        is_findout = re.split(r"[\\/]", words[at])[-1].removesuffix(".exe") == "findout"
        if is_findout and words[at - 1 : at] != ["-C"]:
            return argv[at + 1 :]
    return None
