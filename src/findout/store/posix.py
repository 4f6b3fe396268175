"""Refusing, in plain words, what Windows cannot do."""

import os

from findout.store.errors import FindoutError


def require_posix(code: str, what: str) -> None:
    """For work that starts programs in process groups, and has to be able to end them."""
    if not hasattr(os, "fork"):
        raise FindoutError(code, f"{what} need Linux or macOS.", "On Windows, use WSL.")
