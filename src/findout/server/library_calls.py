"""A library tool's call, with its reply cut to a page."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.library import text
from findout.library.ingest import IngestResult
from findout.library.operations import Library, SourceList
from findout.library.snapshots import warning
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


@dataclass
class _Job:
    result: Future[IngestResult] = field(default_factory=Future)
    progress: tuple[str, int, int] = ("Reading", 0, 0)


class LibraryCalls:
    def __init__(self, store: Store) -> None:
        self._library = Library(store)
        self._jobs: dict[object, _Job] = {}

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
        job = self._jobs[key] = self._jobs.get(key) or self._start(sources, origin)
        deadline, reported = time.monotonic() + wait, job.progress
        while not job.result.done() and time.monotonic() < deadline:
            await anyio.sleep(0.05)
            if job.progress != reported:
                doing, done, total = reported = job.progress
                await context.report_progress(
                    time.monotonic() - deadline + wait, None, f"{doing}: {done} of {total}"
                )
        if not job.result.done():
            doing, done, total = job.progress
            said = f"{doing}: {done} of {total}. Call ingest again with the same sources."
            return reply(said, {"status": "running", "done": done, "total": total})
        try:
            page = await off_loop(lambda: _ingest_page(job.result.result(), offset))
        except FindoutError as error:
            page = error_reply(error)
        if not (page.structured_content or {}).get("next_offset"):
            self._jobs.pop(key, None)
        return page

    def _start(self, sources: Sequence[str], origin: str | None) -> _Job:
        job = _Job()

        def note(doing: str, done: int, total: int) -> None:
            job.progress = doing, done, total

        def work() -> None:
            try:
                job.result.set_result(self._library.ingest(sources, origin, note))
            except Exception as error:  # for whoever asks for the result
                job.result.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return job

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
