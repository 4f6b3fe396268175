"""Where a tool may write a file that its caller names."""

from pathlib import Path

from findout.store.errors import FindoutError
from findout.store.workspace import Store


def new_file(here: Store, name: str) -> Path:
    """Or a tool could replace a config, and with it what is a person's alone."""
    path = (here.root / name).resolve()
    is_inside = path.is_relative_to(here.root)
    if not is_inside or path.exists() or "/." in f"/{path.relative_to(here.root).as_posix()}":
        raise FindoutError(
            "usage",
            f"{name} exists, is hidden, or is outside {here.root}.",
            "Name a new file in that folder.",
        )
    return path
