"""Finding the workspace, and where things are in it."""

import os
import shlex
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from findout.store import formats
from findout.store.config import Config, load_config
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_atomic
from findout.store.locks import is_locked, locked, promised
from findout.store.text import parse_json, read_text

# What findout keeps at the top of a workspace. All else there is the user's.
OWN_NAMES = frozenset({".planning", ".research", "KNOWHOW.md"})


@dataclass(frozen=True)
class Store:
    """A workspace's files. Opening one writes nothing.

    `named`: it was not found from the user's own folder, so commands for them have to name it.
    """

    root: Path
    named: bool = False

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None, *, or_else: Path | None = None) -> "Store":
        """`folder`; else the nearest workspace upward; else `or_else` or the current folder."""
        if folder is None:
            try:
                here = Path.cwd()
            except FileNotFoundError:
                raise FindoutError(
                    "bad_workspace", "The current folder has been removed.", "Go to your project."
                ) from None
            root = next(filter(_is_workspace, (here, *here.parents)), or_else or here)
        else:
            root = Path(folder).expanduser()
        if root.exists() and not root.is_dir():
            raise FindoutError(
                "bad_workspace", f"{root} is a file.", "Name a folder as the workspace."
            )
        store = cls(root.resolve(), named=folder is not None)
        if store._marker.exists():
            marker = parse_json(read_text(store._marker), str(store._marker))
            found = marker.get("format") if isinstance(marker, dict) else None
            formats.require_readable(found, formats.WORKSPACE, store._marker)
        return store

    @property
    def planning(self) -> Path:
        return self.root / ".planning"

    @property
    def threads(self) -> Path:
        return self.planning / "research" / "threads"

    @property
    def cache(self) -> Path:
        return self.planning / ".cache"

    @property
    def config_path(self) -> Path:
        return self.planning / "config.json"

    @property
    def _marker(self) -> Path:
        return self.planning / "findout.json"

    def config(self) -> Config:
        return load_config(self.config_path)

    def lock(
        self, name: str, *, wait_seconds: float = 60, busy: FindoutError | None = None
    ) -> AbstractContextManager[None]:
        """Every write happens under a lock, so this is also where a workspace comes to be."""
        for path, content in (
            (self._marker, json_text({"format": formats.WORKSPACE})),
            (self.cache / ".gitignore", "*\n"),
        ):
            if not path.exists():
                write_atomic(path, content)
        busy = busy or FindoutError(
            "busy", f"Another process is holding the {name} lock.", "Try again in a moment."
        )
        return locked(self._lock_file(name), wait_seconds=wait_seconds, busy=busy)

    def promise(self, name: str) -> AbstractContextManager[None]:
        return promised(self._lock_file(name))

    def is_locked(self, name: str) -> bool:
        return is_locked(self._lock_file(name))

    def _lock_file(self, name: str) -> Path:
        return self.cache / "locks" / f"{name}.lock"

    def locate(self, given: str | os.PathLike[str]) -> Path:
        """A path that a user typed: relative to the current folder, or to the workspace."""
        path = Path(given).expanduser()
        found = {place.resolve() for place in (path, self.root / path) if place.exists()}
        if len(found) > 1:
            raise FindoutError(
                "ambiguous_path",
                f"{given} exists both in the current folder and in the workspace {self.root}.",
                "Give its full path.",
            )
        if not found:
            raise FindoutError("not_found", f"{given} does not exist.", "Check the path.")
        return found.pop()

    def require_outside_the_record(self, path: Path) -> None:
        """For a file that a user names as output."""
        place = path.resolve()
        folders = (self.planning, self.root / ".research", self.root / ".git")
        if place == self.root / "KNOWHOW.md" or any(map(place.is_relative_to, folders)):
            raise FindoutError(
                "usage", f"{path} is in the workspace's own record.", "Name a file outside it."
            )

    def command(self, *words: str) -> str:
        """For the user to run. With -C, unless findout would find this workspace by itself."""
        return shlex.join(("findout", *words, *(("-C", str(self.root)) if self.named else ())))

    def portable(self, path: Path) -> str:
        """Relative where it can be, so that a moved or cloned workspace still resumes."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def per_user_folder() -> Path:
    if home := os.environ.get("FINDOUT_HOME"):
        return Path(home).expanduser()
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "findout"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "findout"


def _is_workspace(folder: Path) -> bool:
    return (folder / ".research").is_dir() or (folder / ".planning").is_dir()
