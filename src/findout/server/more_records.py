"""The `more` tools for memory, the portfolio and papers."""

from findout.server.tools import Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    pass
