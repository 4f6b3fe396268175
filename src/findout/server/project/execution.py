"""Tools for executing plans, and the runs that do it."""

from findout.server.tools import Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    pass
