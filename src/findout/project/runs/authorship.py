"""Telling a person's uncommitted changes to the planning files from those that a run left.

What runs left is noted in the cache. Without it, every change counts as the person's.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from findout.store import digests, git
from findout.store.files import write_atomic
from findout.store.repository import Repository
from findout.store.workspace import Store


@contextmanager
def persons_changes(store: Store, run_id: str) -> Iterator[frozenset[Path]]:
    """Round one sitting of a run. Gives the tracked planning files that a person has changed."""
    note, known = store.cache / "left-by-runs.json", dict[str, Any]()
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(note.read_bytes()))
    left = known.get("left", {})
    theirs = [name for name, digest in _changed(store).items() if left.get(name) != digest]
    if known.get("sitting") == run_id:  # it was killed, and could not note what it had written
        theirs = known["theirs"]
    write_atomic(note, json.dumps({"sitting": run_id, "theirs": theirs, "left": left}))
    try:
        yield frozenset((store.root / name).resolve() for name in theirs)
    finally:
        left = {name: digest for name, digest in _changed(store).items() if name not in theirs}
        write_atomic(note, json.dumps({"left": left}))


def _changed(store: Store) -> dict[str, str]:
    top = git.top_level(store.root)
    every = [top / name for name in Repository(top).uncommitted()] if top else []
    mine = (path for path in every if path.is_relative_to(store.planning) and path.suffix == ".md")
    paths = {store.portable(path): path for path in mine}
    return {name: digests.of_file(path) if path.is_file() else "" for name, path in paths.items()}
