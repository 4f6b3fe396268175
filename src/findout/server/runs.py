"""The `runs` toolset."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server.outputs import new_file
from findout.server.parameters import WAIT_SECONDS, Budget, WaitSeconds
from findout.server.replies import fitted, off_loop
from findout.server.tools import REACHES_OUT, WRITES, Reply, Server
from findout.store.workspace import Store


def register(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "survey start", id=str, status=str, pending=dict | None, next=str)
    async def survey_start(
        context: Context,
        question: Annotated[str, Field(description="What to find out.")],
        sources: Annotated[
            list[str] | str | None, Field(description="Paths to survey, offline.")
        ] = None,
        web: Annotated[bool, Field(description="With sources, search too.")] = False,
        backend: Annotated[str | None, Field(description="Default: configured, or you.")] = None,
        budget: Budget = None,
        providers: Annotated[
            list[str] | str | None, Field(description="Search only these, such as arxiv.")
        ] = None,
        effort: Annotated[str | None, Field(description="simple, comparison or complex.")] = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Survey what is known, into a report with checked citations. Follow each `next`."""
        from findout.server import survey_calls as calls
        from findout.survey.run.operations import Request

        request = Request(
            question, _several(sources), web, _several(providers), effort, backend, budget
        )
        return await calls.start(context, store, wait_seconds, request)

    @server.offer(WRITES, "report", path=str, audit_ok=bool)
    async def report(
        html: Annotated[str, Field(description="A new .html file.")],
        id: Annotated[str | None, Field(description='A run, or "decision". Default: all.')] = None,
    ) -> CallToolResult:
        """Write an audited page that leads a person from the answer to its quotes and trials."""
        from findout.report.operations import write_page, written_lines

        done = await off_loop(write_page, store, new_file(store, html), id or None)
        return fitted(done.to_json(), written_lines(done))


def _several(given: list[str] | str | None) -> list[str]:
    return [given] if isinstance(given, str) else given or []
