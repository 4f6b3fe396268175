"""Reading what a report cites into the library, or learning why it cannot be read."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from findout.library.batch import NotRead, not_read, remote
from findout.library.catalog import identity_of
from findout.library.operations import Library
from findout.library.snapshots import Snapshot, Source, is_id
from findout.store.errors import FindoutError
from findout.survey.check.passages import Passages
from findout.survey.check.results import State
from findout.web.guard import without_secrets
from findout.web.identifiers import arxiv_id_of, doi_of
from findout.web.publication import NOT_CHECKED
from findout.web.sites import site_of


@dataclass
class Cited:
    """With a `failure`, any `snapshot` is a copy that someone supplied."""

    origin: str
    snapshot: Snapshot | None = None
    failure: tuple[State, str] | None = None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def passages(self) -> Passages:
        assert self.snapshot
        return Passages(self.snapshot.text, is_wrapped=bool(self.snapshot.pages))


def name_of(target: str) -> str:
    """The same for two ways of writing one address."""
    if re.match(r"(?:dx\.)?doi\.org/|//", target):
        target = f"https://{target.lstrip('/')}"
    wanted = None if target.lower().startswith("file:") else remote(target)
    return wanted.origin if wanted else target


def read_all(library: Library, names: Iterable[str], folder: Path) -> dict[str, Cited]:
    """`folder` is the report's. Everything on the web is fetched afresh."""
    cited: dict[str, Cited] = {}
    origins: dict[str, str] = {}
    given: dict[str, str | Path] = {}
    for name in names:
        try:
            if is_id(name):
                snapshot = library.source(name)
                cited[name] = Cited(snapshot.origin, snapshot, notes=list(snapshot.notes))
            elif re.match("https?://", name, re.I):
                origins[name] = without_secrets(name_of(name))
                given.setdefault(origins[name], name)
            else:
                path = _local(name, folder, library.store.root)
                origins[name] = library.store.portable(path)
                given[origins[name]] = path
        except FindoutError as error:
            cited[name] = _failed(not_read(name, error))
    if given:
        result = library.ingest(list(given.values()))
        outcomes = {each.origin: _failed(each) for each in result.failed}
        # By order, since an unchanged source keeps the address that it was first read by.
        read = [origin for origin in given if origin not in outcomes]
        for origin, source in zip(read, result.sources, strict=True):
            outcomes[origin] = _read(library, origin, source)
        cited |= {name: outcomes[origin] for name, origin in origins.items()}
    _add_supplied_copies(library, [each for each in cited.values() if not each.snapshot])
    return cited


def _local(target: str, folder: Path, workspace: Path) -> Path:
    """A report is someone else's text, so it may not have just any file read."""
    written = unquote(re.sub(r"^file:(//)?|#.*", "", target))
    if re.match(r"[a-z][\w+.-]*:", written, re.I) or "\0" in written:
        raise FindoutError("url_refused", "It is not a web address or a path.", "Cite a URL.")
    try:
        places = [_as_on_disk(base, written).resolve() for base in (folder, workspace)]
        allowed = [
            path
            for path in places
            for base in (folder, workspace)
            if path.is_relative_to(base)
            and not any(
                part.startswith(".") and part not in (".research", ".planning")
                for part in path.relative_to(base).parts
            )
        ]
        if found := next((path for path in allowed if path.is_file()), None):
            return found
    except (OSError, RuntimeError):  # a name that is too long, or a loop of links
        allowed = [folder]
    if allowed:
        raise FindoutError(
            "not_found",
            "There is no such file.",
            "Check the path. Write one that has spaces as [title](<my notes/a.md>).",
        )
    raise FindoutError(
        "url_refused",
        "It is hidden, or outside the report's folder and the workspace, so it was not read.",
        "Ingest it, and cite its source id.",
    )


def _as_on_disk(base: Path, written: str) -> Path:
    """An accent may be one character or two, and a link and a file's name need not agree."""
    for part in Path(written).parts:
        place = base / part
        if not part.isascii() and not place.exists() and base.is_dir():
            wanted = unicodedata.normalize("NFC", part)
            alike = (p for p in base.iterdir() if unicodedata.normalize("NFC", p.name) == wanted)
            place = min(alike, default=place)
        base = place
    return base


def _failed(failure: NotRead) -> Cited:
    is_gone = failure.code in ("not_found", "no_such_source") or re.search(
        r"answered (404|410)\b|redirect page \('[^']*(404|not found)", failure.reason, re.I
    )
    cause = f"{failure.reason} {failure.next}"
    return Cited(failure.origin, failure=("missing" if is_gone else "unreachable", cause))


def _read(library: Library, origin: str, source: Source) -> Cited:
    if source.kind == "web" and not (doi_of(origin) or arxiv_id_of(origin)):
        asked, got = (urlsplit(url) for url in (origin, source.read_from or origin))
        is_deep = not re.fullmatch(r"(/[a-z]{2}|/index\.\w+|/home)?/?", asked.path)
        # A short link may well lead to another site's front page.
        sites = {site_of(url.hostname or "") for url in (asked, got)}
        if is_deep and not got.path.strip("/") and not got.query and len(sites) == 1:
            cause = "It redirects to the site's front page, as dead links do. Check the address."
            return Cited(origin, failure=("missing", cause))
    # What was learned just now, of a snapshot that may be older.
    snapshot = library.source(source.id).model_copy(update={"retracted": source.retracted})
    notes = list(source.notes)
    if source.doi and source.retracted is None and NOT_CHECKED not in "".join(notes):
        notes.append(f"{NOT_CHECKED}.")
    return Cited(origin, snapshot, notes=notes)


def _add_supplied_copies(library: Library, unread: list[Cited]) -> None:
    copies = {
        identity_of(source.origin, source.kind): source.id
        for source in (library.sources().sources if unread else ())
    }
    for each in unread:
        if copy := copies.get(identity_of(each.origin, "supplied")):
            each.snapshot = library.source(copy)
            each.notes.append("Its quotes and numbers were sought in the copy that was supplied.")
