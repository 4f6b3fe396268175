"""What every step's tool shares: its parameters, and starting its run."""

from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from findout.server.tools import Reply
from findout.store.workspace import Store

Backend = Annotated[
    str | None, Field(description="Who answers. Default: the configured model, else host (you).")
]
RETURNS: dict[str, Any] = {"id": str, "status": str, "pending": dict | None, "next": str}


async def run_step(
    context: Context,
    store: Store,
    wait: float,
    name: str,
    arguments: dict[str, Any],
    *,
    backend: str | None = None,
    budget: str | None = None,
    unattended: bool = False,
) -> Reply:
    from findout.server.project import run_calls  # here, so that the server starts without it

    return await run_calls.start(
        context, store, wait, name, arguments, backend=backend, budget=budget, unattended=unattended
    )
