"""On PYTHONPATH, it takes from findout's processes what Windows lacks. Paths stay as they are."""

import builtins
import os

_MODULES = ("fcntl", "resource", "termios", "tty", "pty", "pwd", "grp")
_import = builtins.__import__


def _without_posix(name, globals=None, *rest, **named):
    """Libraries keep these: they choose by the platform's name, which is still Linux."""
    if name in _MODULES and (globals or {}).get("__name__", "").startswith("findout"):
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return _import(name, globals, *rest, **named)


builtins.__import__ = _without_posix
for call in ("fork", "killpg", "setsid", "getuid", "getgid", "wait4", "pread", "getloadavg"):
    delattr(os, call)
