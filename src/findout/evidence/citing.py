"""From the sources that a caller gives to entries for a finding's file.

Pages are fetched and quotes located first. Nothing is stored until the gates have passed.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from findout.evidence.independence import HASH
from findout.evidence.sources import (
    TIERS,
    Entry,
    Proof,
    Scales,
    Weighed,
    names_a_snapshot,
    names_a_thread,
    weigh_snapshot,
    weigh_thread,
)
from findout.library import attestations, snapshots
from findout.library.quotes.check import LONGEST_QUOTE, check_quote
from findout.library.snapshots import Snapshot
from findout.store.authored import given_text, one_of
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.front_matter import as_text
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.library.drafts import Draft

Given = Mapping[str, Any] | str

MOST_SOURCES = 100

_LONGEST_ENTRY = 20_000
# A caller cannot label a source: the file would then seem to say that findout had checked it.
_OURS = ("state", "standing", "verified", "workspace")


@dataclass
class Citation:
    """`keep` stores what the entry points to, and returns the entry to write."""

    weighed: Weighed
    keep: Callable[[], Entry]


@dataclass(frozen=True)
class Citing:
    """A source or a thread that `store` lacks is looked for in `nearby` workspaces."""

    store: Store
    nearby: Sequence[Store] = ()

    def cite(self, given: Sequence[Given], status: str, earlier: Sequence[Entry]) -> list[Citation]:
        if len(given) > MOST_SOURCES:
            raise FindoutError(
                "too_large", f"A finding takes at most {MOST_SOURCES} sources.", "Split it."
            )
        entries = [self._as_before(_entry(each), earlier) for each in given]
        urls = [entry["url"] for entry in entries if _is_to_read(entry, "url")]
        if urls or any(_is_to_read(entry, "file") for entry in entries):
            from findout.library.preview import preview, preview_file  # slow to import

            fetched = preview(urls)

        def citation(entry: Entry) -> Citation:
            if _is_to_read(entry, "url"):
                return self._page(entry, fetched[entry["url"]])
            if _is_to_read(entry, "file"):
                return self._page(entry, preview_file(self.store, entry["file"]))
            if names_a_thread(entry):
                return self._thread(entry, status)
            if names_a_snapshot(entry):
                return self._stored(entry)
            return Citation(Scales(self.store).weigh(entry, status), entry.copy)

        return list(map(citation, entries))

    def home_of_thread(self, reference: str) -> str | None:
        """The workspace that holds it, relative to ours, if that is another."""
        from findout.evidence.verdicts import has_thread, split_reference

        name = split_reference(reference)[0]
        home = next((s for s in (self.store, *self.nearby) if has_thread(s, name)), self.store)
        return None if home.root == self.store.root else os.path.relpath(home.root, self.store.root)

    def _as_before(self, entry: Entry, earlier: Sequence[Entry]) -> Entry:
        """An update repeats the sources that it keeps, and their pages may be gone by then."""
        for old in earlier if _is_to_read(entry, "url") else ():
            is_same = all(old.get(key) == entry[key] for key in ("url", "quote"))
            if is_same and Scales(self.store).weigh(old, "open").proof == Proof.CHECKED:
                return entry | {"source": old["source"]}
        return entry

    def _page(self, entry: Entry, draft: "Draft | FindoutError") -> Citation:
        if isinstance(draft, FindoutError):
            from findout.library.batch import not_read

            raise FindoutError(
                draft.code,
                f"Gate source_read: {not_read(entry['url'], draft).origin} was not read. "
                f"{draft.message}",
                f"{draft.next} Or give it with no quote, to record it as asserted.",
            )
        snapshot = draft.snapshot(1, None)

        def keep() -> Entry:
            from findout.library.operations import Library

            with closing(Library(self.store)) as library:
                stored = library.keep(draft)
            return pointing(entry, snapshots.read_snapshot(self.store, stored.id))

        return Citation(self._located(self.store, entry, snapshot), keep)

    def _stored(self, entry: Entry) -> Citation:
        name = entry["source"]
        homes = (s for s in (self.store, *self.nearby) if snapshots.path_of(s, name).is_file())
        home = next(homes, self.store) if snapshots.is_id(name) else self.store
        snapshot = snapshots.read_snapshot(home, name)

        def keep() -> Entry:
            # A copy, so that the project can be checked by itself.
            for path_of in (snapshots.path_of, attestations.path_of) if home != self.store else ():
                if path_of(home, name).exists():
                    write_atomic(path_of(self.store, name), path_of(home, name).read_bytes())
            return pointing(entry, snapshot)

        return Citation(self._located(home, entry, snapshot), keep)

    def _located(self, home: Store, entry: Entry, snapshot: Snapshot) -> Weighed:
        if entry.get("quote") and not (check := check_quote(snapshot, entry["quote"])).found:
            nearest = snapshots.warning(check.flags) + shorten(one_line(check.passage), 600)
            raise FindoutError(
                "quote_not_found",
                f"Gate quote: {snapshot.origin} does not say "
                f'"{shorten(one_line(entry["quote"]), 200)}". '
                + (f'The nearest passage is: "{nearest}"' if nearest else "Nothing in it is near."),
                "Make the same call with the source's exact words, leaving nothing out.",
            )
        return weigh_snapshot(home, pointing(entry, snapshot), snapshot)

    def _thread(self, entry: Entry, status: str) -> Citation:
        if home := self.home_of_thread(entry["thread"]):
            entry = entry | {"workspace": home}
        weighed = weigh_thread(self.store, entry, status, [])
        return Citation(weighed, (entry | {"thread": weighed.cited.thread}).copy)


def _is_to_read(entry: Entry, key: str) -> bool:
    return bool(entry.get(key) and entry.get("quote")) and not (
        names_a_snapshot(entry) or names_a_thread(entry)
    )


def pointing(entry: Entry, snapshot: Snapshot) -> Entry:
    """The hash in `text` is findout's own, and is what research.md's gates look for."""
    text = HASH.sub("", entry["text"]).strip()
    if text in ("", *map(entry.get, ("url", "file", "source"))):
        text = snapshot.origin
    url = {"url": snapshot.origin} if snapshot.kind in ("web", "supplied") else {}
    hashed = f"{text} (content_hash:{snapshot.text_sha256[:8]})"
    file = {"file": snapshot.origin} if "file" in entry and snapshot.kind == "local" else {}
    return entry | url | file | {"text": hashed, "source": snapshot.id}


def _entry(given: Given) -> Entry:
    """With `text` and `tier` first, which is the shape that research.md can read and rewrite."""
    raw = {"text": given} if isinstance(given, str) else given
    entry = {key: value for key, value in raw.items() if value is not None and key not in _OURS}
    if len(json.dumps(entry, ensure_ascii=False)) > _LONGEST_ENTRY or _depth(entry) > 5:
        raise FindoutError(
            "too_large",
            f"A source is over {_LONGEST_ENTRY:,} characters, or nested over 5 deep.",
            "Ingest a long text, and cite its id with a quote.",
        )
    for key in entry.keys() & {"text", "url", "file", "quote", "source", "thread"}:
        limit = LONGEST_QUOTE if key == "quote" else _LONGEST_ENTRY
        entry[key] = given_text(as_text(entry[key]), f"source's {key}", limit=limit).strip()
    thread = names_a_thread(entry) and f"thread {entry['thread']}"
    text = next(filter(None, map(entry.get, ("text", "url", "file", "source"))), thread)
    if not text:
        raise FindoutError(
            "bad_source",
            "A source is empty: it has no text, url, source or thread.",
            'Give {"url", "quote"}, {"source": ID, "quote"}, {"thread": ID} or {"text"}.',
        )
    tier = as_text(entry.get("tier")).strip().upper() or ("PRIMARY" if thread else TIERS[0])
    first = {"text": text, "tier": one_of(tier, TIERS, "tier")}
    return first | entry | first


def _depth(value: object) -> int:
    inner = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    )
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)
