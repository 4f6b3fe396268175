"""Asking git."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from findout.store.errors import FindoutError

# Set inside a git hook, where they would point every command at the person's own checkout.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# With a person's own values, git misses an edit, refuses a file, or garbles a message.
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "core.sparseCheckout=false", "core.ignoreStat=false"),
    *("core.safecrlf=false", "submodule.recurse=false"),
    *("i18n.commitEncoding=UTF-8", "i18n.logOutputEncoding=UTF-8"),
)
OLDEST = (2, 31)
# An older `rev-parse` does not refuse a flag that it lacks: it prints it as a part of the answer.
_NEWEST_FLAGS = {"--path-format=absolute", "--end-of-options", "--merge-base"}


def run(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    env: dict[str, str] | None = None,
    as_is: bool = False,
) -> bytes:
    """`as_is` keeps the person's settings and index, which in a hook is the one being committed."""
    if _NEWEST_FLAGS.intersection(arguments):
        require_recent()
    ambient = {k: v for k, v in os.environ.items() if as_is or k not in _LOCATIONS}
    settings = [] if as_is else [word for each in _SETTINGS for word in ("-c", each)]
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *settings, *arguments],
            input=given,
            env=ambient | (env or {}),
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise FindoutError("git_failed", "git is not installed.", "Install git.") from None
    if done.returncode:
        lines = done.stderr.decode("utf-8", "replace").strip().split("\n")
        # Warnings and progress may come before the cause.
        said = next((line for line in lines if line.startswith(("error:", "fatal:"))), lines[0])
        verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise FindoutError("git_failed", f"git {verb} failed: {said}", "Mend that and try again.")
    return done.stdout


def require_recent() -> str:
    """Its version."""
    release = _release(shutil.which("git"))
    if tuple(map(int, release.split(".")[:2])) < OLDEST:
        raise FindoutError(
            "git_too_old",
            f"git {release} is too old: findout needs {'.'.join(map(str, OLDEST))} or newer.",
            "Install a newer git.",
        )
    return release


@cache
def _release(_program: str | None) -> str:
    """Asked once of each program."""
    said = text(Path(os.sep), "version")
    if found := re.search(r"\d+\.\d+(?:\.\d+)?", said):
        return found[0]
    raise FindoutError("git_failed", f"git names no version: {said}", "Install git again.")


def text(folder: Path, *arguments: str) -> str:
    return os.fsdecode(run(folder, *arguments)).strip()


def names(folder: Path, *arguments: str, as_is: bool = False) -> list[str]:
    """For a command that was given -z."""
    return [os.fsdecode(name) for name in run(folder, *arguments, as_is=as_is).split(b"\0") if name]


def top_level(folder: Path) -> Path | None:
    try:
        found = run(folder, "rev-parse", "--show-toplevel", env={"LC_ALL": "C"})
        return Path(os.fsdecode(found).removesuffix("\n"))
    except FindoutError as error:
        if "dubious ownership" in error.message:
            mend = "If you trust its owner: git config --global --add safe.directory THAT_FOLDER"
            raise FindoutError(error.code, error.message, mend) from None
    return None


def commit_of(folder: Path, reference: str) -> str:
    """A hash, so that what a user typed can never be read as an option."""
    require_recent()  # here, or its refusal would be taken for a wrong name
    try:
        found = run(folder, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
    except FindoutError:
        raise FindoutError(
            "no_such_commit", f"git knows no commit {reference!r}.", "Check the name."
        ) from None
    return found.decode().strip()
