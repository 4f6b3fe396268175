"""The disposable copy of a rig's folder in which commands run.

Existing scripts write beside themselves, so they get a copy. It is put back after every run, so
that no trial can lean on a cache, a checkpoint or the other arm's output.
"""

import os
import shutil
import stat
from pathlib import Path

from findout.lab.rig import Rig
from findout.store.files import remove
from findout.store.folders import NEVER_COPIED, is_installed

# Past these, a file or folder is linked to and not copied.
_MOST_ENTRIES_COPIED = 1000
_MOST_BYTES_COPIED = 32_000_000

Signature = tuple[int, ...]


def signature(path: Path | str) -> Signature | None:
    """Changes whenever a file does. Unlike the modification time, `ctime` cannot be set back."""
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISDIR(found.st_mode):
        return (stat.S_IFDIR,)
    return found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class WorkFolder:
    """The copy keeps each file's whole path, so that `../data.csv` leads where it should."""

    def __init__(self, base: Path, rig: Rig) -> None:
        remove(base)
        self.live = base / "live"
        self.tmp, self.shared_memory = self.live / "tmp", self.live / "shm"
        self.mirror = self.live / "root"
        self._kept = base / "kept"
        self._rig = rig
        self._links = {*rig.writable, *rig.readable}
        self._signatures: dict[str, Signature | None] = {}
        for folder in (self.tmp, self.shared_memory, self.mirror):
            folder.mkdir(parents=True)
        self.cwd = self.place_of(rig.folder)
        if any(map(rig.folder.is_relative_to, rig.writable)):
            self.cwd = rig.folder
            return
        self.cwd.parent.mkdir(parents=True, exist_ok=True)
        self._copy_folder(rig.folder)
        for path in sorted(self._links):
            self._link(path)

    def place_of(self, path: Path) -> Path:
        return self.mirror / path.relative_to(path.anchor)

    def _copy_folder(self, folder: Path) -> None:
        self.place_of(folder).mkdir(exist_ok=True)
        for path in folder.iterdir():
            if path.name in NEVER_COPIED or path in self._rig.left_out or path in self._links:
                continue
            holds_a_link = any(link.is_relative_to(path) for link in self._links)
            if path.is_symlink():
                self._link(path, path.resolve())
            elif path.is_dir() and (holds_a_link or _is_small(path)):
                self._copy_folder(path)
            elif path.is_file() and _is_small(path) and os.access(path, os.R_OK):
                shutil.copy2(path, self.place_of(path))
            else:
                self._link(path)

    def _link(self, path: Path, target: Path | None = None) -> None:
        place = self.place_of(path)
        if place.is_dir() and not place.is_symlink():  # a granted folder above the rig's own
            for child in path.iterdir():
                self._link(child)
        elif not os.path.lexists(place) and place.parent.resolve().is_relative_to(self.mirror):
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(target or path)

    def point(self, path: Path, target: Path) -> None:
        """Until the next `restore`, make the copy's link to `path` lead to `target`."""
        place = self.place_of(path)
        if place.is_symlink() and place.parent.resolve().is_relative_to(self.mirror):
            place.unlink()
            place.symlink_to(target)

    def keep(self) -> None:
        """Take the present state as the one that `restore` returns to."""
        self._signatures = self._scan()
        shutil.copytree(self.live, self._kept, symlinks=True, ignore=_special_files)

    def restore(self) -> set[Path]:
        """Undo what a run did. Returns the files that it had changed or removed."""
        found = self._scan()
        if found == self._signatures:
            return set()
        for name, state in found.items():
            if state != self._signatures.get(name):
                remove(Path(name))
        changed = {
            Path(name) for name, state in self._signatures.items() if signature(name) != state
        }
        for path in sorted(changed):
            kept = self._kept / path.relative_to(self.live)
            if kept.is_dir() and not kept.is_symlink():
                path.mkdir()
                shutil.copymode(kept, path)
            elif os.path.lexists(kept):
                shutil.copy2(kept, path, follow_symlinks=False)
        self._signatures = self._scan()
        return changed

    def _scan(self) -> dict[str, Signature | None]:
        """Follows no link, and lists a folder before what it holds."""
        paths = (
            os.path.join(parent, name)
            for parent, folders, files in os.walk(self.live)
            for name in (*folders, *files)
        )
        return {path: signature(path) for path in paths}


def _special_files(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [
        path.name
        for path in paths
        if not path.is_symlink() and (path.is_fifo() or path.is_socket())
    ]


def _is_small(path: Path) -> bool:
    if path.is_file():
        return path.stat().st_size <= _MOST_BYTES_COPIED
    if is_installed(path) or not os.access(path, os.R_OK | os.X_OK):
        return False
    entries = 0
    for _, folders, files in os.walk(path):
        entries += len(folders) + len(files)
        if entries > _MOST_ENTRIES_COPIED:
            return False
    return True
