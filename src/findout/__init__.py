"""findout takes a question to an answer that holds up: the model proposes, code checks.

The names in `__all__` are the public Python surface. Everything else in the package is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from findout.api import Contract, FindoutError, Workspace, judge

__all__ = ["Contract", "FindoutError", "Workspace", "judge"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'findout' has no attribute {name!r}")
    from findout import api

    return getattr(api, name)
