"""What is already known that bears on a question."""

import re
from collections.abc import Callable
from typing import TypeVar

from findout.library.sentences import excerpt
from findout.library.snapshots import standing
from findout.memory.dead_ends import DeadEnd, read_dead_ends
from findout.memory.knowhow import Lesson, read_lessons
from findout.store.records import Record
from findout.store.workspace import Store

Item = TypeVar("Item")

_MOST_OF_EACH = 12
_PASSAGES = 8
_EXCERPT = 900


class ShownPassage(Record):
    id: str
    source: str
    title: str
    origin: str
    standing: str
    page: int | None
    text: str
    flags: list[str]


class Grounding(Record):
    lessons: list[Lesson]
    dead_ends: list[DeadEnd]
    passages: list[ShownPassage] = []


def ground(store: Store, question: str, passages: int = _PASSAGES) -> Grounding:
    from findout.library.operations import Library  # every view of a thread imports this module

    about = {"source", "title", "origin", "page", "flags"}
    return Grounding(
        passages=[
            ShownPassage(
                id=hit.passage,
                standing=standing(hit.kind, hit.extent, hit.retracted),
                text=excerpt(hit.text, question, _EXCERPT),
                **hit.model_dump(include=about),
            )
            for hit in Library(store).retrieve(question, passages).hits
        ],
        lessons=_nearest(read_lessons(store), question, lambda lesson: lesson.name),
        dead_ends=_nearest(read_dead_ends(store), question, lambda dead_end: dead_end.approach),
    )


def _nearest(items: list[Item], question: str, text_of: Callable[[Item], str]) -> list[Item]:
    """Those that share the most with the question; among equals, the newest."""
    wanted = _fragments(question)
    ranked = sorted(items, key=lambda item: len(wanted & _fragments(text_of(item))))
    return ranked[::-1][:_MOST_OF_EACH]


def _fragments(text: str) -> set[str]:
    """Word stems, roughly; and pairs of characters, for scripts that use no spaces."""
    text = text.casefold()
    stems = {word[:5] for word in re.findall(r"\w{4,}", text)}
    return stems | set(re.findall(r"(?=([^\x00-\u2e7f]{2}))", text))
