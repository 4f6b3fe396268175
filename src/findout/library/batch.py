"""What a user's list of paths, folders, URLs and ids asks for."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from findout.library.readers.formats import ENDINGS, ending_of
from findout.library.snapshots import Kind
from findout.store.errors import FindoutError
from findout.store.folders import files_below
from findout.store.records import Record
from findout.store.workspace import Store
from findout.web.guard import without_secrets
from findout.web.identifiers import arxiv_id_of, doi_of


@dataclass(frozen=True)
class Wanted:
    """One thing to ingest. It has a `path` unless it is on the web."""

    origin: str
    kind: Kind
    path: Path | None = None


def remote(given: str) -> Wanted | None:
    if arxiv_id := arxiv_id_of(given):
        return Wanted(f"https://arxiv.org/abs/{arxiv_id}", "web")
    if doi := doi_of(given.rstrip(".,;")):
        return Wanted(f"https://doi.org/{doi}", "web")
    if given.startswith("www."):
        given = f"https://{given}"
    return Wanted(given.partition("#")[0], "web") if "://" in given else None


class NotRead(Record):
    origin: str
    code: str
    reason: str
    next: str


def not_read(origin: str, error: FindoutError) -> NotRead:
    return NotRead(
        origin=without_secrets(origin),
        code=error.code,
        reason=error.message,
        next=error.next,
    )


@dataclass
class Batch:
    wanted: list[Wanted] = field(default_factory=list)
    failed: list[NotRead] = field(default_factory=list)
    skipped: list[NotRead] = field(default_factory=list)


def batch_of(store: Store, given: Sequence[str | os.PathLike[str]], origin: str | None) -> Batch:
    batch = Batch()
    batch.wanted = list(
        dict.fromkeys(each for name in given for each in _expand(store, os.fspath(name), batch))
    )
    if origin is not None and (batch.wanted or not batch.failed):
        batch.wanted = [_supplied(batch.wanted, origin, len(given))]
    return batch


def _expand(store: Store, given: str, batch: Batch) -> Iterator[Wanted]:
    """A path that exists wins over an id that is spelled the same."""
    try:
        path = store.locate(given) if given.strip() else None
    except (FindoutError, OSError) as error:
        if isinstance(error, FindoutError) and error.code != "not_found":
            batch.failed.append(not_read(given, error))
            return
        path = None
    if path is None and (on_the_web := remote(given.strip())):
        yield on_the_web
    elif path is None:
        missing = FindoutError(
            "not_found",
            "There is no such file or folder, and it is not a URL, an arXiv id or a DOI.",
            "Check the name.",
        )
        batch.failed.append(not_read(given, missing))
    elif path.is_dir():
        yield from _documents_in(store, path, batch)
    elif path.is_file():
        yield local(store, path)
    else:  # a pipe or a device would never end
        endless = FindoutError(
            "unsupported", "It is not a regular file.", "Name a file or a folder."
        )
        batch.failed.append(not_read(given, endless))


def local(store: Store, path: Path) -> Wanted:
    return Wanted(
        os.fsencode(store.portable(path)).decode("utf-8", "backslashreplace"), "local", path
    )


def _documents_in(store: Store, folder: Path, batch: Batch) -> Iterator[Wanted]:
    found = False
    for path in files_below(folder, skip_installed=True):
        if any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts):
            continue
        cause = None
        if ending_of(path.name) not in ENDINGS:
            cause = "It is binary, or not a kind of document that findout looks for."
        elif path.is_symlink() and not path.resolve().is_relative_to(folder):
            cause = "It is a link that leads out of the folder."
        if cause:
            unsupported = FindoutError(
                "unsupported", cause, "To read it all the same, name it by itself."
            )
            batch.skipped.append(not_read(local(store, path).origin, unsupported))
        else:
            found = True
            yield local(store, path)
    if not found:
        empty = FindoutError(
            "empty",
            "The folder holds no documents.",
            f"findout looks for {', '.join(sorted(ENDINGS))}.",
        )
        batch.failed.append(not_read(store.portable(folder), empty))


def _supplied(wanted: list[Wanted], origin: str, names: int) -> Wanted:
    if names != 1 or len(wanted) != 1 or wanted[0].path is None:
        raise FindoutError(
            "usage",
            "An origin goes with exactly one local file.",
            "Ingest the saved copy by itself.",
        )
    named = remote(origin.strip())
    if named is None or not named.origin.lower().startswith(("http://", "https://")):
        raise FindoutError(
            "usage",
            "The origin is not a web URL, an arXiv id or a DOI.",
            "Give the page's address.",
        )
    return Wanted(without_secrets(named.origin), "supplied", wanted[0].path)
