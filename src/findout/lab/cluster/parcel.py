"""The files that a session's trials can see, packed for a worker that shares no disk."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from findout.lab.executor import Assignment
from findout.store.errors import FindoutError
from findout.store.folders import MOST_FILES, NEVER_COPIED, is_installed

MOST_BYTES = 256_000_000


@dataclass(frozen=True, repr=False)
class Parcel:
    """Every path is as it is on the sender's machine. A file is its mode and its content."""

    assignment: Assignment
    folders: list[Path]
    files: dict[Path, tuple[int, bytes]]
    links: dict[Path, Path]

    def unpack(self, root: Path) -> Assignment:
        """Each path moves below `root` whole, so that `../data.csv` leads where it should."""

        def moved(path: Path | str) -> Path:
            return root / os.path.normpath(path).lstrip("/")

        for path in (*self.folders, *(path.parent for path in (*self.files, *self.links))):
            moved(path).mkdir(parents=True, exist_ok=True)
        for path, (mode, content) in self.files.items():
            moved(path).write_bytes(content)
            moved(path).chmod(mode | stat.S_IRUSR)
        for path, target in self.links.items():
            if not moved(path).exists():
                moved(path).symlink_to(moved(target))
        rig = self.assignment.rig
        rig = replace(
            rig,
            folder=moved(rig.folder),
            data=rig.data and moved(rig.data),
            grants=rig.grants.with_paths(lambda path: str(moved(path))),
            left_out=frozenset(),
            protected=(),
            scheduler=None,
        )
        approved = {moved(path): digest for path, digest in self.assignment.approved.items()}
        return replace(self.assignment, rig=rig, approved=approved)


def pack(assignment: Assignment) -> Parcel:
    """A link travels as a link, so it carries nothing that was not granted."""
    rig = assignment.rig
    named = {rig.folder, *rig.readable, *assignment.approved}
    folders: list[Path] = []
    found: dict[Path, os.stat_result] = {}
    links: dict[Path, Path] = {}
    for root in sorted(named):
        if not root.exists():
            raise FindoutError(
                "not_found", f"{root} is needed by trials, but does not exist.", "Check the path."
            )
        for path in _below(root):
            if path in rig.left_out:
                continue
            if path.is_symlink() and path not in named:
                links[path] = path.resolve()
            elif path.is_dir():
                folders.append(path)
            elif path.is_file():
                found[path] = path.stat()
            if len(found) > MOST_FILES:
                raise _too_large(f"more than {MOST_FILES:,} files")
    if (size := sum(each.st_size for each in found.values())) > MOST_BYTES:
        largest = max(found, key=lambda path: found[path].st_size)
        raise _too_large(
            f"{size / 10**6:,.0f} MB, over the limit of {MOST_BYTES // 10**6} MB "
            f"(the largest file is {largest})"
        )
    files = {path: (each.st_mode & 0o777, path.read_bytes()) for path, each in found.items()}
    return Parcel(assignment, folders, files, links)


def _below(root: Path) -> Iterator[Path]:
    yield root
    for parent, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if name not in NEVER_COPIED and not is_installed(Path(parent, name))
        ]
        yield from (Path(parent, name) for name in (*folders, *names) if name not in NEVER_COPIED)


def _too_large(amount: str) -> FindoutError:
    return FindoutError(
        "too_large",
        f"The folder, the data and the granted paths are too much to send to a cluster: {amount}.",
        'Give the plan a folder of its own, or set research_executor to "local".',
    )
