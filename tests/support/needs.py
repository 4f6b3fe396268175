"""What some tests need from outside the repository."""

import shutil
from pathlib import Path

import pytest

from findout.lab.sandbox import choose_sandbox

PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
RESEARCH_MD = Path(__file__).resolve().parents[2] / ".tools/research-md/bin/research-md"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
zsh = pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not on the PATH")
fish = pytest.mark.skipif(not shutil.which("fish"), reason="fish is not on the PATH")
research_md = pytest.mark.skipif(
    not RESEARCH_MD.exists(), reason="research.md is not installed: `make test` installs it"
)
public_data = pytest.mark.skipif(
    not PUBLIC_DATA.is_dir(), reason="the public test data is not in ../shared/data"
)
bubblewrap = pytest.mark.skipif(
    choose_sandbox("auto") != "bubblewrap", reason="bubblewrap does not run here"
)
each_sandbox = pytest.mark.parametrize(
    "sandbox", [pytest.param("bubblewrap", marks=bubblewrap), "subprocess"]
)
