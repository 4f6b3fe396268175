"""The `web` toolset. Its names and parameters are Kiro Research's."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import Offset
from findout.server.replies import off_loop
from findout.server.tools import REACHES_OUT, READS, WRITES, Server
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.server.web_calls import WebCalls

SessionId = Annotated[str, Field(description="The session's id.")]
Action = Literal["create", "update", "status", "complete"]
Detail = Annotated[str | None, Field(description="If the page gives none.")]


def register(server: Server, store: Store) -> None:
    @cache
    def calls() -> "WebCalls":
        from findout.server.web_calls import WebCalls

        return WebCalls(store)

    @server.offer(REACHES_OUT, "search", results=list, failed=list)
    async def web_search(
        query: Annotated[str, Field(description="Start broad (2-4 words), then narrow.")],
        maxResults: Annotated[int, Field(description="1 to 50.")] = 10,
        sessionId: Annotated[str | None, Field(description="To track progress.")] = None,
    ) -> CallToolResult:
        """Search the web, papers and the library. Each result has a quality score."""
        return await off_loop(calls().search, query, maxResults, sessionId)

    @server.offer(REACHES_OUT, "session add-source", number=int, source=str | None)
    async def add_source(
        sessionId: SessionId,
        url: Annotated[str, Field(description="Or a DOI or source id.")],
        title: Detail = None,
        author: Detail = None,
        publishedDate: Detail = None,
        siteName: Detail = None,
        offset: Offset = 0,
    ) -> CallToolResult:
        """Snapshot a page. Gives its citation number, and its text to quote."""
        details = title, author, publishedDate, siteName
        return await off_loop(calls().add_source, sessionId, url, offset, *details)

    @server.offer(REACHES_OUT, *(f"session {each}" for each in get_args(Action)), sessionId=str)
    async def research_session(
        action: Action,
        query: Annotated[str | None, Field(description="create: the question.")] = None,
        effort: Annotated[
            str | None, Field(description="create: simple, comparison or complex.")
        ] = None,
        sessionId: Annotated[str | None, Field(description="The session's id.")] = None,
        findings: Annotated[
            list[str | dict[str, Any]] | None,
            Field(
                description="{claim, sources: [{source: number, quote}], disconfirmation?}. "
                "A string stays UNVERIFIED."
            ),
        ] = None,
        gaps: Annotated[list[str] | None, Field(description="Open questions.")] = None,
        resolvedGaps: Annotated[list[str] | None, Field(description="Gaps to close.")] = None,
    ) -> CallToolResult:
        """Research step by step: create gives targets, update adds findings and gaps."""
        changes = findings or [], gaps or [], resolvedGaps or []
        return await off_loop(calls().session, action, query, effort, sessionId, *changes)

    @server.offer(READS, "session citations", text=str)
    async def get_citations(
        sessionId: SessionId,
        format: Annotated[
            str, Field(description="markdown, inline, apa, mla, chicago, bibtex or csl-json.")
        ] = "markdown",
        offset: Offset = 0,
    ) -> CallToolResult:
        """The numbered references of a session or survey."""
        return await off_loop(calls().citations, sessionId, format, offset)

    @server.offer(WRITES, "session report", text=str)
    async def generate_report(
        sessionId: SessionId,
        title: Annotated[str | None, Field(description="Default: the question.")] = None,
        includeSources: Annotated[bool, Field(description="List sources.")] = True,
        includeGaps: Annotated[bool, Field(description="List gaps.")] = True,
        offset: Offset = 0,
    ) -> CallToolResult:
        """Write a session's report: graded findings, and sources by tier."""
        return await off_loop(calls().report, sessionId, title, includeSources, includeGaps, offset)
