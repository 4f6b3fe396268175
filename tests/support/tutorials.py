"""Runs the commands in a page of the docs, in one shell, and compares what they print.

Only `console` blocks count. In them `$ ` starts a command, and `> ` continues it. Each other line
must be in that command's output, in order, with `...` standing for anything. A command must exit
with 0, or with N if it ends in a comment that holds `exit N`. Any other block that has a `title` is
saved as that file first.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"

_SAVED_FILE = re.compile(r'^```\w+ title="(.+?)"\n(.*?)^```', re.M | re.S)


@dataclass
class Command:
    line: int
    text: str
    expected: list = field(default_factory=list)

    @property
    def status(self):
        said = re.search(r"#.*\bexit (\d+)", self.text)
        return int(said[1]) if said else 0


def commands_in(page):
    commands, inside = [], False
    for number, line in enumerate(page.read_text("utf-8").splitlines(), 1):
        if line.startswith("```"):
            inside = line == "```console"
        elif inside and line.startswith("$ "):
            commands.append(Command(number, line[2:]))
        elif inside and re.match(">( |$)", line) and not commands[-1].expected:
            commands[-1].text += f"\n{line[2:]}"
        elif inside and line.strip():
            commands[-1].expected.append(line.strip())
    return commands


def run_tutorial(page, folder, *, env=None, timeout=900, until=None):
    """Starts in `folder`, with no terminal. Gives what each command printed.

    `until` is the start of the first command that is left out.
    """
    commands, kept = commands_in(page), folder.with_name(f"{folder.name} printed")
    assert commands, f"{page} has no console block"
    commands = list(takewhile(lambda each: not (until and each.text.startswith(until)), commands))
    kept.mkdir()
    for name, text in _SAVED_FILE.findall(page.read_text("utf-8")):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    script = "".join(
        f'{{ {each.text}\n}} >"$PRINTED/{at}" 2>&1\n'
        f"_status=$?; [ $_status = {each.status} ] || {{ echo {at} $_status; exit; }}\n"
        for at, each in enumerate(commands)
    )
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=os.environ | _environment(kept) | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert not done.stderr, done.stderr
    printed = []
    for at, each in enumerate(commands):
        printed.append(output := (kept / str(at)).read_text("utf-8"))
        shown = f"{page.name}:{each.line}: $ {each.text}\n{output}"
        failed, _, status = done.stdout.strip().partition(" ")
        assert failed != str(at), f"it exited with {status}, not {each.status}\n{shown}"
        position = 0
        for line in each.expected:
            found = re.compile(".*?".join(map(re.escape, line.split("...")))).search(
                output, position
            )
            assert found, f"it did not print: {line}\n{shown}"
            position = found.end()
    return printed


def _environment(kept):
    """The installed command comes first, and git reads nobody's own settings."""
    config = kept / "gitconfig"
    config.write_text("[user]\nname = Reader\nemail = reader@example.com\n")
    return {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PRINTED": str(kept),
        "GIT_CONFIG_GLOBAL": str(config),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
