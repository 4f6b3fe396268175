"""Trials in a container: finding an engine that works, and its command line."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from findout.lab.grants import Grants
from findout.lab.runner import SUPERVISOR, Launch, Limits
from findout.store.errors import FindoutError
from findout.store.scratch import scratch_folder
from findout.store.text import one_line, shorten

PYTHON = Path("python3")

ENGINES = ("docker", "podman")
_ISOLATION = (
    "--rm --interactive --pull=never --read-only --cap-drop=ALL --no-healthcheck --log-driver=none "
    "--security-opt=no-new-privileges --security-opt=label=disable"
)
# The supervisor should see a limit passed, and name it, before the kernel's cap strikes.
_SPARE_MB = 128
_THREADS_PER_PROCESS = 16
_ANSWER_SECONDS = 20
_START_SECONDS = 60
_ADVICE = {
    "range of CPUs": "Lower research_sandbox_cpus",
    r"controller `cpu`|cpu\.max|cannot set cpu limit|NanoCPUs can not": "Give the engine the cpu "
    "controller of cgroups, which --cpus needs (if it is rootless, by delegating it to your user)",
    "executable file.* not found|or newer is needed": "Name an image that has Python 3.10 or newer "
    "in research_sandbox_image",
}
_TRY_OUT = (
    "import os, sys; assert sys.version_info >= (3, 10), 'Python 3.10 or newer is needed'; "
    "open('/tmp/mark', 'w').write(' '.join(p for p in sys.argv[1:] if os.access(p, os.W_OK)))"
)


@dataclass(frozen=True)
class Container:
    """`image_id` pins the image, since a tag can move between the gate and a trial."""

    image: str
    cpus: float
    network: bool
    image_id: str | None = None


@dataclass(frozen=True)
class Engine:
    """An engine that has run the image. `variables` are the image's own."""

    program: str
    is_podman: bool
    image_id: str
    variables: tuple[str, ...]
    user: str

    @property
    def name(self) -> str:
        return "Podman" if self.is_podman else "Docker"

    def launch(
        self,
        container: Container,
        *,
        memory_mb: int,
        grants: Grants,
        readable: Iterable[Path],
        writable: Iterable[Path],
        scratch: dict[str, Path],
    ) -> Launch:
        """`scratch` maps paths inside, such as /tmp, to the folders that stand in for them."""
        argv = [
            self.program,
            "run",
            *_ISOLATION.split(),
            f"--user={self.user}",
            f"--network={'bridge' if container.network or grants.network else 'none'}",
            f"--cpus={container.cpus:g}",
            f"--memory={memory_mb + _SPARE_MB}m",
            f"--memory-swap={memory_mb + _SPARE_MB}m",
            f"--pids-limit={Limits.processes * _THREADS_PER_PROCESS}",
        ]
        if self.is_podman:  # whose own scratch folders would carry files from run to run
            argv += ["--read-only-tmpfs=false", "--image-volume=ignore", "--http-proxy=false"]
        if grants.gpu:
            argv.append("--device=nvidia.com/gpu=all" if self.is_podman else "--gpus=all")
        argv += [_mount(outside, Path(inside), True) for inside, outside in scratch.items()]
        mounts = dict.fromkeys([SUPERVISOR, *readable], False) | dict.fromkeys(writable, True)
        for path in sorted(mounts):
            enclosing = next((mounts[parent] for parent in path.parents if parent in mounts), None)
            if enclosing is None:
                _make_mount_point(path, scratch)
            if enclosing != mounts[path]:
                argv.append(_mount(path, path, mounts[path]))
        # The engine's client needs the user's variables. None of them is handed to the container.
        return Launch([*argv, f"--entrypoint={PYTHON}", self.image_id], dict(os.environ))


def find_engine(container: Container) -> Engine:
    """The first engine that runs the image. Installed is not enough, and nor is answering."""
    programs = [program for program in map(shutil.which, ENGINES) if program]
    problems = []
    for program in programs:
        try:
            return _tried_out(program, container)
        except _Unusable as problem:
            problems.append(problem)
    if not problems:
        problems.append(_Unusable("neither Docker nor Podman is installed", "Install one of them"))
    raise FindoutError(
        "sandbox_unavailable",
        f"No container can run: {'; '.join(problem.why for problem in problems)}.",
        f"{problems[-1].next}, or choose another sandbox with --sandbox or research_sandbox.",
    )


class _Unusable(Exception):
    def __init__(self, why: str, next: str) -> None:
        self.why, self.next = why, next


def _tried_out(program: str, container: Container) -> Engine:
    name, image = Path(program).name, container.image
    pull = f"Run `{name} pull {image}`"
    inspect = [program, "image", "inspect", container.image_id or image]
    try:
        described = _ask(inspect, f"{name} lacks the image {image}", pull)
    except _Unusable:
        _ask([program, "info"], f"{name} does not answer", f"Start {name}'s engine")
        raise
    try:
        (found,) = json.loads(described)
        own = found.get("Config") or {}
        # Docker gives the user's id no name, and then getpass.getuser(), which torch calls, fails.
        variables = ("USER=findout", *(own.get("Env") or ()))
        volumes = tuple(own.get("Volumes") or ())
        image_id = str(found["Id"])
    except (ValueError, TypeError, KeyError, AttributeError):
        raise _Unusable(f"{name} did not describe the image {image}", pull) from None
    return _running(program, replace(container, image_id=image_id), variables, volumes)


@cache
def _running(
    program: str, container: Container, variables: tuple[str, ...], volumes: tuple[str, ...]
) -> Engine:
    assert container.image_id
    release = _ask([program, "--version"], f"{program} does not start", "Mend it")
    user = f"{os.getuid()}:{os.getgid()}"
    engine = Engine(program, "podman" in release.lower(), container.image_id, variables, user)
    # Podman leaves /var/tmp open when it is reached as `docker`, by a link or by its socket.
    doubtful = sorted({"/var/tmp", *volumes} - {"/tmp", "/dev/shm"})
    try:
        left_open = _write_as_the_user(engine, container, doubtful)
    except _Unusable as problem:
        # A rootless engine makes the user the container's root, and any other id a stranger.
        engine = replace(engine, user="0:0")
        try:
            left_open = _write_as_the_user(engine, container, doubtful)
        except _Unusable:
            raise problem from None
    if left_open:
        raise _Unusable(
            f"with {program}, a run could leave files for the next in {left_open}",
            "Use Podman by its own name, or an image with no VOLUME",
        )
    return engine


def _write_as_the_user(engine: Engine, container: Container, doubtful: list[str]) -> str:
    """Gives those of `doubtful` that can be written as well."""
    with scratch_folder() as folder:
        launch = engine.launch(
            replace(container, network=False),
            memory_mb=64,
            grants=Grants(),
            readable=[],
            writable=[],
            scratch={"/tmp": folder},
        )
        _ask(
            [*launch.argv, "-I", "-S", "-c", _TRY_OUT, *doubtful],
            f"{engine.name} cannot run {PYTHON} in {container.image}",
            "Mend that",
            _START_SECONDS,
        )
        mark = folder / "mark"
        if not mark.exists() or mark.stat().st_uid != os.getuid():
            raise _Unusable(
                f"what {engine.name}'s containers write does not reach this machine as your files",
                "Use an engine that runs on this machine and shares its folders",
            )
        return mark.read_text("utf-8", "replace")


def _ask(argv: list[str], why: str, otherwise: str, seconds: float = _ANSWER_SECONDS) -> str:
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise _Unusable(f"{why} (no reply in {seconds:g} seconds)", otherwise) from None
    except OSError as error:
        raise _Unusable(f"{why} ({error.strerror})", otherwise) from None
    if done.returncode:
        known = (advice for sign, advice in _ADVICE.items() if re.search(sign, done.stderr, re.I))
        said = shorten(one_line(done.stderr[-2000:]), 400)
        raise _Unusable(f"{why} ({said})", next(known, otherwise))
    return done.stdout


def _mount(outside: Path, inside: Path, writable: bool) -> str:
    """The value is a row of CSV, so a path with a comma in it cannot add an option."""
    fields = ["type=bind", f"src={outside}", f"dst={inside}", *([] if writable else ["readonly"])]
    row = io.StringIO()
    csv.writer(row).writerow(fields)
    return "--mount=" + row.getvalue().removesuffix("\r\n")


def _make_mount_point(path: Path, scratch: dict[str, Path]) -> None:
    """Left to the engine, one in a scratch folder would be root's, and could not be removed."""
    for inside, outside in scratch.items():
        if path.is_relative_to(inside):
            point = outside / path.relative_to(inside)
            (point if path.is_dir() else point.parent).mkdir(parents=True, exist_ok=True)
            point.touch()
