import os
import signal

import pytest
from hypothesis import settings

from support.project import Project
from support.site import serve_site

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

_AMBIENT = (
    "OPENAI_",
    "ANTHROPIC_",
    "OLLAMA_",
    "GRD_",
    "FINDOUT_DEBUG",
    "FINDOUT_HOME",
    "FINDOUT_ALLOW",
    "TAVILY_",
    "BRAVE_",
    "SEARXNG_",
    "OPENALEX_",
    "CLAUDE_",
    "CODEX_",
    "GEMINI_",
    "OPENCODE_",
    "FINDOUT_IN_AGENT",
)


@pytest.fixture(autouse=True)
def no_ambient_services(monkeypatch, tmp_path):
    """No test can reach a real model, spend money or touch the user's own workspace."""
    for name in list(os.environ):
        if name.startswith(_AMBIENT) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)  # which may ask for signed commits
    monkeypatch.setenv("FINDOUT_HOME", str(tmp_path / "per-user"))
    monkeypatch.setenv("FINDOUT_SEARCH", "library")  # some providers need no key
    monkeypatch.setenv("FINDOUT_AGENT_PATH", str(tmp_path / "agents"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my projé"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder)


@pytest.fixture
def site(monkeypatch):
    """A loopback web that the guard allows, and that stands in for every service."""
    with serve_site() as site:
        monkeypatch.setenv("FINDOUT_ALLOW_HOSTS", site.authority)
        for service in ("ARXIV", "CROSSREF", "OPENALEX", "DOI"):
            monkeypatch.setenv(f"FINDOUT_{service}_URL", site.url(f"/{service.lower()}"))
        yield site


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FINDOUT_TESTS_MAY_NOT_SKIP"):
        report.outcome, report.longrepr = "failed", f"may not skip here: {report.longrepr}"
    return report
