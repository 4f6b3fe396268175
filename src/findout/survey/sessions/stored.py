"""A session as it is stored: one JSON file, which points to sources and findings."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from findout.store import formats
from findout.store.errors import FindoutError
from findout.store.files import all_or_none, json_text, write_atomic
from findout.store.records import describe, did_you_mean
from findout.store.text import parse_json, read_text
from findout.store.workspace import Store
from findout.survey.scaling import Effort

FORMAT = 1

_ID = re.compile(r"(?:session|survey)-[a-z0-9-]{1,60}")
_MOST_BYTES = 50_000_000


class _Stored(BaseModel):
    """Keys that someone added by hand survive a rewrite."""

    model_config = ConfigDict(extra="allow", defer_build=True)


class Query(_Stored):
    """`answered` is false if the search failed."""

    query: str
    results: int
    answered: bool = True


class Tracked(_Stored):
    """With no `source`, it is asserted and `problem` says why. The details are the caller's."""

    number: int
    url: str
    source: str | None = None
    problem: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    site_name: str | None = None


class Session(_Stored):
    format: int = FORMAT
    id: str
    query: str
    effort: Effort
    aspects: int = 1
    status: Literal["active", "complete"] = "active"
    created: str
    searches: list[Query] = []
    sources: list[Tracked] = []
    last_number: int = 0
    findings: list[str] = []
    gaps: list[str] = []


def new_id() -> str:
    return f"session-{secrets.token_hex(4)}"


def path_of(store: Store, session_id: str) -> Path:
    return store.root / ".research" / "sessions" / f"{session_id}.json"


def session_ids(store: Store) -> list[str]:
    names = (path.stem for path in path_of(store, "any").parent.glob("*.json"))
    return sorted(filter(_ID.fullmatch, names))


def read_session(store: Store, session_id: str) -> Session:
    path = path_of(store, session_id := session_id.strip())
    if not _ID.fullmatch(session_id) or not path.is_file():
        hint = did_you_mean(session_id[:80], session_ids(store))
        raise FindoutError(
            "no_such_session",
            f"There is no session {session_id[:80]!r} in {store.root}{hint}.",
            "The status action, with no id, lists them. The create action starts one.",
        )
    fields = parse_json(read_text(path, _MOST_BYTES), str(path))
    formats.require_readable(
        fields.get("format") if isinstance(fields, dict) else None, FORMAT, path
    )
    try:
        session = Session.model_validate(fields | {"id": session_id})
        numbers = [each.number for each in session.sources]
        if len(set(numbers)) == len(numbers):
            return session
        cause = "two of its sources have the same number"
    except ValidationError as error:
        cause = describe(error, Session)
    raise FindoutError(
        "damaged_file", f"{path}: {cause}.", "Mend it by hand, or restore it from version control."
    )


def write_session(store: Store, session: Session) -> None:
    with store.lock("sessions"):
        _write(store, session)


@contextmanager
def editing(store: Store, session_id: str) -> Iterator[Session]:
    """It is written only if the block ends without an error."""
    read_session(store, session_id)  # before the lock, which would create the workspace
    with store.lock("sessions"), all_or_none():
        session = read_session(store, session_id)
        yield session
        _write(store, session)


def _write(store: Store, session: Session) -> None:
    write_atomic(path_of(store, session.id), json_text(session.model_dump(exclude_none=True)))
