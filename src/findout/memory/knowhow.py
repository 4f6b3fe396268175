"""KNOWHOW.md, at the workspace's root: what has been seen to hold."""

from collections.abc import Sequence
from pathlib import Path

from findout.memory import document
from findout.store import markdown
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

_LONGEST_NAME = 200


class Lesson(Record):
    name: str
    source: str
    applicability: str


def path_in(store: Store) -> Path:
    return store.root / "KNOWHOW.md"


def read_lessons(store: Store) -> list[Lesson]:
    """Without those that have been superseded."""
    return [lesson for lesson, superseded in _entries(store) if not superseded]


def add_lessons(store: Store, lessons: Sequence[Lesson], at: str) -> None:
    """A source gives one lesson, so adding it again changes nothing."""
    with store.lock("memory"):
        known = {lesson.source for lesson, _ in _entries(store)}
        new = [_entry(lesson, at) for lesson in lessons if lesson.source not in known]
        # The file is sorted by phase, descending, and a thread's phase is 0: the end is its place.
        document.append(path_in(store), "KNOWHOW", new)


def _entries(store: Store) -> list[tuple[Lesson, bool]]:
    found = []
    for name, body in document.sections(path_in(store), 3):
        bullets = document.bullets(body)
        lesson = Lesson(
            name=markdown.unescape(name),
            source=bullets.get("source", ""),
            applicability=markdown.unescape(
                bullets.get("applicability", "" if bullets else one_line(body))
            ),
        )
        found.append((lesson, bullets.get("superseded_by", "") not in ("", "none")))
    return found


def _entry(lesson: Lesson, at: str) -> str:
    return (
        f"### {shorten(markdown.inline(lesson.name), _LONGEST_NAME)}\n\n"
        f"- **source:** {lesson.source}\n"
        f"- **applicability:** {markdown.inline(lesson.applicability)}\n"
        "- **code_snippet:** \n"  # GRD's parser needs the trailing space
        "- **phase_number:** 0\n"
        f"- **created_at:** {at}"
    )
