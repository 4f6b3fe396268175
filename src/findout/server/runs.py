"""The `runs` toolset."""

from mcp.server import MCPServer

from findout.store.workspace import Store


def register(server: MCPServer, store: Store) -> None:
    pass
