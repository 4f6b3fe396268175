"""Guidance for any client, as MCP prompts."""

from mcp.server import MCPServer

from findout.store.workspace import Store


def register(server: MCPServer, store: Store) -> None:
    pass
