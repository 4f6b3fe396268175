"""Building the server from its toolsets, and serving it."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from mcp.server import MCPServer

from findout.server import decide, library, prompts, runs, threads, web
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.workspace import Store, per_user_folder

TOOLSETS: dict[str, Callable[[MCPServer, Store], None]] = {
    "decide": decide.register,
    "web": web.register,
    "runs": runs.register,
    "threads": threads.register,
    "library": library.register,
}

_INSTRUCTIONS = """\
findout settles a question by experiment: you propose, and its code runs the trials and gives the \
verdict. Call thread_start, then follow each reply's `next` until the status is supported, refuted \
or exhausted. Report findout's verdict and caveats as they are; refuted and inconclusive are \
results, not errors to work around. Only a person can approve a gate. To rely on a document, \
ingest it, retrieve its passages, and confirm each quote with quote_check before you cite it."""


def serve(folder: Path | None, toolsets: str | None) -> None:
    names = [name.strip() for name in (toolsets or "all").split(",")]
    for name in names:
        if name not in (*TOOLSETS, "all"):
            raise FindoutError(
                "usage",
                f"There is no toolset {name!r}{did_you_mean(name, TOOLSETS)}.",
                f"Choose from: {', '.join(TOOLSETS)}, all.",
            )
    # The person's shell is not where the client started us, so commands must name the workspace.
    store = replace(Store.open(folder, or_else=per_user_folder()), named=True)
    server = MCPServer(
        "findout", instructions=_INSTRUCTIONS, version=version("findout"), log_level="WARNING"
    )
    for name, register in TOOLSETS.items():
        if name in names or "all" in names:
            register(server, store)
    prompts.register(server, store)
    server.run()
