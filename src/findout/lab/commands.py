"""Commands as plans write them: split like a shell line, and run without a shell."""

import re
import shlex
from pathlib import Path, PurePath
from typing import Annotated

from pydantic import AfterValidator

from findout.store.records import Words

QUOTED_OR_ESCAPED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SCRIPT = re.compile(r"\.(py|sh|bash|zsh|r|jl|[cm]?js|ts|rb|pl|php|lua|tcl|awk|sql)", re.I)
_SHELL_OPERATOR = re.compile(r"(?:^|\s)(\|\|?|&&?|;|\d?>>?|<)|(;)\s|(\n)")


def _runnable(command: str) -> str:
    if "\0" in command:
        raise ValueError("holds a NUL character")
    command = command.replace("\\\n", " ")
    try:
        program = shlex.split(command)[0]
    except ValueError as error:
        raise ValueError(f"cannot be split into words: {str(error).lower()}") from None
    if not program:
        raise ValueError("names no program")
    if match := _SHELL_OPERATOR.search(QUOTED_OR_ESCAPED.sub("x", command)):
        operator = match[match.lastindex or 0]
        raise ValueError(f"uses {operator!r}, but there is no shell; write sh -c '...'")
    if re.match(r"[A-Za-z_]\w*=", program):
        raise ValueError("starts with a variable, but there is no shell; put `env` before it")
    return command


Command = Annotated[Words, AfterValidator(_runnable)]


def uses_data(command: str) -> bool:
    return "{data}" in command


def expand(command: str, *, python: Path, seed: int, data: Path | None) -> list[str]:
    """Expanded after splitting, so that a path with spaces or quotes stays one argument."""
    words = [
        word.replace("{seed}", str(seed)).replace("{data}", str(data))
        for word in shlex.split(command)
    ]
    if words[0] in ("python", "python3"):
        words[0] = str(python)
    return words


def scripts_of(command: str) -> list[PurePath]:
    """The script that a command runs, as in `./a.sh` or `python a.py`."""
    return [
        path
        for path in map(PurePath, shlex.split(command)[:2])
        if is_script(path) and "{" not in str(path)
    ][:1]


def is_script(path: PurePath) -> bool:
    return bool(_SCRIPT.fullmatch(path.suffix))


def named_files(command: str, folder: Path) -> list[Path]:
    """The files that a command's words name, as in `a.py`, `--config=b.yaml` or `-m a`."""
    found = []
    words = shlex.split(command)
    for previous, word in zip(["", *words], words, strict=False):
        names = [word, word.rpartition("=")[2]]
        if previous == "-m":
            names = [word.replace(".", "/") + ending for ending in (".py", "/__main__.py")]
        elif previous == "-c":
            names = re.findall(r"[\w./-]+", word)
        found += [folder / name for name in names if _is_file(folder / name)]
    return list(dict.fromkeys(found))


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a word too long to be a name
        return False
