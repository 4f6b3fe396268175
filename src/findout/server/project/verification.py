"""Tools for reviewing, evaluating and verifying."""

from findout.server.tools import Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    pass
