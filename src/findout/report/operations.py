"""Writing a page. The CLI and the server both come through here."""

from collections.abc import Iterator
from pathlib import Path

from findout.report.page import gather
from findout.report.rendering import render
from findout.report.subjects import subject_named
from findout.report.view import Kind
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.records import Record
from findout.store.text import count, one_line, shorten
from findout.store.workspace import Store


class Written(Record):
    """The last three are about what the page's subject rests on."""

    path: str
    kind: Kind
    id: str | None
    title: str
    audit_ok: bool
    problems: int
    unchecked: int


def write_page(store: Store, path: Path, given: str | None = None) -> Written:
    """A page is written for a damaged record too, and says so."""
    path = path.expanduser().resolve()
    store.require_outside_the_record(path)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise FindoutError(
            "usage", f"{path} is not the name of an HTML file.", "Name one such as report.html."
        )
    subject = subject_named(store, given)
    page = gather(subject)
    write_atomic(path, render(page))
    standing = page.standing(page.views[0])
    return Written(
        path=str(path),
        kind=subject.kind,
        id=None if subject.kind == "workspace" else subject.id,
        title=page.views[0].title,
        audit_ok=standing.ok,
        problems=len(standing.problems),
        unchecked=len(standing.unchecked),
    )


def written_lines(done: Written) -> Iterator[str]:
    yield f"Wrote {done.path}"
    yield f"{done.kind.capitalize()}: {shorten(one_line(done.title), 200)}"
    if done.audit_ok:
        yield "The audit of what it rests on passed" + (
            f", but {count(done.unchecked, 'item')} cannot be checked." if done.unchecked else "."
        )
    else:
        found = count(done.problems, "problem")
        yield f"The audit of what it rests on found {found}, and the page says so."
