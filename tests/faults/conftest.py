import pytest

from support.faults import forking


@pytest.fixture(scope="session")
def forks():
    with forking() as forks:
        yield forks
