"""What each source of a finding is worth. Its entry in the file is only a pointer: the state is
worked out from the snapshot or the journal each time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from findout.evidence import independence
from findout.library import attestations, snapshots
from findout.library.quotes.check import check_quote
from findout.library.snapshots import Snapshot
from findout.library.terms import WORD
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.front_matter import as_text
from findout.store.records import Record
from findout.store.workspace import Store

Entry = dict[str, Any]

TIERS = ("SECONDARY", "PRIMARY", "EXPERT", "VENDOR")

_THREAD_ID = re.compile(r"-[0-9a-f]{6}(?:-\d+)?(?:#\w+)?$")
_RECORD = re.compile(r"(?:^|/)(?:\.research/|\.planning/|KNOWHOW\.md$)")
_SHORTEST_QUOTE, _FEWEST_WORDS = 12, 3


class Proof(IntEnum):
    VOID = 0
    NAMED = 1
    HASHED = 2  # by the caller; or stored, but with no quote or from an unattested copy
    CHECKED = 3


class Cited(Record):
    """`standing` is the state in words. A `quote` is there only if code located it."""

    text: str
    tier: str
    state: Literal["verified", "supplied", "asserted", "broken"]
    standing: str
    source: str | None = None
    origin: str | None = None
    title: str | None = None
    quote: str | None = None
    page: int | None = None
    flags: list[str] = []
    thread: str | None = None
    result: str | None = None
    caveats: list[str] = []


@dataclass
class Weighed:
    """`figures` is the text that a claim's numbers may come from. `read` are the files read.
    `before` is the source's text up to the quote."""

    cited: Cited
    proof: Proof
    figures: str = ""
    snapshot: Snapshot | None = None
    rests_on: frozenset[str] = frozenset()
    read: list[Path] = field(default_factory=list)
    before: str = ""

    @cached_property
    def marks(self) -> frozenset[str]:
        if self.snapshot:
            return independence.marks_of_snapshot(self.snapshot)
        return self.rests_on or independence.marks_of_text(self.cited.text, self.cited.origin)

    def is_independent_of(self, other: "Weighed") -> bool:
        if self.marks & other.marks or not (self.marks and other.marks):
            return False
        ours, theirs = self.cited.quote, other.cited.quote
        if self.snapshot and other.snapshot and ours and theirs:
            return not independence.is_copy(self.snapshot, ours, other.snapshot, theirs)
        return True


def entries_in(value: object) -> list[Entry]:
    """As files hold them: with plain strings, missing tiers, or a bare count for the list."""
    listed = value if isinstance(value, list) else [value] if isinstance(value, dict | str) else []
    entries = ({"text": as_text(each)} if not isinstance(each, dict) else each for each in listed)
    return [each for each in entries if any(map(each.get, ("text", "url", "source", "thread")))]


def names_a_snapshot(entry: Mapping[str, Any]) -> bool:
    """research.md's clients may use the key `source` for something of their own."""
    named = as_text(entry.get("source"))
    return named.startswith("src-") or bool(named and not entry.get("text"))


def names_a_thread(entry: Mapping[str, Any]) -> bool:
    named = as_text(entry.get("thread"))
    return bool(
        _THREAD_ID.search(named) or (named and entry.get("text") in (None, f"thread {named}"))
    )


class Scales:
    """Keep one for a batch of findings: it reads each snapshot once."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, snapshots.folder_of(store)
        self._snapshots: dict[str, Snapshot] = {}

    def weigh(self, entry: Entry, status: str) -> Weighed:
        read: list[Path] = []
        try:
            with plain_os_errors():
                if names_a_thread(entry):
                    weighed = weigh_thread(self._store, entry, status, read)
                elif names_a_snapshot(entry):
                    weighed = self._stored(entry, read)
                else:
                    weighed = _asserted(entry)
        except FindoutError as error:
            why = error.message.removeprefix("Gate thread_verdict: ").removesuffix(".")
            weighed = Weighed(_cited(entry, "broken", f"broken: {why}"), Proof.VOID)
        weighed.read = read
        return weighed

    def snapshot(self, name: str) -> Snapshot:
        if name not in self._snapshots:
            self._snapshots[name] = snapshots.read_snapshot(self._store, name)
        return self._snapshots[name]

    def _stored(self, entry: Entry, read: list[Path]) -> Weighed:
        name = as_text(entry["source"])
        if snapshots.is_id(name):
            read.append(self._folder / f"{name}{snapshots.ENDING}")
        snapshot = self.snapshot(name)
        if snapshot.kind == "supplied":
            read.append(attestations.path_of(self._store, name))
        return weigh_snapshot(self._store, entry, snapshot)


def weigh_snapshot(store: Store, entry: Entry, snapshot: Snapshot) -> Weighed:
    quote = as_text(entry.get("quote")).strip()
    check = check_quote(snapshot, quote) if quote else None
    if check and not check.found:
        raise FindoutError("quote_not_found", f"its quote is not in {snapshot.id}.", "")
    attested = attestations.attestation_of(store, snapshot)
    standing = snapshot.standing + ", retraction not checked" * snapshot.may_be_retracted
    if attested:
        standing += f", attested by {attested.by}" + " (unattended)" * (attested.how != "terminal")
    is_verified = snapshot.state == "verified" or attested is not None
    proof = Proof.CHECKED if check and is_verified else Proof.HASHED
    if _is_our_own(snapshot):
        proof, standing = Proof.VOID, "findout's own: counts toward no grade"
    elif snapshot.retracted:
        proof, standing = Proof.VOID, f"{standing}: counts toward no grade"
    elif check and not _says_something(check.quoted):
        proof, standing = Proof.VOID, f"{standing}: the quote is too short to count"
    cited = _cited(
        entry,
        "verified" if is_verified else "supplied",
        standing if check else f"{standing}, with no quote",
        source=snapshot.id,
        origin=snapshot.origin,
        title=snapshot.title,
        quote=quote or None,
        page=check.page if check else None,
        flags=check.flags if check else [],
    )
    quoted, before = (check.quoted, check.before) if check else ("", "")
    return Weighed(cited, proof, quoted, snapshot, before=before)


def weigh_thread(store: Store, entry: Entry, status: str, read: list[Path]) -> Weighed:
    """A finding uses a thread as support unless it is refuted, or its entry says `verdict`."""
    from findout.evidence.verdicts import audited_verdict, split_reference  # imports the lab

    home = Store((store.root / as_text(entry.get("workspace"))).resolve())
    audited = audited_verdict(home, *split_reference(as_text(entry["thread"])), read)
    verdict = audited.verdict
    used_as = as_text(entry.get("verdict")) or ("refuted" if status == "refuted" else "supported")
    if used_as != verdict.verdict:
        raise FindoutError(
            "verdict_disagrees",
            f"Gate thread_verdict: the thread is cited as {used_as}, but it {verdict.verdict} "
            f'the hypothesis "{audited.hypothesis}".',
            f'If that is what the claim says, give the source "verdict": "{verdict.verdict}" '
            f"(at the CLI, --thread ID={verdict.verdict}).",
        )
    doubted = f": counts toward no grade ({', '.join(verdict.doubts)})" if verdict.doubts else ""
    cited = _cited(
        entry,
        "verified",
        f"audited thread{doubted}",
        thread=f"{audited.thread}#{audited.iteration}",
        result=audited.in_words,
        caveats=verdict.caveats,
    )
    proof = Proof.VOID if doubted else Proof.CHECKED
    return Weighed(cited, proof, audited.figures, rests_on=audited.rests_on)


def _is_our_own(snapshot: Snapshot) -> bool:
    """Or a finding could quote itself, and a refuted hypothesis its thread's report."""
    is_in_the_record = snapshot.kind == "local" and _RECORD.search(snapshot.origin)
    return snapshot.kind == "own" or bool(is_in_the_record)


def _says_something(quote: str) -> bool:
    return len(quote) >= _SHORTEST_QUOTE or len(WORD.findall(quote)) >= _FEWEST_WORDS


def _asserted(entry: Entry) -> Weighed:
    text = _text_of(entry)
    address = independence.address_in(text) or independence.address_in(as_text(entry.get("url")))
    cited = _cited(entry, "asserted", "asserted", origin=address)
    return Weighed(cited, Proof.HASHED if independence.HASH.search(text) else Proof.NAMED)


def _text_of(entry: Entry) -> str:
    return next(
        filter(None, (as_text(entry.get(k)) for k in ("text", "url", "source", "thread"))), ""
    )


def _cited(entry: Entry, state: str, standing: str, **more: object) -> Cited:
    tier = as_text(entry.get("tier")).strip().upper() or TIERS[0]
    return Cited.model_validate(
        {"text": _text_of(entry), "tier": tier, "state": state, "standing": standing}
        | {"flags": [], "caveats": [], **more}  # given, since pydantic is slow to copy a default
    )
