"""The programs that are an MCP server and nothing else."""

import gc
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from findout.cli.utf8 import restart_in_utf8
from findout.store.errors import FindoutError, plain_os_errors

if TYPE_CHECKING:
    from findout.server.tools import Server


def research_md() -> None:
    def build() -> "Server":
        from findout.server.app import research_md

        return research_md()

    _serve("research-md is findout's MCP server for decisions, in place of research.md's.", build)


def grd_mcp_server() -> None:
    def build() -> "Server":
        from findout.server.app import build
        from findout.server.grd_names import add_grd_names

        add_grd_names(server := build(None, "all"))
        return server

    _serve("grd-mcp-server is findout's MCP server, with every tool, and GRD's names.", build)


def _serve(about: str, build: Callable[[], "Server"]) -> None:
    restart_in_utf8()
    if sys.argv[1:]:
        print(
            f"{about}\nIt takes no arguments. For commands, see `findout --help`.", file=sys.stderr
        )
        sys.exit(0 if sys.argv[1] in ("-h", "--help") else 2)
    gc.set_threshold(50_000)  # the default spends much of start-up looking through fresh imports
    try:
        with plain_os_errors():
            server = build()
    except FindoutError as error:
        sys.exit(f"Error: {error}")
    server.run()
