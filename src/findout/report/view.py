"""What every part of a page has: an anchor, a title and an answer."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from findout.store import digests
from findout.store.text import slug
from findout.store.workspace import Store

Kind = Literal["thread", "survey", "session", "decision", "workspace"]


@dataclass(frozen=True)
class Subject:
    store: Store
    kind: Kind
    id: str

    @property
    def anchor(self) -> str:
        return anchor(self.kind, self.id)


@dataclass(kw_only=True)
class View:
    """`gist` is the answer in one line, and `sure` says how far to trust it. `doubts` qualify
    its status wherever that is shown."""

    subject: Subject
    template: str
    title: str
    status: str
    gist: str
    sure: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return self.subject.anchor


def anchor(kind: str, name: str) -> str:
    """An id may hold anything, since people name files."""
    plain = slug(name)[:80]
    return f"{kind}-{plain}" if plain == name else f"{kind}-{plain}-{digests.of_value(name)[:6]}"


def place(origin: str) -> str:
    """A page gets sent around, so a file from outside the workspace is given by its name alone."""
    return f"\u2026/{PurePath(origin).name}" if origin.startswith("/") else origin


def unreadable(subject: Subject, *why: str) -> View:
    return View(
        subject=subject,
        template="unreadable",
        title=subject.id,
        status="unreadable",
        gist="This record cannot be read, so it gives no answer.",
        sure=list(why),
    )
