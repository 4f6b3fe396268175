"""Which sandbox runs the trials, and what can be seen from inside it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from findout.lab.container import Container, find_engine
from findout.lab.grants import Grants
from findout.lab.runner import SUPERVISOR
from findout.store.config import Config, SandboxChoice
from findout.store.errors import FindoutError

Sandbox = Literal["bubblewrap", "docker", "subprocess"]

IN_WORDS = {
    "bubblewrap": "bubblewrap: no network, variables or writes to your files, unless granted",
    "docker": "a container: no variables or writes to your files, unless granted",
    "subprocess": "subprocess, which isolates NOTHING: the code can do whatever you can",
}

_ISOLATION = "--unshare-all --die-with-parent --new-session --as-pid-1 --cap-drop ALL"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_SETTINGS = ("alternatives", "ld.so.cache", "localtime", "passwd", "group", "fonts", "R", "java*")
_NETWORK_SETTINGS = (
    *("resolv.conf", "hosts", "nsswitch.conf", "services"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"),
    "ca-certificates",
)
_GPU_DEVICES = ("nvidia*", "dri", "kfd", "dxg")
_GPU_SOFTWARE = ("/sys", "/opt/cuda", "/opt/rocm")
# Not the whole prefix, which may be a home folder or ~/.local.
_PYTHON_PARTS = ("bin", "lib", "lib64", "include", "ssl", "pyvenv.cfg")


def container_of(config: Config) -> Container:
    network = config.research_sandbox_network == "bridge"
    return Container(config.research_sandbox_image, config.research_sandbox_cpus, network)


def choose_sandbox(choice: SandboxChoice, config: Config | None = None) -> Sandbox:
    """On this machine. Only `auto` falls back."""
    container = container_of(config or Config())
    if os.name != "posix":
        raise FindoutError(
            "sandbox_unavailable", "Trials need Linux or macOS.", "On Windows, use WSL."
        )
    if choice == "subprocess":
        return choice
    if choice == "docker":
        find_engine(container)
        return choice
    problem = _bubblewrap_problem(shutil.which("bwrap"))
    if problem and choice == "bubblewrap":
        raise FindoutError(
            "sandbox_unavailable",
            f"The bubblewrap sandbox was asked for, but {problem}.",
            "Install or mend bubblewrap, or accept no isolation with --sandbox subprocess.",
        )
    if not problem:
        return "bubblewrap"
    try:
        find_engine(container)
    except FindoutError:
        return "subprocess"
    return "docker"


@cache
def _bubblewrap_problem(program: str | None) -> str | None:
    """Installed is not enough: many kernels and containers forbid its namespaces."""
    if program is None:
        return "bwrap is not installed"
    mounts = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    trial = subprocess.run(
        [program, *_ISOLATION.split(), *mounts, "/bin/sh", "-c", ":"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    return f"it does not start here ({trial.stderr.strip()})" if trial.returncode else None


def bubblewrap_argv(
    *,
    python: Path,
    grants: Grants,
    readable: Iterable[Path],
    writable: Iterable[Path],
    scratch: dict[str, Path],
) -> list[str]:
    """`scratch` maps paths inside, such as /tmp, to the folders that stand in for them."""
    argv = [
        shutil.which("bwrap") or "bwrap",
        *_ISOLATION.split(),
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]
    for inside, outside in scratch.items():
        argv += ["--bind", str(outside), inside]
    settings = _SETTINGS + (_NETWORK_SETTINGS if grants.network else ())
    visible = [
        *map(Path, _SYSTEM + (_GPU_SOFTWARE if grants.gpu else ())),
        *(path for name in settings for path in Path("/etc").glob(name)),
        *_python_paths(python),
        *_python_paths(Path(sys.executable)),
        SUPERVISOR,
        *readable,
    ]
    mounts = {path: "--ro-bind" for path in visible if path.exists()}
    mounts |= dict.fromkeys(writable, "--bind")
    if grants.gpu:
        devices = (path for name in _GPU_DEVICES for path in Path("/dev").glob(name))
        mounts |= dict.fromkeys(devices, "--dev-bind")
    # Outer folders first, so that the most specific rule for a path is the one that holds.
    for path in sorted(mounts):
        enclosing = next((mounts[parent] for parent in path.parents if parent in mounts), None)
        if enclosing != mounts[path]:
            argv += [mounts[path], str(path), str(path)]
    return [*argv, *(["--share-net"] if grants.network else []), "--remount-ro", "/", "--"]


def _python_paths(python: Path) -> list[Path]:
    """An interpreter's installation, found without running it: the gate may not have passed."""
    prefixes = [python.parent.parent, python.resolve().parent.parent]
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        prefixes.append(python.parent.parent)
    settings = prefixes[0] / "pyvenv.cfg"
    for line in settings.read_text("utf-8").splitlines() if settings.is_file() else ():
        key, _, value = line.partition("=")
        if key.strip() == "home":
            prefixes.append(Path(value.strip()).parent)
    return [python, *(prefix / part for prefix in prefixes for part in _PYTHON_PARTS)]
