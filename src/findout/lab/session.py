"""A rig in use: its sandbox started, its folder copied and its setup done."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from findout.lab import commands
from findout.lab.contract import Contract
from findout.lab.output import Failure, Run, read_run, why_it_failed
from findout.lab.rig import Rig, files_below
from findout.lab.runner import Finished, Limits, Runner, start_runner
from findout.lab.sandbox import bubblewrap_argv
from findout.lab.workfolder import WorkFolder, remove, signature
from findout.store import digests
from findout.store.errors import FindoutError

DEFAULT_TIMEOUT_SECONDS = 600.0

_SHORTEST_SECRET = 4
_GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "LD_LIBRARY_PATH")
_DENIED = re.compile(
    r"Read-only file system|No such file|unreachable|name resolution|Connection refused"
)


class Session:
    """Starts on first use, so that replaying a journal starts nothing.

    `approved` holds the digest of each file as it passed the gate.
    """

    def __init__(
        self,
        rig: Rig,
        contract: Contract,
        approved: dict[Path, str],
        programs: Iterable[str],
        base: Path,
    ) -> None:
        self.rig = rig
        self._probes = base / "probes"
        self.teardown_failure: Failure | None = None
        self._contract = contract
        self._approved = approved
        self._programs = [*programs, *rig.hooks.commands().values()]
        self._base = base
        self._limits = Limits(contract.timeout_seconds or DEFAULT_TIMEOUT_SECONDS, rig.memory_mb)
        self._stack = ExitStack()
        self._set_up = self._running = False
        self._started: tuple[WorkFolder, Runner] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack:
            # After Ctrl-C or a dead sandbox, the supervisor cannot take another command.
            if self._set_up and not self._running:
                self.teardown_failure = self._hook("teardown")

    def probes(self) -> Path:
        """A folder for changed copies of the data, which commands can read."""
        self._start()
        return self._probes

    def run(self, command: str, seed: int, probe: Path | None = None) -> Run:
        """Run one command from a clean folder; with `probe` in place of the data, if given."""
        work, _ = self._start()
        if probe and self.rig.data:
            work.point(self.rig.data, probe)
        if failure := self._hook("before_each", seed, probe):
            run = Run(
                failure=Failure(cause="before_each_failed", why=f"before_each: {failure.why}")
            )
        else:
            finished = self._execute(command, seed, probe, self._limits)
            run = read_run(finished, self._contract, self._limits)
        changed = self._watched_copies & work.restore() or [
            path for path, state in self._watched_originals.items() if signature(path) != state
        ]
        if changed:
            why = f"{min(changed).name} changed while it ran"
            return Run(failure=Failure(cause="files_changed", why=why))
        if run.failure and self.rig.sandbox == "bubblewrap" and _DENIED.search(run.failure.why):
            why = f"{run.failure.why} (the sandbox may lack a grant: read, write or network)"
            return run.model_copy(update={"failure": Failure(cause=run.failure.cause, why=why)})
        return run

    def _start(self) -> tuple[WorkFolder, Runner]:
        if self._started:
            return self._started
        self._secrets = _granted_variables(self.rig)
        _prepare_paths(self.rig)
        self._stack.callback(remove, self._base)
        work = WorkFolder(self._base, self.rig)
        self._probes.mkdir()
        places = {path: self._as_run(work, path) for path in self._approved}
        for path, digest in self._approved.items():
            if not places[path].is_file() or digests.of_file(places[path]) != digest:
                raise FindoutError(
                    "files_changed", f"{path} changed after it was approved.", "Try again."
                )
        runner = self._stack.enter_context(start_runner(self._sandbox_argv(work)))
        self._started = work, runner
        if failure := self._hook("setup"):
            raise FindoutError(
                "setup_failed",
                f"The setup command failed: {failure.why}.",
                "Mend it and try again.",
            )
        self._set_up = True
        work.keep()
        self._watched_copies = {
            place for place in places.values() if place.is_relative_to(work.live)
        }
        originals = {*places.values()} - self._watched_copies
        if self.rig.data:
            originals.update(files_below(self.rig.data))
        self._watched_originals = {path: signature(path) for path in originals}
        return self._started

    @staticmethod
    def _as_run(work: WorkFolder, path: Path) -> Path:
        """The file that a command really reads: the copy, or an original that was linked to."""
        place = work.place_of(path)
        return (place if place.exists() else path).resolve()

    def _sandbox_argv(self, work: WorkFolder) -> list[str]:
        if self.rig.sandbox == "subprocess":
            return []
        programs = (shutil.which(shlex.split(command)[0]) for command in self._programs)
        outside = [Path(path) for path in programs if path and os.path.isabs(path)]
        exposed = [
            path for path in self.rig.protected if any(map(path.is_relative_to, self.rig.writable))
        ]
        return bubblewrap_argv(
            python=self.rig.python,
            grants=self.rig.grants,
            readable=[self.rig.folder, *self.rig.readable, *exposed, self._probes, *outside],
            writable=[work.mirror, work.tmp, *(p for p in self.rig.writable if p != self.rig.data)],
            scratch={"/tmp": work.tmp, "/dev/shm": work.shared_memory},
        )

    def _hook(self, name: str, seed: int = 0, probe: Path | None = None) -> Failure | None:
        command = self.rig.hooks.commands().get(name)
        if command is None:
            return None
        limits = replace(self._limits, seconds=max(self._limits.seconds, DEFAULT_TIMEOUT_SECONDS))
        return why_it_failed(self._execute(command, seed, probe, limits), limits)

    def _execute(self, command: str, seed: int, probe: Path | None, limits: Limits) -> Finished:
        work, runner = self._start()
        data = probe or self.rig.data
        tmp = "/tmp" if self.rig.sandbox == "bubblewrap" else str(work.tmp)
        env = {
            "PATH": os.pathsep.join(
                (str(self.rig.python.parent), os.environ.get("PATH", os.defpath))
            ),
            "HOME": tmp,
            "TMPDIR": tmp,
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONHASHSEED": str(seed),
            **_present(_GPU_VARIABLES if self.rig.grants.gpu else ()),
            **self._secrets,
            "FINDOUT_SEED": str(seed),
            **({"FINDOUT_DATA": str(data)} if data else {}),
        }
        argv = commands.expand(command, python=self.rig.python, seed=seed, data=data)
        self._running = True
        finished = runner.run(argv, work.cwd, env, limits)
        self._running = False
        return replace(
            finished,
            stdout=self._recordable(finished.stdout, work),
            stderr=self._recordable(finished.stderr, work),
        )

    def _recordable(self, text: str, work: WorkFolder) -> str:
        """Without granted variables' values, and with paths as the user knows them."""
        text = text.replace(f"{work.cwd}/", "").replace(str(work.mirror), "")
        for name, value in self._secrets.items():
            # A short or numeric value is a setting, and blanking it would garble results.
            if len(value) >= _SHORTEST_SECRET and not re.fullmatch(r"[\d.]{,7}|true|false", value):
                for spelling in {value, json.dumps(value)[1:-1]}:
                    text = text.replace(spelling, f"[{name}]")
        return text


def _present(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _granted_variables(rig: Rig) -> dict[str, str]:
    if missing := [name for name in rig.grants.env if name not in os.environ]:
        raise FindoutError(
            "missing_variable",
            f"The variable {missing[0]} is granted to trials, but it is not set.",
            f"Export {missing[0]} and try again.",
        )
    return _present(rig.grants.env)


def _prepare_paths(rig: Rig) -> None:
    for path in rig.readable:
        if not path.exists():
            raise FindoutError(
                "not_found", f"{path} is granted to trials, but does not exist.", "Check the path."
            )
    for path in rig.writable:
        if path.suffix and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        elif not path.exists():
            path.mkdir(parents=True)
