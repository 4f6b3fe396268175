"""Everything that decides what a trial is, but for its command: files, data, grants, sandbox."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from findout.lab.commands import Command, is_script, named_files
from findout.lab.container import Container
from findout.lab.grants import Grants
from findout.lab.sandbox import Sandbox
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.folders import files_below
from findout.store.records import Authored

_BYTES_GIT_LOOKS_AT = 8000

_OTHER_CODE = re.compile(
    r"\.(pyx|ipynb|[ch](pp)?|cc|cu|rs|go|java|kt|scala|swift|cs|f90|m|hs|ml|zig|mk|cmake|so|jar"
    r"|ya?ml|ini|cfg)",
    re.I,
)
_CODE_NAMES = frozenset({"Makefile", "makefile", "CMakeLists.txt", "Cargo.toml", "package.json"})


class Hooks(Authored):
    """Commands that run untimed."""

    setup: Command | None = None
    before_each: Command | None = None
    teardown: Command | None = None

    def commands(self) -> dict[str, str]:
        given = {name: getattr(self, name) for name in Hooks.model_fields}
        return {name: command for name, command in given.items() if command}


@dataclass(frozen=True)
class Rig:
    """`left_out` names files in `folder` that are findout's own.

    All paths are absolute, but for the `python` of a container or of a cluster's workers.
    """

    folder: Path
    python: Path
    sandbox: Sandbox
    memory_mb: int
    data: Path | None = None
    grants: Grants = field(default_factory=Grants)
    hooks: Hooks = field(default_factory=Hooks)
    left_out: frozenset[Path] = frozenset()
    protected: tuple[Path, ...] = ()
    container: Container | None = None
    scheduler: str | None = None

    @property
    def readable(self) -> list[Path]:
        return [*map(Path, self.grants.read), *([self.data] if self.data else [])]

    @property
    def writable(self) -> list[Path]:
        return [Path(path) for path in self.grants.write]

    def named(self, commands: Iterable[str]) -> list[Path]:
        """The files that the commands name and a trial can see, but for data and output."""
        paths = (
            Path(os.path.normpath(path))
            for command in (*commands, *self.hooks.commands().values())
            for path in named_files(command, self.folder)
        )
        roots = [self.folder, *self.readable]
        return [
            path
            for path in dict.fromkeys(paths)
            if any(map(path.is_relative_to, roots))
            and (is_code(path) or not self._is_data_or_output(path))
        ]

    def code(self, commands: Iterable[str], *, everything: bool = False) -> dict[Path, str]:
        """Digests of the files that the commands name, and of the folder's code or everything."""
        in_folder = files_below(self.folder) if everything else self._code_in_folder()
        paths = {*self.named(commands), *in_folder} - self.left_out
        return {path: digests.of_file(path) for path in sorted(paths)}

    def _is_data_or_output(self, path: Path) -> bool:
        roots = [*self.writable, *([self.data] if self.data else [])]
        return any(
            path.is_relative_to(root) for root in roots if not self.folder.is_relative_to(root)
        )

    def _code_in_folder(self) -> Iterator[Path]:
        for path in files_below(self.folder, skip_installed=True):
            if is_code(path) and not self._is_data_or_output(path):
                yield path


def is_code(path: Path) -> bool:
    if is_script(path) or _OTHER_CODE.fullmatch(path.suffix) or path.name in _CODE_NAMES:
        return True
    if re.search(r"(conf|cfg|param|setting).*\.(json|toml)$", path.name, re.I):
        return True  # other JSON is too often a run's own output
    return not path.suffix and os.access(path, os.X_OK)


def data_digest(data: Path, line_end: bytes | None = None) -> str:
    """With `line_end`, as if its text files had that one."""
    of_file = digests.of_file if line_end is None else partial(_digest_with, line_end)
    if not data.exists():
        raise FindoutError("not_found", f"The data, {data}, does not exist.", "Put it back.")
    if data.is_file():
        return of_file(data)
    files = files_below(data)
    return digests.of_value({str(path.relative_to(data)): of_file(path) for path in files})


def data_record(data: Path, digest: str) -> dict[str, str]:
    """What a journal keeps of its data."""
    return {"sha256": digest, "lines_sha256": data_digest(data, b"\n")}


def is_recorded_data(data: Path, record: Mapping[str, str]) -> bool:
    """Whatever git has done to its line ends."""
    known = (record.get("sha256"), record.get("lines_sha256"))
    return any(data_digest(data, line_end) in known for line_end in (None, b"\n", b"\r\n"))


def _digest_with(line_end: bytes, path: Path) -> str:
    with path.open("rb") as file:
        if b"\0" in file.read(_BYTES_GIT_LOOKS_AT):
            return digests.of_file(path)
        file.seek(0)
        digest = hashlib.sha256()
        while lines := file.read(1 << 20) + file.readline():
            digest.update(lines.replace(b"\r\n", b"\n").replace(b"\n", line_end))
    return digest.hexdigest()


def find_python(configured: str | None, root: Path, folder: Path) -> Path:
    """The config's choice, else the project's `.venv`, else findout's own. Links are kept."""
    if configured:
        name = os.path.expanduser(configured)
        found = shutil.which(str(root / name) if os.sep in name else name)
        if not found:
            raise FindoutError(
                "bad_config",
                f"research_python names {configured}, which is not a program.",
                "Correct it in .planning/config.json.",
            )
        return Path(os.path.abspath(found))
    places = [folder, *(parent for parent in folder.parents if parent.is_relative_to(root)), root]
    candidates = (place / ".venv" / "bin" / "python" for place in places)
    return next(filter(Path.exists, candidates), Path(sys.executable))
