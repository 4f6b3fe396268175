import pytest

from support.services import serve_services


@pytest.fixture
def services(monkeypatch):
    with serve_services() as services:
        for name, value in services.environment().items():
            monkeypatch.setenv(name, value)
        yield services
