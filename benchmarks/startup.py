"""`findout --help`, beside an empty typer app with as many commands."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from typer.main import get_command

from findout.cli.program import whole_program

ROUNDS = 30
TARGET = 1.5


def count_commands(command: object) -> int:
    return sum(map(count_commands, getattr(command, "commands", {}).values())) or 1


def milliseconds(*argv: object) -> float:
    started = time.perf_counter()
    subprocess.run([*map(str, argv), "--help"], capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def main() -> int:
    commands = count_commands(get_command(whole_program()))
    bodies = "".join(f"@app.command()\ndef command_{n}(): ...\n" for n in range(commands))
    with tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty.py")
        empty.write_text(f"import typer\napp = typer.Typer()\n{bodies}app()\n")
        findout = Path(sys.executable).with_name("findout")
        rounds = [
            (milliseconds(findout), milliseconds(sys.executable, empty)) for _ in range(ROUNDS)
        ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"findout --help: {ours:.0f} ms. "
        f"An empty typer app with {commands} commands: {theirs:.0f} ms."
    )
    print(
        f"Target {'met' if ours <= TARGET * theirs else 'MISSED'}: "
        f"{ours / theirs:.2f} times, of at most {TARGET}."
    )
    return int(ours > TARGET * theirs)


if __name__ == "__main__":
    sys.exit(main())
