"""Findings in words. research.md's clients read the labels, so new text goes after them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from findout.evidence.finding import Finding
from findout.evidence.findings import Recorded
from findout.evidence.selection import Selection
from findout.library.snapshots import warning
from findout.store.text import one_line

if TYPE_CHECKING:
    from findout.evidence.disconfirm import Disconfirmation


def advisories(lines: Sequence[str]) -> list[str]:
    return ["", *(f"Advisory: {each}" for each in lines)] if lines else []


def recorded_lines(found: Recorded, *, is_new: bool) -> Iterator[str]:
    yield f"Finding created: {found.path}" if is_new else f"Finding {found.id} updated."
    yield f"ID: {found.id} | Evidence: {found.label} | Status: {found.status}"
    for each in found.sources:
        yield f"  {one_line(each.source or each.thread or each.text)}: {each.standing}"
    yield from advisories(found.advisories)


def finding_lines(found: Finding) -> Iterator[str]:
    yield f"{found.id} | {found.status} | {found.label} | {found.title}"
    yield from (f"File: {found.path}", "", f"Claim: {found.claim}", "")
    yield f"Sources ({len(found.sources)}):"
    for number, each in enumerate(found.sources, 1):
        where = (each.standing, each.source, f"page {each.page}" if each.page else None)
        yield f"{number}. [{each.tier}] {each.text} \u2014 {', '.join(filter(None, where))}"
        if each.quote:
            yield f'   {warning(each.flags)}"{each.quote}"'
        yield from (f"   {line}" for line in (each.result, *each.caveats) if line)
    yield from ("", f"Disconfirmation: {found.disconfirmation or 'none recorded'}")
    if found.has_caveats:
        yield f"Caveats: {found.caveats}"
    if found.problem:
        yield f"Flagged: it counts as {found.grade}, by {found.problem}."


def list_lines(chosen: Selection) -> list[str]:
    lines = [row.line for row in chosen.rows]
    if lines:
        lines[:0] = ["ID | Status | Evidence | Title", "---- | ------ | -------- | -----"]
    else:
        lines = [f"None here, of {chosen.total:,}." if chosen.total else "No findings."]
    if chosen.next_offset is not None:
        lines += ["", f"There are {chosen.total:,}. The next offset is {chosen.next_offset}."]
    return [*lines, "", *chosen.problems] if chosen.problems else lines


def disconfirmation_lines(done: "Disconfirmation") -> Iterator[str]:
    yield f"Searched {' and '.join(done.searched)}, and recorded that in {done.finding.path}."
    yield from (f"Query: {each}" for each in done.queries)
    yield from (f"Not searched: {each}" for each in done.not_searched)
    for number, each in enumerate(done.turned_up, 1):
        where = ", ".join(filter(None, (each.origin, each.standing, each.source)))
        yield from ("", f"{number}. {one_line(each.title)} ({where})", f"   {each.text}")
    yield ""
    yield (
        "findout does not judge these. Read them, and if one contradicts the claim, narrow the "
        "claim or mark the finding refuted."
        if done.turned_up
        else "Nothing turned up."
    )
