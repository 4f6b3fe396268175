"""Finding syntheses that wait for an answer, without loading the library."""

import re
from contextlib import suppress
from pathlib import Path

from findout.agents.pending import Ask
from findout.research.view import PausedSynthesis
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.workspace import Store

_ID = re.compile(r"synthesis-[0-9a-f]{12}")


def is_synthesis(run_id: str) -> bool:
    return bool(_ID.fullmatch(run_id))


def journal_path(store: Store, run_id: str) -> Path:
    return store.planning / "research" / "synthesis" / "runs" / run_id / "journal.jsonl"


def paused_synthesis(store: Store, run_id: str) -> PausedSynthesis:
    if not (path := journal_path(store, run_id)).exists():
        raise FindoutError(
            "no_such_thread", f"There is no {run_id} in {store.root}.", "Check the id."
        )
    entries = Journal(path).entries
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
    for folder in sorted(journal_path(store, "*").parents[1].glob("synthesis-*")):
        with suppress(FindoutError, OSError):  # asking for one by its id names any damage
            found.append(paused_synthesis(store, folder.name))
    return found
