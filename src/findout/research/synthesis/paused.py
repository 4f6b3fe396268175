"""Finding syntheses, and those that wait for an answer, without loading the library."""

import re
from contextlib import suppress
from pathlib import Path

from findout.agents.pending import Ask
from findout.research.view import PausedSynthesis
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.text import slug
from findout.store.workspace import Store

_ID = re.compile(r"synthesis-[0-9a-f]{12}")


def is_synthesis(run_id: str) -> bool:
    return bool(_ID.fullmatch(run_id))


def folder_of(store: Store) -> Path:
    return store.planning / "research" / "synthesis"


def document_name(topic: str) -> str:
    name = slug(topic)[:40]
    return name if name and topic.isascii() else f"{name or 'topic'}-{digests.of_value(topic)[:6]}"


def journal_path(store: Store, run_id: str) -> Path:
    return folder_of(store) / "runs" / run_id / "journal.jsonl"


def existing_journal(store: Store, run_id: str) -> Path:
    if not (path := journal_path(store, run_id)).exists():
        raise FindoutError(
            "no_such_thread", f"There is no {run_id} in {store.root}.", "Check the id."
        )
    return path


def paused_synthesis(store: Store, run_id: str) -> PausedSynthesis:
    entries = Journal(existing_journal(store, run_id)).entries
    topic = entries[0].data["topic"]
    if entries[-1].kind != "pause":
        again = store.command("synthesize", topic)
        raise FindoutError(
            "nothing_asked",
            f"{run_id} is not waiting for an answer.",
            f"To see it, run `{again}` with the same --backend.",
        )
    ask = Ask(**entries[-1].data)
    answer = store.command("answer", run_id, "--file", "answer.json", "--ask", ask.id)
    return PausedSynthesis(id=run_id, topic=topic, pending=ask, next=answer)


def paused_syntheses(store: Store) -> list[PausedSynthesis]:
    found = []
    for folder in sorted(folder_of(store).glob("runs/synthesis-*")):
        with suppress(FindoutError, OSError):  # asking for one by its id names any damage
            found.append(paused_synthesis(store, folder.name))
    return found
