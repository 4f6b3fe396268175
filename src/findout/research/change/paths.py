"""The paths that a person or a command names, as paths in the repository."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from findout.lab.commands import is_script, named_files, scripts_of
from findout.lab.rig import is_code
from findout.store.records import KeyProblem, did_you_mean

# Programs that run a file which the command does not name.
_RECIPES = {"make": "Makefile", "just": "justfile", "npm": "package.json", "tox": "tox.ini"}


def within(path: str, roots: Iterable[str]) -> bool:
    """A root is a file, a folder, or `.` for everything."""
    return any(root in (".", path) or path.startswith(f"{root}/") for root in roots)


def is_material(path: str) -> bool:
    """Not code, which the other commands may import."""
    return not is_code(Path(path))


@dataclass(frozen=True)
class Layout:
    """`files` are those that are committed. Names are relative to `folder`."""

    top: Path
    folder: Path
    files: list[str]

    def from_top(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.top)).as_posix()

    def editable(self, given: Sequence[str]) -> tuple[str, ...]:
        found = (path for text in given for name in self._names(text) for path in self._paths(name))
        return tuple(dict.fromkeys(found))

    def require_something_editable(self, editable: Sequence[str], protected: set[str]) -> None:
        if not any(within(name, editable) and not within(name, protected) for name in self.files):
            raise KeyProblem(
                "holds no file but the evaluator's own; name a file exactly to let it change",
                "edit",
            )

    def named_by(self, command: str, key: str) -> list[str]:
        """The committed files and folders that a command names, and what those link to."""
        for script in scripts_of(command):
            path = self.from_top(self.folder / script)
            if not script.is_absolute() and not self._is_committed(path):
                raise KeyProblem(
                    f"{script} is not committed, and trials run only what is committed", key
                )
        words = [word.rpartition("=")[2].partition("::")[0] for word in shlex.split(command)]
        words.append(_RECIPES.get(words[0], ""))
        named = [*named_files(command, self.folder), *(self.folder / w for w in words if w)]
        paths = map(self.from_top, (*named, *(Path(os.path.realpath(path)) for path in named)))
        return [path for path in dict.fromkeys(paths) if path != "." and self._is_committed(path)]

    def run_by(self, command: str) -> list[str]:
        """The script that a command starts with."""
        scripts = [path for path in named_files(command, self.folder) if is_script(path)]
        return [self.from_top(path) for path in scripts[:1]]

    def _is_committed(self, path: str) -> bool:
        return any(within(name, [path]) for name in self.files)

    def _names(self, text: str) -> list[str]:
        """Several may be joined by commas or spaces, unless that is one file's name."""
        if self._is_committed(self.from_top(self.folder / text)) and text.strip():
            return [text]
        if "," in text:
            return [name for part in text.split(",") for name in self._names(part.strip())]
        return text.split()

    def _paths(self, name: str) -> list[str]:
        path = self.from_top(self.folder / name)
        if PurePosixPath(path).parts[:1] == ("..",):
            raise KeyProblem(f"{name} is outside the repository, {self.top}", "edit")
        if self._is_committed(path):
            return [path]
        matches = map(self.from_top, self.top.glob(path)) if "*" in name else ()
        if found := sorted(filter(self._is_committed, matches)):
            return found
        if os.path.lexists(self.folder / name):
            raise KeyProblem(f"{name} is not committed; a search starts from HEAD", "edit")
        raise KeyProblem(f"{name} does not exist{did_you_mean(path, self.files[:5000])}", "edit")
