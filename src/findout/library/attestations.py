"""A person's word that a supplied source is a true copy of its origin."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from findout.library.snapshots import Source, read_snapshot
from findout.store import formats
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.clock import now
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_atomic
from findout.store.records import Record
from findout.store.text import one_line, parse_json, read_text
from findout.store.workspace import Store


class Attestation(Record):
    """`how` says whether it was given at a terminal, or by a program that had a shell."""

    format: int = formats.ATTESTATION
    source: str
    origin: str
    text_sha256: str
    by: str
    at: str
    how: Literal["terminal", "unattended"]


def path_of(store: Store, source_id: str) -> Path:
    return store.root / ".research" / "attestations" / f"{source_id}.json"


def attest(store: Store, source_id: str, by: str, *, at_terminal: bool) -> Attestation:
    snapshot = read_snapshot(store, source_id)
    if snapshot.kind != "supplied":
        raise FindoutError(
            "not_supplied",
            f"{source_id} is not a supplied source: it is {snapshot.standing}.",
            "Only a copy that was ingested with --origin needs attesting.",
        )
    attestation = Attestation(
        source=source_id,
        origin=snapshot.origin,
        text_sha256=snapshot.text_sha256,
        by=one_line(given_text(by, "name", limit=LONGEST_LINE, required=True)),
        at=now(),
        how="terminal" if at_terminal else "unattended",
    )
    write_atomic(path_of(store, source_id), json_text(attestation.to_json()))
    return attestation


def attestation_of(store: Store, source: Source) -> Attestation | None:
    if source.kind != "supplied" or not (path := path_of(store, source.id)).exists():
        return None
    try:
        found = Attestation.model_validate(parse_json(read_text(path), str(path)))
    except ValidationError:
        raise FindoutError(
            "damaged_file", f"{path} is not an attestation.", "Attest the source again."
        ) from None
    formats.require_readable(found.format, formats.ATTESTATION, path)
    is_of_this = (found.origin, found.text_sha256) == (source.origin, source.text_sha256)
    return found if is_of_this else None
