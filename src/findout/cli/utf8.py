"""Working under a locale that knows only ASCII, as cron and some containers have."""

import os
import sys


def restart_in_utf8() -> None:
    """There Python cannot read a non-ASCII argument or name such a file, and only a fresh
    interpreter can be told otherwise. The variable also reaches findout's workers."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
