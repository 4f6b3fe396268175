"""These tests run the agents' real CLIs, and only through `.ci/test-clis`."""

import os
import socket

import pytest

from support.agent_models import agent_models
from support.clis import scratch_logins

collect_ignore_glob = [] if os.environ.get("FINDOUT_TEST_CLIS") else ["*"]


@pytest.fixture
def models():
    with agent_models() as server:
        yield server


@pytest.fixture(autouse=True)
def home(no_ambient_services, monkeypatch, models):
    """The whole environment is replaced by one in which each CLI is logged in to `models`."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "there is a route out"
    with scratch_logins(models.url) as environment:
        for name in set(os.environ) - {"PYTEST_CURRENT_TEST", "FINDOUT_TESTS_MAY_NOT_SKIP"}:
            monkeypatch.delenv(name)
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        yield environment["HOME"]
