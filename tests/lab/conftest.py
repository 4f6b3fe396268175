import os
import shutil
from functools import cache

from findout import FindoutError
from findout.lab.sandbox import choose_sandbox


def pytest_collection_modifyitems(config, items):
    """Deselected and not skipped, since a skip fails CI. Naming the mark with -m insists."""
    if "container_engine" in config.option.markexpr:
        return
    unable = [item for item in items if item.get_closest_marker("container_engine")]
    if unable and not _an_engine_runs():
        config.hook.pytest_deselected(items=unable)
        items[:] = [item for item in items if item not in unable]


@cache
def _an_engine_runs():
    sockets = ("/var/run/docker.sock", os.path.expanduser("~/.docker/contexts"))
    if not (
        "DOCKER_HOST" in os.environ or shutil.which("podman") or any(map(os.path.exists, sockets))
    ):
        return False
    try:
        return choose_sandbox("docker") == "docker"
    except FindoutError:
        return False


def pytest_configure(config):
    config.addinivalue_line("markers", "container_engine: needs Docker or Podman, and the image")
