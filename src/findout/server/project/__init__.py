"""The `project` toolset."""

from findout.server.project import execution, harness, monitoring, planning, verification
from findout.server.tools import Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    for tools in (planning, execution, verification, monitoring, harness):
        tools.register(server, store)
