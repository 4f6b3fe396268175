"""A real Dask scheduler and worker processes on loopback, with no dashboard."""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from support.project import wait_until

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    """The workers run in a mount namespace that hides `hidden`, so they share no disk with it."""

    folder: Path
    hidden: Path | None = None
    address: str = ""
    scheduler: subprocess.Popen | None = None
    workers: list = field(default_factory=list)

    def _start(self, name, *arguments, prefix=(), env=None):
        no_engine = {"DOCKER_HOST": f"unix://{self.folder}/none.sock"}
        with (self.folder / f"{name}.log").open("w") as log:
            return subprocess.Popen(
                [*prefix, sys.executable, "-m", *map(str, arguments), *_LOOPBACK],
                cwd=self.folder,
                env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder), **no_engine, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", file
        )
        wait_until(lambda: json.loads(file.read_text()))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, how_many=1, threads=1, **env):
        prefix = ()
        if self.hidden:
            prefix = ("bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", self.hidden)
        names = [f"worker-{len(self.workers) + n}" for n in range(how_many)]
        self.workers += [
            self._start(
                name,
                *("distributed.cli.dask_worker", self.address, "--no-nanny"),
                *("--nthreads", threads, "--local-directory", self.folder / name),
                prefix=prefix,
                env={"FINDOUT_HOME": str(self.folder), "WORKER_NAME": name, **env},
            )
            for name in names
        ]
        logs = [self.folder / f"{name}.log" for name in names]
        wait_until(lambda: all("Registered to" in log.read_text() for log in logs))

    def files_left(self):
        return list(self.folder.glob("worker-*/*/*/findout-*"))

    def stop(self):
        for process in filter(None, (*self.workers, self.scheduler)):
            process.kill()
            process.wait()


@contextmanager
def start_cluster(folder, workers, hidden=None, **settings):
    cluster = Cluster(Path(folder), hidden)
    try:
        cluster.start_scheduler()
        cluster.add_workers(workers, **settings)
        yield cluster
    finally:
        cluster.stop()
