import shutil
import subprocess

import pytest

from support.faults import OWN_MOUNTS, SMALL_DISK_BYTES, forking


@pytest.fixture(scope="session")
def forks():
    with forking() as forks:
        yield forks


@pytest.fixture(scope="session")
def mounts():
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"]).returncode != 0:
        pytest.skip("this user cannot have mounts of its own")
    with forking(*OWN_MOUNTS) as forks:
        yield forks


@pytest.fixture
def disk(mounts, tmp_path, monkeypatch):
    """It also holds the temporary and the per-user folders, as a laptop's one disk does."""
    (disk := tmp_path / "disk").mkdir()
    mounts.shell(f'mount -t tmpfs -o size={SMALL_DISK_BYTES} small "$1"; mkdir "$1/tmp"', disk)
    monkeypatch.setenv("TMPDIR", str(disk / "tmp"))
    monkeypatch.setenv("FINDOUT_HOME", str(disk / "home"))
    yield disk
    mounts.shell('umount "$1"', disk)
