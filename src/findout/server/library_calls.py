"""A library tool's call, with its reply cut to a page."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.library import text
from findout.library.ingest import IngestResult
from findout.library.operations import Library, SourceList
from findout.library.snapshots import warning
from findout.server.jobs import Job
from findout.server.pages import PAGE_BYTES, size_of
from findout.server.replies import error_reply, off_loop, paged, reply
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store

_SOURCE_FIELDS = {
    "id",
    "origin",
    "title",
    "kind",
    "state",
    "extent",
    "retracted",
    "version",
    "status",
    "notes",
    "characters",
}
_MOST_FAILURES = 15
_EXCERPT = 500


class LibraryCalls:
    def __init__(self, store: Store) -> None:
        self._library = Library(store)
        self._jobs: dict[object, Job[IngestResult]] = {}

    async def ingest(
        self,
        context: Context,
        sources: tuple[str, ...],
        origin: str | None,
        wait: float,
        offset: int,
    ) -> CallToolResult:
        """If the server is stopped midway, what was stored is kept, and the same call goes on."""
        key = sources, origin
        if key not in self._jobs:
            self._jobs[key] = Job(partial(self._library.ingest, sources, origin), "Reading")
        job = self._jobs[key]
        if not await job.ends_within(wait, context):
            _, done, total = job.progress
            said = f"{job.in_words}. Call ingest again with the same sources."
            return reply(said, {"status": "running", "done": done, "total": total})
        try:
            page = await off_loop(lambda: _ingest_page(job.future.result(), offset))
        except FindoutError as error:
            page = error_reply(error)
        if not (page.structured_content or {}).get("next_offset"):
            self._jobs.pop(key, None)
        return page

    def retrieve(self, query: str, k: int, offset: int) -> CallToolResult:
        found = self._library.retrieve(query, k)
        hits, more = _page(found.hits, offset)
        shown = [hit.to_json() | {"text": warning(hit.flags) + hit.text} for hit in hits]
        page = found.model_copy(update={"hits": hits, "damaged": found.damaged[:_MOST_FAILURES]})
        return paged(
            "\n".join(text.hit_lines(page, query, _EXCERPT)), page.to_json() | {"hits": shown}, more
        )

    def source_read(self, source_id: str | None, offset: int) -> CallToolResult:
        if source_id is None:
            listed = self._library.sources()
            sources, more = _page(listed.sources, offset, _SOURCE_FIELDS)
            page = SourceList(sources=sources, damaged=listed.damaged[:_MOST_FAILURES])
            content = page.to_json() | {"sources": _briefly(sources), "total": len(listed.sources)}
            lines = text.list_lines(page) if sources or not offset else ["There are no more."]
            return paged("\n".join(lines), content, more)
        snapshot = self._library.source(source_id)
        fitting = snapshot.text[offset : offset + PAGE_BYTES].encode()[: PAGE_BYTES * 3 // 4]
        end = offset + len(fitting.decode(errors="ignore"))
        while (
            len((marked := text.marked(snapshot, offset, end)).encode()) > PAGE_BYTES
            and end > offset + 1
        ):
            end = (offset + end) // 2
        content = {**_briefly([snapshot])[0], "text": marked, "page": snapshot.page_at(offset)}
        return paged(
            "\n".join((*text.source_lines(snapshot), "", marked)),
            content,
            end if end < snapshot.characters else None,
        )

    def quote_check(self, source_id: str, quote: str) -> CallToolResult:
        check = self._library.check_quote(source_id, quote)
        return reply(
            "\n".join(text.quote_lines(check)),
            check.to_json() | {"passage": warning(check.flags) + check.passage},
        )


def _briefly(sources: Sequence[Record]) -> list[dict[str, Any]]:
    return [source.model_dump(mode="json", include=_SOURCE_FIELDS) for source in sources]


def _page(
    items: Sequence[Any], offset: int, fields: set[str] | None = None
) -> tuple[list[Any], int | None]:
    """As many as fit, and at least one."""
    size, end = 0, offset
    for item in items[offset:]:
        size += size_of(item.model_dump(mode="json", include=fields))
        if size > PAGE_BYTES * 3 // 2 and end > offset:
            return list(items[offset:end]), end
        end += 1
    return list(items[offset:end]), None


def _ingest_page(result: IngestResult, offset: int) -> CallToolResult:
    """Failures come first, since they are what needs acting on."""
    items, more = _page(
        [*result.failed, *result.sources], offset, _SOURCE_FIELDS | {"code", "reason", "next"}
    )
    failed = max(0, len(result.failed) - offset)
    page = IngestResult(failed=items[:failed], sources=items[failed:], skipped=result.skipped[:5])
    totals = {name: len(getattr(result, name)) for name in ("sources", "failed", "skipped")}
    content = page.to_json() | {
        "status": "done",
        "sources": _briefly(page.sources),
        "totals": totals,
    }
    return paged("\n".join(text.ingest_lines(page)), content, more)
