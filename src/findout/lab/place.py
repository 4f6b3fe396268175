"""Where trials run: in which sandbox, and on this machine or a cluster. The gate shows it."""

import re
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from findout.lab import container as containers
from findout.lab.container import Container, find_engine
from findout.lab.grants import Grants
from findout.lab.rig import Rig, find_python
from findout.lab.sandbox import IN_WORDS, Sandbox, choose_sandbox, container_of
from findout.store.config import Config, SandboxChoice
from findout.store.errors import FindoutError

WORKERS_PYTHON = Path("the worker's own")

_ADDRESS = re.compile(r"(tcp|tls)://([\w.-]+|\[[0-9a-fA-F:.]+\]):(\d{1,5})/?", re.ASCII)


@dataclass(frozen=True)
class Place:
    sandbox: Sandbox
    container: Container | None
    scheduler: str | None

    def python(self, configured: str | None, root: Path, folder: Path) -> Path:
        if self.container:
            return containers.PYTHON
        if self.scheduler:
            return Path(configured) if configured else WORKERS_PYTHON
        return find_python(configured, root, folder)


def choose_place(
    config: Config, choice: SandboxChoice | None = None, grants: Grants | None = None
) -> Place:
    """No cluster is contacted: the gate may not have passed."""
    choice = choice or config.research_sandbox
    scheduler = _scheduler(config.research_executor)
    if scheduler is None:
        sandbox = choose_sandbox(choice, config)
    else:
        require_no_writes(grants or Grants())
        # What the gate promises must hold on every worker, also on one that joins later.
        sandbox = "bubblewrap" if choice == "auto" else choice
    container = container_of(config) if sandbox == "docker" else None
    if container and not scheduler:
        container = replace(container, image_id=find_engine(container).image_id)
    return Place(sandbox, container, scheduler)


def require_no_writes(grants: Grants) -> None:
    if grants.write:
        raise FindoutError(
            "usage",
            f"Writing {grants.write[0]} is granted, but a cluster's workers cannot write here.",
            'Drop that grant, or set research_executor to "local".',
        )


def covered(rig: Rig) -> dict[str, object]:
    """What an approval is for, beyond the sandbox's name."""
    covers: dict[str, object] = {"scheduler": rig.scheduler} if rig.scheduler else {}
    if rig.container:
        covers["container"] = asdict(rig.container)
    return covers


def sandbox_in_words(place: Place | Rig) -> str:
    container = place.container
    if container is None:
        return IN_WORDS[place.sandbox]
    engine = "Docker or Podman" if place.scheduler else find_engine(container).name
    what = f"a container of {container.image} on {engine}, with {container.cpus:g} CPU"
    if container.network:
        return f"{what} and the NETWORK: no variables or writes to your files, unless granted"
    return f"{what}: no network, variables or writes to your files, unless granted"


def in_words(rig: Rig) -> list[str]:
    """The gate's lines."""
    lines = [
        f"Python: {rig.python}{', from the image' if rig.container else ''}",
        f"Sandbox: {sandbox_in_words(rig)}",
    ]
    if rig.scheduler:
        sent = [
            "the whole folder",
            *(["the data"] if rig.data else []),
            *(["the paths granted for reading"] if rig.grants.read else []),
        ]
        how = "over TLS" if rig.scheduler.startswith("tls") else "UNENCRYPTED"
        lines.append(
            f"Cluster: the code runs on the workers of {rig.scheduler}. "
            f"Sent there, {how}: {', '.join(sent)}."
        )
    return lines


def _scheduler(configured: str | None) -> str | None:
    if configured in (None, "local"):
        return None
    match = _ADDRESS.fullmatch(configured or "")
    if not match or not 0 < int(match[3]) < 2**16:
        raise FindoutError(  # without the value, which may hold a password
            "bad_config",
            "research_executor is not a Dask scheduler's address.",
            'Write it as "tcp://HOST:PORT" or "tls://HOST:PORT", or as "local".',
        )
    if not find_spec("distributed"):
        raise FindoutError(
            "missing_extra",
            "research_executor names a cluster, but Dask is not installed.",
            "Install findout again, with its extra `cluster`.",
        )
    return match[0].rstrip("/")
