"""`command:CMD`: any program that reads a question or a task as JSON."""

import json
import os
import shlex
import shutil
from dataclasses import asdict
from pathlib import Path

from findout.agents import process
from findout.agents.backend import Deadlines, Question, Reply, Task
from findout.agents.refusals import Unavailable
from findout.store.errors import FindoutError

_WHO = "The back end's command"


class CommandBackend:
    def __init__(self, command: str, folder: Path, deadlines: Deadlines) -> None:
        self._folder, self._deadlines = folder, deadlines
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
        return self._run(asdict(question), self._deadlines.question)

    def edit(self, task: Task) -> Reply:
        given = {"role": task.role, "prompt": task.prompt, "folder": str(task.folder)}
        return self._run(given, self._deadlines.task)

    def _run(self, given: dict[str, str], seconds: float) -> Reply:
        output = process.run(
            self._argv,
            json.dumps(given) + "\n",
            self._folder,
            seconds=seconds,
            cancelled=self._deadlines.cancelled,
        )
        if output.stopped:
            raise process.overran(_WHO, output, seconds, 0, task="folder" in given)
        if output.status:
            said = f": {output.last_words}" if output.last_words else ""
            raise Unavailable(
                "failed",
                f"{_WHO} exited with status {output.status}{said}.",
                "Mend the command, or choose another --backend.",
            )
        return Reply(output.out)
