"""Jobs on this machine: the sandbox started, the folder copied and the setup done."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from findout.lab import commands
from findout.lab.container import Engine, find_engine
from findout.lab.executor import Assignment, Job
from findout.lab.output import Failure, Run, read_run, why_it_failed
from findout.lab.rig import Rig
from findout.lab.runner import Finished, Launch, Limits, Runner, start_runner
from findout.lab.sandbox import bubblewrap_argv
from findout.lab.turns import turn
from findout.lab.workfolder import WorkFolder, signature
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.files import remove, require_room
from findout.store.folders import files_below

DEFAULT_TIMEOUT_SECONDS = 600.0

_SHORTEST_SECRET = 4
_USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "LD_LIBRARY_PATH")
_DENIED = re.compile(
    r"Read-only file system|No such file|unreachable|name resolution|Connection refused"
)


class LocalExecutor:
    """Starts on first use. `moved_to` is the folder below which a worker unpacked the files."""

    def __init__(self, assignment: Assignment, base: Path, moved_to: Path | None = None) -> None:
        self.rig = rig = assignment.rig
        self._contract = assignment.contract
        self._approved = assignment.approved
        self._programs = [*assignment.programs, *rig.hooks.commands().values()]
        self._base, self._probes, self._moved_to = base, base / "probes", moved_to
        seconds = self._contract.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        self._limits = Limits(seconds, rig.memory_mb)
        self._stack = ExitStack()
        self._engine: Engine | None = None
        self._set_up = self._running = self._abandoned = False
        self._started: tuple[WorkFolder, Runner] | None = None

    def run(self, job: Job, upcoming: Iterable[Job] = ()) -> list[Run]:
        self._start()
        return job.run_here(self._contract, self._run, self._require_wanted)

    def run_plainly(self, command: str, seconds: float) -> Finished:
        """A command that is no trial: it has its own time limit, and all its output is kept."""
        work, _ = self._start()
        with turn(alone=False):
            finished = self._execute(command, 0, None, replace(self._limits, seconds=seconds))
        work.restore()
        if finished.exit_code:
            require_room(self._base)
        return finished

    def probes(self) -> Path:
        self._start()
        return self._probes

    def close(self) -> Failure | None:
        with self._stack:
            # After Ctrl-C or a dead sandbox, the supervisor cannot take another command.
            if self._set_up and not (self._running or self._abandoned):
                return self._hook("teardown")
        return None

    def abandon(self) -> None:
        """From another thread: make the job that runs, or waits for its turn, fail at once."""
        self._abandoned = True
        if started := self._started:
            started[1].stop()

    def _require_wanted(self) -> None:
        if self._abandoned:
            raise FindoutError("sandbox_failed", "The trial was abandoned.", "Try again.")

    def _run(self, command: str, seed: int, probe: Path | None) -> Run:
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
        if run.failure:  # its files are gone by now, so a disk that it filled has room again
            require_room(self._base)
        return run.model_copy(update={"failure": self._explained(run.failure)})

    def _explained(self, failure: Failure | None) -> Failure | None:
        """With the likely cause, for a command that works in the user's own shell."""
        if failure and self.rig.sandbox != "subprocess" and _DENIED.search(failure.why):
            hint = "the sandbox may lack a grant: read, write or network"
        elif failure and "No module named" in failure.why and self._runs_our_python():
            hint = (
                "`python` is findout's own, since the project has no .venv; to use yours: "
                "findout settings set research_python PATH"
            )
        else:
            return failure
        return Failure(cause=failure.cause, why=f"{failure.why} ({hint})")

    def _runs_our_python(self) -> bool:
        return self.rig.sandbox != "docker" and self.rig.python == Path(sys.executable)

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
        runner = self._stack.enter_context(start_runner(self._launch(work)))
        self._started = work, runner
        if failure := self._hook("setup"):
            self._started = None  # so that a job that comes after is refused too
            self._stack.close()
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

    def _launch(self, work: WorkFolder) -> Launch:
        rig = self.rig
        if rig.sandbox == "subprocess":
            return Launch.own_python()
        exposed = [
            path
            for path in rig.protected
            if any(map(path.is_relative_to, rig.writable)) and path.exists()
        ]
        readable = [rig.folder, *rig.readable, *exposed, self._probes]
        writable = [work.mirror, work.tmp, *(path for path in rig.writable if path != rig.data)]
        scratch = {"/tmp": work.tmp, "/dev/shm": work.shared_memory}
        if rig.sandbox == "docker":
            assert rig.container
            self._engine = find_engine(rig.container)
            return self._engine.launch(
                rig.container,
                memory_mb=rig.memory_mb,
                grants=rig.grants,
                readable=readable,
                writable=writable,
                scratch=scratch,
            )
        programs = (shutil.which(shlex.split(command)[0]) for command in self._programs)
        readable += [Path(path) for path in programs if path and os.path.isabs(path)]
        return Launch.own_python(
            bubblewrap_argv(
                python=rig.python,
                grants=rig.grants,
                readable=readable,
                writable=writable,
                scratch=scratch,
            )
        )

    def _system_variables(self) -> dict[str, str]:
        if self._engine:
            pairs = (each.partition("=") for each in self._engine.variables)
            return {"PATH": _USUAL_PATH} | {name: value for name, _, value in pairs}
        path = os.pathsep.join((str(self.rig.python.parent), os.environ.get("PATH", os.defpath)))
        return {"PATH": path, **_present(_GPU_VARIABLES if self.rig.grants.gpu else ())}

    def _hook(self, name: str, seed: int = 0, probe: Path | None = None) -> Failure | None:
        command = self.rig.hooks.commands().get(name)
        if command is None:
            return None
        limits = replace(self._limits, seconds=max(self._limits.seconds, DEFAULT_TIMEOUT_SECONDS))
        with turn(alone=False, while_waiting=self._require_wanted):
            finished = self._execute(command, seed, probe, limits)
        return self._explained(why_it_failed(finished, limits))

    def _execute(self, command: str, seed: int, probe: Path | None, limits: Limits) -> Finished:
        work, runner = self._start()
        data = probe or self.rig.data
        tmp = str(work.tmp) if self.rig.sandbox == "subprocess" else "/tmp"
        env = {
            **self._system_variables(),
            "HOME": tmp,
            "TMPDIR": tmp,
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONHASHSEED": str(seed),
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
        if self._moved_to:
            text = text.replace(str(self._moved_to), "")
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
