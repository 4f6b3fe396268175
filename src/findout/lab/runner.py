"""Running commands through the supervisor."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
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


class Runner:
    def __init__(
        self, process: "subprocess.Popen[str]", captures: list[IO[bytes]], complaints: IO[bytes]
    ) -> None:
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._captures = captures
        self._complaints = complaints
        self._reply()

    def run(self, argv: Sequence[str], cwd: Path, env: dict[str, str], limits: Limits) -> Finished:
        for capture in self._captures:
            capture.seek(0)
            capture.truncate()
        request = {"argv": argv, "cwd": str(cwd), "env": env, "limits": asdict(limits)}
        with suppress(BrokenPipeError):  # the missing reply reports it
            print(json.dumps(request), file=self._requests, flush=True)
        measured = json.loads(self._reply())
        stdout, stderr = map(_text, self._captures)
        return Finished(**measured, stdout=stdout, stderr=stderr)

    def _reply(self) -> str:
        if line := self._replies.readline():
            return line
        cause = _text(self._complaints).strip().rpartition("\n")[2] or "it was killed"
        raise FindoutError(
            "sandbox_failed",
            f"The sandbox stopped working: {cause}.",
            "Mend that and try again. The trial that was under way has not been counted.",
        )


@contextmanager
def start_runner(sandbox_argv: Sequence[str]) -> Iterator[Runner]:
    with ExitStack() as stack:
        complaints, *captures = (
            stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)
        )
        descriptors = [capture.fileno() for capture in captures]
        process = subprocess.Popen(
            [*sandbox_argv, sys.executable, "-I", "-S", str(SUPERVISOR), *map(str, descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            pass_fds=descriptors,
            env={name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
            encoding="utf-8",
            start_new_session=True,  # a signal for findout must not stop it from cleaning up
        )
        try:
            yield Runner(process, list(captures), complaints)
        finally:
            process.communicate()  # the end of its input tells it to kill what runs, and exit


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace")
