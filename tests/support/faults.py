"""Runs findout's commands, each in a fork of one process, and does them real harm.

That process has loaded findout and has no threads, so a fork is quick and safe. `Forks` is the
test's end, and this file as a program is the other.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

OWN_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount")
SMALL_DISK_BYTES = 16 * 2**20
# Ids, digests, times and durations, and what a run spent, which counts the work that a kill lost.
VARYING = re.compile(
    r"\b\d{4}-\d\d-\d\d[T :\d.+Z]*|\b[0-9a-f]{4,}(-[0-9a-f]{4,})*\b|\d+\.\d{3,}(e-\d+)?"
    r'|[\d.]+ m?s\b|(seconds|calls|_mb|_ms)": [\d.]+|\d+ (model )?calls?|\d+ entries'
)


@dataclass
class Forked:
    status: int
    out: str
    err: str
    writes: int

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def was_killed(self):
        return self.status == -signal.SIGKILL


class Forks:
    def __init__(self, process):
        self._process = process

    def run(self, folder, *words, stdin="", **fault):
        """`kill_once_at_each`: a log of the points at which it has been killed so far.
        `fill`: a small disk, and the number of the write from which it is full."""
        return self._ask(folder=folder, words=[*map(str, words), "--json"], stdin=stdin, **fault)

    def shell(self, script, *arguments):
        """Where the forks' own mounts can be seen."""
        done = self._ask(folder="/", program=["sh", "-ec", script, "sh", *arguments], stdin="")
        assert done.status == 0, done.err
        return done.out

    def seen(self, path):
        """A path on those mounts, for the test to read."""
        return Path(f"/proc/{self._process.pid}/root{path}")

    def _ask(self, **request):
        request["environment"] = dict(os.environ)
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
        done = Forked(*json.loads(self._process.stdout.readline()))
        assert "Traceback" not in done.err, done.err
        return done


@contextmanager
def forking(*prefix):
    command = [*prefix, sys.executable, "-P", __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        yield Forks(it)


def record_in(folder):
    """Every file that is kept, without what varies. A journal is given as its steps' kinds."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not {".git", ".cache", "out", "findout.json"} & set(name.parts):
            text = path.read_text()
            if text.startswith('{"kind":"start"'):
                entries = map(json.loads, text.split("\n")[:-1])
                content = sorted(each["kind"] for each in entries if each.get("key"))
            else:
                content = VARYING.sub("#", text)
            plain = VARYING.sub("#", str(name))
            while plain in found:
                plain += " again"
            found[plain] = content
    return found


def _kill_once_at_each(log):
    """Just before and just after each append to any journal."""
    from findout.store.journal import Journal

    append, one_at_a_time = Journal._append, threading.Lock()

    def die_once(*point):
        with open(log, "a+") as file:
            file.seek(0)
            if (line := json.dumps(point) + "\n") not in file.readlines():
                print(line, end="", file=file, flush=True)
                os.kill(os.getpid(), signal.SIGKILL)

    def appending(journal, kind, key, data):
        # An entry that is no step may come many times, so it is known by the steps before it.
        name = key or sum(bool(each.key) for each in journal.entries)
        with one_at_a_time:
            die_once("before", kind, name)
            done = append(journal, kind, key, data)
            die_once("after", kind, name)
        return done

    Journal._append = appending


def _fill(disk, from_write, tally):
    """A write is a file opened to write, or a program started. `disk`/filler takes what is free."""
    size = os.statvfs(disk)
    assert size.f_blocks * size.f_frsize <= SMALL_DISK_BYTES, "only a small disk is ever filled"
    filler, writes = Path(disk, "filler"), []
    descriptor = os.open(filler, os.O_WRONLY | os.O_CREAT)

    def on(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (opens and not str(arguments[0]).endswith(".lock")) or event == "subprocess.Popen":
            writes.append(event)
            os.write(tally, b".")
            if len(writes) > from_write:
                free = os.statvfs(disk)
                with suppress(OSError):
                    end = os.fstat(descriptor).st_size
                    os.posix_fallocate(descriptor, end, free.f_bavail * free.f_frsize)

    sys.addaudithook(on)


def _load():
    import functools
    import importlib
    import pkgutil
    import secrets

    import typer.main

    import findout
    from findout.cli.program import MODULES, program_for
    from findout.store.records import Record

    unwanted = ("findout.server", "findout.lab.cluster", "findout.research.example", "findout.__")
    for module in pkgutil.walk_packages(findout.__path__, "findout."):
        if not module.name.startswith(unwanted):
            importlib.import_module(module.name)
    records = [Record]
    for record in records:
        records += record.__subclasses__()
        record.model_rebuild(raise_errors=False)
    typer.main.get_command = functools.cache(typer.main.get_command)
    for commands in MODULES.values():
        typer.main.get_command(program_for(commands.split()))
    secrets.randbits = lambda bits: 7  # a thread's seed, so that two runs can be compared


def _in_the_fork(request, tally):
    from findout.cli.main import main

    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    tempfile.tempdir = None
    if program := request.get("program"):
        os.execvp(program[0], program)
    if log := request.get("kill_once_at_each"):
        _kill_once_at_each(log)
    if fill := request.get("fill"):
        _fill(*fill, tally)
    main(request["words"])


def _forked(request):
    streams = [os.fdopen(os.memfd_create("stream"), "w+") for _ in range(4)]
    streams[0].write(request["stdin"])
    streams[0].seek(0)
    if not (child := os.fork()):
        status = 70
        try:
            for number, stream in enumerate(streams[:3]):
                os.dup2(stream.fileno(), number)
            _in_the_fork(request, streams[3].fileno())
        except SystemExit as leaving:
            status = leaving.code or 0
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            os._exit(status)
    status, printed = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), []
    for stream in streams:
        with stream:
            stream.seek(0)
            printed.append(stream.read())
    return [status, *printed[1:3], len(printed[3])]


if __name__ == "__main__":
    _load()
    for line in sys.stdin:
        print(json.dumps(_forked(json.loads(line))), flush=True)
    os._exit(0)  # tidying all that was loaded takes a second
