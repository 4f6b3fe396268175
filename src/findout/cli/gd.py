"""`gd` and `grd-tools`: findout's commands, presented as GRD's scripts expect."""

import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NoReturn

from findout.cli import gd_keys
from findout.cli.gd_words import in_our_words
from findout.cli.main import main as findout
from findout.cli.options import Invocation
from findout.cli.program import program_for
from findout.cli.utf8 import restart_in_utf8
from findout.store.errors import FindoutError

_USAGE, _PAUSED = 2, 3
_TAKE_A_VALUE = ("--cwd", "-C", "--backend", "--model")
_NEVER_JSON = {"-h", "--help", "--version"}


def main() -> NoReturn:
    restart_in_utf8()
    words, options, as_text = _split(sys.argv[1:])
    words = words or ["--help"]
    command = words[0]
    as_json = not (as_text or command == "mcp" or _NEVER_JSON & {command, *words})
    as_json &= command != "scan" or "--json" in options
    folder = options.get("--cwd") or options.get("-C")
    try:
        words = in_our_words(words)
        arguments = [
            *(["-C", folder] if folder else []),
            *(["--json"] if as_json else []),
            *_with_backend(words, options),
        ]
    except FindoutError as error:
        from findout.cli import present

        sys.exit(_exit_status(command, present.error(error, Invocation(as_json=as_json))))
    if not as_json:
        sys.exit(_exit_status(command, _run(arguments)))
    with redirect_stdout(io.StringIO()) as printed:
        status = _run(arguments)
    try:
        result = json.loads(printed.getvalue())
    except ValueError:  # a command with one form of output, such as an export
        print(printed.getvalue(), end="")
    else:
        print(json.dumps(gd_keys.translated(words, result, status), indent=2))
        status = 0 if gd_keys.is_done_for_grd(words, result) else status
    sys.exit(_exit_status(command, status))


def _run(arguments: list[str]) -> int:
    try:
        findout(arguments, Path(sys.argv[0]).stem)
    except SystemExit as ending:
        return int(ending.code or 0)


def _exit_status(command: str, status: int) -> int:
    return {_USAGE: _USAGE if command == "scan" else 1, _PAUSED: 0}.get(status, status)


def _split(arguments: list[str]) -> tuple[list[str], dict[str, str], bool]:
    """The command's own words, and GRD's global options, which may stand anywhere."""
    words, options, rest = [], {}, iter(arguments)
    for word in rest:
        name, equals, value = word.partition("=")
        if word == "--":
            words += [word, *rest]
        elif word in ("--json", "--text", "--verbose"):
            options[word] = ""
        elif name in _TAKE_A_VALUE and (value := value if equals else next(rest, "")):
            options[name] = value
        else:
            words.append(word)
    return words, options, "--text" in options


def _with_backend(words: list[str], options: dict[str, str]) -> list[str]:
    """Only for a command that takes one."""
    backend, model = options.get("--backend"), options.get("--model")
    if not (backend or model) or not _takes_backend(words):
        return words
    if not backend:
        raise FindoutError(
            "usage", "--model needs --backend.", "Give both, as in --backend claude --model opus."
        )
    given = ["--backend", f"{backend}:{model}" if model else backend]
    end = words.index("--") if "--" in words else len(words)
    return [*words[:end], *given, *words[end:]]


def _takes_backend(words: list[str]) -> bool:
    from typer.main import get_command

    command = get_command(program_for(words))
    for word in (*words[:2], "start"):
        if commands := getattr(command, "commands", None):
            command = commands.get(word) or commands.get("start") or command
    return any("--backend" in parameter.opts for parameter in command.params)
