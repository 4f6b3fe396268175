import pytest

from support.awkward import build_awkward
from support.workspaces import build_rich


@pytest.fixture(scope="session")
def rich(tmp_path_factory):
    return build_rich(tmp_path_factory.mktemp("rich"))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return build_awkward(tmp_path_factory.mktemp("awkward"))
