import pytest

from support.stand_in_cli import StandIns


@pytest.fixture
def clis(tmp_path, monkeypatch):
    monkeypatch.setenv("FINDOUT_AGENT_PATH", str(tmp_path / "agents"))
    monkeypatch.setenv("HOME", str(tmp_path))
    return StandIns(tmp_path / "agents")
