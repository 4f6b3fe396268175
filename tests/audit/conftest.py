import shutil
from dataclasses import replace

import pytest

from support.site import serve_site
from support.workspaces import build_rich


@pytest.fixture(scope="session")
def web():
    with serve_site() as site:
        yield site


@pytest.fixture(scope="session")
def original(tmp_path_factory, web):
    """Shared, so a test that changes anything takes `rich`."""
    return build_rich(tmp_path_factory.mktemp("audit") / "our queues", web)


@pytest.fixture
def rich(original, tmp_path):
    copy = shutil.copytree(
        original.folder, tmp_path / "copy", ignore=shutil.ignore_patterns(".cache")
    )
    return replace(original, folder=copy)
