"""Tools for where a project stands: progress, drift, the genome."""

from findout.server.tools import Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    pass
