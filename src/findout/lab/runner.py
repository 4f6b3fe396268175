"""Running commands through the supervisor."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from findout.store.errors import FindoutError

SUPERVISOR = Path(__file__).resolve().with_name("supervisor.py")


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mb: int
    output_bytes: int = 32_000_000
    processes: int = max(256, 4 * (os.cpu_count() or 1))


@dataclass(frozen=True)
class Finished:
    """`stopped` names the limit that was passed, if one was."""

    stopped: str | None
    exit_code: int
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Launch:
    """A command that starts Python inside a sandbox, and the variables that it needs."""

    argv: list[str]
    env: dict[str, str]

    @classmethod
    def own_python(cls, sandbox_argv: Sequence[str] = ()) -> "Launch":
        env = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
        return cls([*sandbox_argv, sys.executable], env)


class Runner:
    def __init__(self, process: "subprocess.Popen[bytes]", complaints: IO[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._complaints = complaints
        while self._reply() != b"ready\n":
            pass  # an engine's own greeting

    def run(self, argv: Sequence[str], cwd: Path, env: dict[str, str], limits: Limits) -> Finished:
        request = {"argv": argv, "cwd": str(cwd), "env": env, "limits": asdict(limits)}
        with suppress(BrokenPipeError, ValueError):  # the missing reply reports it
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        output = bytearray(), bytearray()
        while not (line := self._reply()).startswith(b"{"):
            stream, length = map(int, line.split())
            output[stream].extend(self._replies.read(length))
        stdout, stderr = (each.decode("utf-8", "replace") for each in output)
        return Finished(**json.loads(line), stdout=stdout, stderr=stderr)

    def stop(self) -> None:
        """The end of its input tells the supervisor to kill what runs, and exit."""
        with suppress(BrokenPipeError):
            self._requests.close()

    def _reply(self) -> bytes:
        if (line := self._replies.readline()).endswith(b"\n"):
            return line
        said = [
            line
            for line in _text(self._complaints).splitlines()
            if line.strip() and "run --help" not in line
        ]
        raise FindoutError(
            "sandbox_failed",
            f"The sandbox stopped working: {said[-1].rstrip('.') if said else 'it was killed'}.",
            "Mend that and try again. The trial that was under way has not been counted.",
        )


@contextmanager
def start_runner(launch: Launch) -> Iterator[Runner]:
    with (
        tempfile.TemporaryFile(buffering=0) as complaints,
        subprocess.Popen(
            [*launch.argv, "-I", "-S", str(SUPERVISOR)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            env=launch.env,
            start_new_session=True,  # a signal for findout must not stop it from cleaning up
        ) as process,
    ):
        assert process.stdin
        assert process.stdout
        try:
            yield Runner(process, complaints)
        finally:
            with suppress(BrokenPipeError):
                process.stdin.close()
            process.stdout.read()
            process.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace")
