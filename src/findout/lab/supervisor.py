"""The small program that starts, watches and measures every command, from inside the sandbox.

It is a separate process so that it outlives a killed findout long enough to end the trial, and
it uses the standard library alone because a child's peak memory starts from its parent's.
It reads one JSON request a line. It answers with the command's output, in pieces that each follow
a line `STREAM LENGTH`, and then with one JSON line. It must run on a container's Python 3.10.
"""

import ctypes
import json
import os
import resource
import select
import signal
import sys
import time
from contextlib import suppress

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 1, 4, 36
_WATCH_EVERY_SECONDS = 0.03
# Helpers such as multiprocessing's resource tracker end a moment after their parent.
_GRACE_SECONDS = 1.0
_LINUX = sys.platform == "linux"
_LIBC = ctypes.CDLL(None)


def _prctl(option: int, value: int) -> None:
    if _LINUX:
        _LIBC.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _all_pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()} if _LINUX else set()


def _descendants(candidates: set[int]) -> dict[int, float]:
    """Those of `candidates` that descend from this process, with their resident megabytes."""
    children: dict[int, dict[int, float]] = {}
    for pid in candidates:
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.read(1024).rpartition(b")")[2].split()
            megabytes = int(fields[21]) * resource.getpagesize() / 2**20
            children.setdefault(int(fields[1]), {})[pid] = megabytes
    found: dict[int, float] = {}
    parents = [os.getpid()]
    while parents:
        below = children.pop(parents.pop(), {})
        found |= below
        parents += below
    return found


def _proportional_mb(pid: int) -> float:
    """Memory with shared pages split between their sharers, so that forks do not multiply it."""
    with suppress(OSError), open(f"/proc/{pid}/smaps_rollup", "rb") as file:
        for line in file:
            if line.startswith(b"Pss:"):
                return int(line.split()[1]) / 1024
    return 0.0


class _Run:
    def __init__(self, limits: dict[str, float], wakeup: int) -> None:
        self.limits = limits
        self.wakeup = wakeup
        self.pipes: dict[int, int] = {}
        self.outsiders = _all_pids()
        self.pid = 0
        self.output_bytes = 0
        self.exit_code: int | None = None
        self.started = self.wall_seconds = self.cpu_seconds = self.peak_mb = 0.0

    def start(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        pipes = [os.pipe(), os.pipe()]
        self.started = time.perf_counter()
        self.pid = os.fork()
        if self.pid == 0:
            self._become(argv, cwd, env, [write for _, write in pipes])
        for stream, (read, write) in enumerate(pipes):
            os.close(write)
            self.pipes[read] = stream

    def _become(self, argv: list[str], cwd: str, env: dict[str, str], outputs: list[int]) -> None:
        try:
            os.setsid()
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            for number, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), *outputs]):
                os.dup2(descriptor, number)
            for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored_by_python, signal.SIG_DFL)
            for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, 2**34)):
                with suppress(ValueError):  # already lower
                    resource.setrlimit(limit, (most, most))
            os.chdir(cwd)
            os.execvpe(argv[0], argv, env)
        except OSError as error:
            os.write(2, os.fsencode(f"cannot start {argv[0]}: {error.strerror}\n"))
        finally:
            os._exit(127)

    def watch(self) -> str | None:
        """Wait until every process has ended, or name the limit that was passed."""
        next_look = self.started + _WATCH_EVERY_SECONDS
        while self._reap():
            now = time.perf_counter()
            if self.exit_code is None and now - self.started > self.limits["seconds"]:
                return "timeout"
            if (
                self.exit_code is not None
                and now - self.started > self.wall_seconds + _GRACE_SECONDS
            ):
                return "left_processes" if self.exit_code == 0 else None
            if now >= next_look:
                if passed := self._look():
                    return passed
                spent = time.perf_counter() - now
                next_look = now + min(0.5, max(_WATCH_EVERY_SECONDS, 20 * spent))
            wait = max(0, next_look - time.perf_counter())
            for ready in select.select([0, self.wakeup, *self.pipes], [], [], wait)[0]:
                if ready == 0:  # findout sends nothing during a run, so it has gone
                    return "abandoned"
                if ready == self.wakeup:
                    os.read(ready, 4096)
                else:
                    self._copy(ready)
            if self.output_bytes > self.limits["output_bytes"]:
                return "output_flood"
        return None

    def _look(self) -> str | None:
        newcomers = _all_pids() - self.outsiders
        # In a sandbox all are the trial's, and a fork bomb leaves no time to read about each.
        tree = dict.fromkeys(newcomers, 0.0)
        if os.getpid() != 1 or len(newcomers) <= self.limits["processes"]:
            tree = _descendants(newcomers)
        if len(tree) > self.limits["processes"]:
            return "too_many_processes"
        megabytes = sum(tree.values())
        if len(tree) > 1 and megabytes > self.peak_mb:
            megabytes = sum(map(_proportional_mb, tree))
        self.peak_mb = max(self.peak_mb, megabytes)
        return "out_of_memory" if megabytes > self.limits["memory_mb"] else None

    def _copy(self, pipe: int) -> None:
        chunk = os.read(pipe, 65536)
        self.output_bytes += len(chunk)
        if not chunk:
            del self.pipes[pipe]
            os.close(pipe)
            return
        piece = b"%d %d\n%b" % (self.pipes[pipe], len(chunk), chunk)
        while piece:
            piece = piece[os.write(1, piece) :]

    def _reap(self) -> bool:
        """Account for the processes that have ended. True while any is left."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            self.cpu_seconds += usage.ru_utime + usage.ru_stime
            self.peak_mb = max(self.peak_mb, usage.ru_maxrss / (1024 if _LINUX else 2**20))
            if pid == self.pid:
                self.wall_seconds = time.perf_counter() - self.started
                self.exit_code = os.waitstatus_to_exitcode(status)

    def end(self) -> None:
        """Kill the whole tree. Orphans are handed to this process, so none can slip away."""
        while True:
            with suppress(OSError):
                if self.pid and (self.exit_code is None or not _LINUX):
                    os.killpg(self.pid, signal.SIGKILL)
            if not self._reap():
                break
            for pid in _descendants(_all_pids()):
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.002)
        while self.pipes and (ready := select.select(self.pipes, [], [], 0)[0]):
            self._copy(ready[0])
        for pipe in self.pipes:
            os.close(pipe)


def main() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    _prctl(_PR_SET_DUMPABLE, 0)  # keeps a trial from writing its own measurements through /proc
    wakeup, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    print("ready", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        run = _Run(request["limits"], wakeup)
        try:
            run.start(request["argv"], request["cwd"], request["env"])
            stopped = run.watch()
        finally:
            run.end()
        if stopped == "abandoned":
            return
        if not stopped and run.peak_mb > run.limits["memory_mb"]:
            stopped = "out_of_memory"
        reply = {
            "stopped": stopped,
            "exit_code": run.exit_code,
            "wall_seconds": round(run.wall_seconds, 6),
            "cpu_seconds": round(run.cpu_seconds, 6),
            "peak_mb": round(run.peak_mb, 3),
        }
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
