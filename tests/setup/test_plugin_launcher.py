"""Which findout the plugin runs. Its real installs are tested in tests/real_clis."""

import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

from support.project import FINDOUT

PLUGIN = Path(__file__).resolve().parents[2] / "plugin"
_TOOLS = ("dirname", "sed", "grep", "find", "cat", "cksum", "mkdir", "mktemp", "rm", "ln", "tail")


@pytest.fixture
def launch(home, monkeypatch):
    for name in _TOOLS:
        (home / "bin" / name).symlink_to(shutil.which(name, path="/usr/bin:/bin"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("PATH", f"{PLUGIN}/bin:.:{home}/bin")
    return lambda *arguments: subprocess.run(
        [PLUGIN / "bin/findout", *arguments], capture_output=True, text=True, timeout=60
    )


def test_the_users_own_findout_is_used_if_it_is_the_same_version(launch, home):
    (home / "bin/findout").symlink_to(FINDOUT)
    assert launch("--version").stdout == f"findout {version('findout')}\n"
    assert not (home / ".cache").exists()


def test_another_version_or_a_projects_script_is_not_used(launch, home, project):
    for path, said in ((home / "bin/findout", "0.0.1"), (Path("findout"), version("findout"))):
        path.write_text(f"#!/bin/sh\necho findout {said}\n")
        path.chmod(0o755)
    ran = launch("mcp")
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "Neither uv nor Python 3.11" in ran.stderr
    assert not any(path.is_dir() for path in (home / ".cache/findout/plugin").iterdir())
