"""`command:CMD`: any program that reads a question and writes an answer, as JSON."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from findout.agents.backend import Question, Reply
from findout.store.errors import FindoutError
from findout.store.text import one_line

_MOST_BYTES = 8_000_000


class CommandBackend:
    def __init__(self, command: str, folder: Path, timeout: float) -> None:
        self._folder, self._timeout = folder, timeout
        try:
            self._argv = shlex.split(command)
        except ValueError as error:
            raise FindoutError(
                "no_backend", f"The back end's command is malformed: {error}.", "Check its quotes."
            ) from None
        program = self._argv[0]
        if not shutil.which(str(folder / program) if os.sep in program else program):
            raise FindoutError(
                "no_backend",
                f"The back end's program, {program}, was not found or is not executable.",
                'Give its path, or its interpreter too, as in "command:python3 model.py".',
            )

    def reply(self, question: Question) -> Reply:
        # Files and not pipes: a program that never reads, or leaves a child, cannot block us.
        with ExitStack() as stack:
            stdin, stdout, stderr = (
                stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)
            )
            stdin.write(json.dumps(asdict(question)).encode() + b"\n")
            stdin.seek(0)
            process = subprocess.Popen(
                self._argv,
                cwd=self._folder,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            try:
                problem = self._wait(process, (stdout.fileno(), stderr.fileno()))
            finally:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            if problem:
                stderr.seek(max(0, os.fstat(stderr.fileno()).st_size - 400))
                said = one_line(
                    stderr.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
                )
                raise FindoutError(
                    "backend_failed",
                    f"The back end's command {problem}{f': {said}' if said else ''}.",
                    "Mend the command, or choose another --backend.",
                )
            stdout.seek(0)
            return Reply(stdout.read(_MOST_BYTES).decode("utf-8-sig", "replace"))

    def _wait(self, process: "subprocess.Popen[bytes]", outputs: tuple[int, int]) -> str | None:
        deadline = time.monotonic() + self._timeout
        while True:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(timeout=0.05)
                return f"exited with status {status}" if status else None
            if time.monotonic() > deadline:
                return f"gave no answer in {self._timeout:g} s (research_backend_timeout_seconds)"
            if any(os.fstat(output).st_size > _MOST_BYTES for output in outputs):
                return f"printed over {_MOST_BYTES // 10**6} MB"
