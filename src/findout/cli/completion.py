"""Mending the completion script that typer installs for zsh."""

import re
from pathlib import Path


def complete_at_the_first_tab(program: str) -> None:
    """zsh runs the file at the first Tab. As written, it names its function and never calls it."""
    path = Path.home() / ".zfunc" / f"_{program}"
    script = path.read_text("utf-8").rstrip() if path.is_file() else ""
    if last_line := re.search(r"\ncompdef (\w+) \S+\Z", script):
        path.write_text(f'{script}\n{last_line[1]} "$@"\n', "utf-8")
