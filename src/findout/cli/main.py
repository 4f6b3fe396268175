"""The `findout` command."""

import gc
import io
import os
import sys
from typing import NoReturn

import typer

from findout.cli.options import Invocation
from findout.cli.program import program_for
from findout.cli.utf8 import restart_in_utf8
from findout.store.errors import FindoutError, plain_os_errors


def main(arguments: list[str] | None = None, program: str = "findout") -> NoReturn:
    if arguments is None:
        restart_in_utf8()
    gc.set_threshold(50_000)  # the default spends much of start-up looking through fresh imports
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    # Seen here too, so that a usage error is JSON even though parsing never reached the flag.
    given = Invocation(as_json="--json" in arguments)
    try:
        with plain_os_errors():
            status = program_for(arguments)(
                arguments or ["--help"], prog_name=program, standalone_mode=False, obj=given
            )
    except Exception as error:
        if os.environ.get("FINDOUT_DEBUG"):
            raise
        from findout.cli import present

        status = present.error(_explained(error), given)
    if status == 130:
        from findout.cli import present

        advice = "`findout research status` and `findout survey status` show what can be resumed."
        present.error(FindoutError("interrupted", "Interrupted.", advice), given)
    gc.freeze()  # or exiting takes a tenth of a second, to collect what is about to go anyway
    sys.exit(status)


def _explained(error: Exception) -> FindoutError:
    if isinstance(error, FindoutError):
        return error
    if isinstance(error, typer.TyperException):
        command = getattr(getattr(error, "ctx", None), "command_path", "findout")
        return FindoutError(
            "usage", error.format_message(), f"See `{command.removesuffix(' start')} --help`."
        )
    return FindoutError(
        "internal",
        f"findout has a bug: {type(error).__name__}: {error}",
        "Set FINDOUT_DEBUG=1 to see the traceback, and please report it.",
    )
