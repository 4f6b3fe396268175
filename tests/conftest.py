import os

import pytest
from hypothesis import settings

from support.project import Project

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

_AMBIENT = ("OPENAI_", "ANTHROPIC_", "OLLAMA_", "FINDOUT_DEBUG", "FINDOUT_HOME")


@pytest.fixture(autouse=True)
def no_ambient_services(monkeypatch, tmp_path):
    """No test can reach a real model, spend money or touch the user's own workspace."""
    for name in list(os.environ):
        if name.startswith(_AMBIENT) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FINDOUT_HOME", str(tmp_path / "per-user"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my projé"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FINDOUT_TESTS_MAY_NOT_SKIP"):
        report.outcome, report.longrepr = "failed", f"may not skip here: {report.longrepr}"
    return report
