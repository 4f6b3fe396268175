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
from findout.store.posix import require_posix

Sandbox = Literal["bubblewrap", "docker", "subprocess"]

IN_WORDS = {
    "bubblewrap": "bubblewrap: no network, variables or writes to your files, unless granted",
    "docker": "a container: no variables or writes to your files, unless granted",
    "subprocess": "subprocess, which isolates NOTHING: the code can do whatever you can",
}

_ISOLATION = "--unshare-all --die-with-parent --new-session --as-pid-1 --cap-drop ALL"
_ENDING = ("--remount-ro", "/", "--")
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
    require_posix("sandbox_unavailable", "Trials")
    if choice == "subprocess":
        return choice
    if choice == "docker":
        find_engine(container)
        return choice
    problem = bubblewrap_problem()
    if problem and choice == "bubblewrap":
        raise FindoutError(
            "sandbox_unavailable",
            f"The bubblewrap sandbox was asked for, but {problem}.",
            f"{how_to_mend(problem)} Or accept no isolation with --sandbox subprocess.",
        )
    if not problem:
        return "bubblewrap"
    try:
        find_engine(container)
    except FindoutError:
        return "subprocess"
    return "docker"


def bubblewrap_problem() -> str | None:
    return _bubblewrap_problem(shutil.which("bwrap"))


def how_to_mend(problem: str) -> str:
    if "not installed" in problem:
        return (
            "On Linux, install bubblewrap (`apt install bubblewrap`); on macOS, Docker or Podman."
        )
    if "Unknown option" in problem:
        return "Install a newer bubblewrap."
    if "RTM_NEWADDR" in problem or "uid map" in problem:
        return (
            "Ubuntu 23.10 and later deny bwrap its user namespaces: load AppArmor's profile "
            "bwrap-userns-restrict, or use Docker or Podman."
        )
    return "Allow bwrap user namespaces, or use Docker or Podman."


@cache
def _bubblewrap_problem(program: str | None) -> str | None:
    """Installed is not enough: many kernels and containers forbid its namespaces."""
    if program is None:
        return "bwrap is not installed"
    mounts = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", *_ENDING]
    trial = subprocess.run(
        [program, *_ISOLATION.split(), *mounts, "/bin/sh", "-c", ":"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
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
    return [*argv, *(["--share-net"] if grants.network else []), *_ENDING]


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
