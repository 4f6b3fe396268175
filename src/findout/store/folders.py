"""The files in a folder of the user's."""

import os
from pathlib import Path

from findout.store.errors import FindoutError

MOST_FILES = 100_000
NEVER_COPIED = frozenset({".git", ".planning", ".research", "__pycache__"})

_INSTALLED = frozenset({"node_modules", "site-packages", ".tox", ".nox"})


def is_installed(folder: Path) -> bool:
    """A folder of other people's packages."""
    return folder.name in _INSTALLED or os.path.exists(folder / "pyvenv.cfg")


def files_below(root: Path, *, skip_installed: bool = False) -> list[Path]:
    if not root.is_dir():
        return [root]
    found: list[Path] = []
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(
            name
            for name in folders
            if name not in NEVER_COPIED
            and not (skip_installed and is_installed(Path(parent, name)))
        )
        found += filter(os.path.isfile, (Path(parent, name) for name in sorted(names)))
        if len(found) > MOST_FILES:
            raise FindoutError(
                "too_large",
                f"{root} holds more than {MOST_FILES:,} files.",
                "Use a smaller folder. A plan can be granted the rest with [sandbox] read.",
            )
    return found
