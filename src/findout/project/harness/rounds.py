"""The rounds on disk, GRD's among them."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from findout.project.harness.lessons import Lesson
from findout.project.harness.traces import moment
from findout.store import formats
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_if_changed
from findout.store.records import Record, describe, did_you_mean
from findout.store.text import count, parse_json, read_text
from findout.store.workspace import Store

FORMAT = 1
ID_FORM = "%Y%m%d-%H%M%S"

Status = Literal["skipped", "gathered", "rejected", "evaluated", "applied", "reverted"]

_EVIDENCE = re.compile(r"^- \*\*\w+\*\* \((.+?)\): (.*)", re.MULTILINE)
_GRD_KINDS = {"gotcha": "insight", "runbook": "takeaway"}


class Round(Record):
    """`commit` holds the patch. It is `applied_sha` too, if findout merged it."""

    round_id: str
    status: Status
    detail: str | None = None
    evidence_count: int = 0
    patch_hash: str | None = None
    eval_report: dict[str, Any] | None = None
    applied_sha: str | None = None
    created_at: str | None = None
    summary: str = ""
    files: list[str] = []
    commit: str | None = None
    branch: str | None = None
    applied_at: str | None = None
    run: str | None = None

    @property
    def created(self) -> datetime:
        return moment(self.created_at or datetime.strptime(self.round_id, ID_FORM).isoformat())

    @property
    def is_live(self) -> bool:
        return self.status not in ("skipped", "gathered")


def folder_of(store: Store, round_id: str = "") -> Path:
    return store.planning / "harness" / "rounds" / round_id


def read_rounds(store: Store, unread: list[str] | None = None) -> list[Round]:
    """Oldest first. A damaged record goes on `unread`, and without that list is an error."""
    found = []
    for path in sorted(folder_of(store).glob("*/RECORD.json")):
        try:
            found.append(_read(path))
        except FindoutError as error:
            if unread is None:
                raise
            unread.append(f"Left out: {error.message}")
    return found


def read_round(store: Store, round_id: str) -> Round:
    known = {path.parent.name: path for path in folder_of(store).glob("*/RECORD.json")}
    if round_id not in known:
        raise FindoutError(
            "no_such_round",
            f"There is no round {round_id!r}{did_you_mean(round_id, known)}.",
            "`findout harness status` lists them.",
        )
    return _read(known[round_id])


def _read(path: Path) -> Round:
    fields = _object(path)
    formats.require_readable(fields.get("format", FORMAT), FORMAT, path)  # GRD's name none
    try:
        found = Round.model_validate(fields | {"round_id": path.parent.name})
        _ = found.created
    except ValidationError as error:
        raise _damaged(path, describe(error, Round)) from None
    except ValueError:
        raise _damaged(path, "created_at is not a time") from None
    return found


def save(store: Store, round: Round) -> None:
    path = folder_of(store, round.round_id) / "RECORD.json"
    kept = _object(path) if path.exists() else {}
    write_if_changed(path, json_text({"format": FORMAT} | kept | round.to_json()))


def save_part(store: Store, round_id: str, name: str, content: dict[str, Any]) -> None:
    write_if_changed(folder_of(store, round_id) / name, json_text({"format": FORMAT} | content))


def save_evidence(store: Store, round_id: str, lessons: list[Lesson]) -> None:
    lines = [f"# Evidence of round {round_id}", "", *evidence_lines(lessons), ""]
    write_if_changed(folder_of(store, round_id) / "evidence.md", "\n".join(lines))


def evidence_lines(lessons: list[Lesson]) -> Iterator[str]:
    for each in lessons:
        yield f"- **{_GRD_KINDS[each.kind]}** ({each.id}): [{each.kind}] {each.text}"
        yield f"  - in {count(each.runs, 'run')}: {', '.join(each.evidence)}"


def read_evidence(store: Store, round_id: str) -> dict[str, str]:
    """Each lesson's text, by its id."""
    path = folder_of(store, round_id) / "evidence.md"
    return dict(_EVIDENCE.findall(read_text(path))) if path.exists() else {}


def read_entries(store: Store, round_id: str) -> list[dict[str, Any]]:
    """Of its patch, which GRD may have written in any shape."""
    path = folder_of(store, round_id) / "patch.json"
    entries = _object(path).get("entries") if path.exists() else None
    return [each for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []


def cited_by(entry: dict[str, Any]) -> list[str]:
    refs = entry.get("evidence_refs")
    return [str(each) for each in refs] if isinstance(refs, list) else []


def tried_in(store: Store, patch_hash: str) -> str | None:
    """The round that first judged this patch."""
    return next((str(e.get("round")) for e in _hashes(store) if e.get("hash") == patch_hash), None)


def note_tried(store: Store, round: Round) -> None:
    line = {"hash": round.patch_hash, "round": round.round_id, "status": round.status}
    if line not in (lines := _hashes(store)):
        text = "".join(f"{json.dumps(each)}\n" for each in (*lines, line))
        write_if_changed(_hashes_path(store), text)


def _hashes(store: Store) -> list[dict[str, Any]]:
    path = _hashes_path(store)
    lines = filter(str.strip, read_text(path).split("\n")) if path.exists() else ()
    found = [parse_json(line, f"A line of {path}") for line in lines]
    if not all(isinstance(each, dict) for each in found):
        raise _damaged(path, "a line does not hold keys and values")
    return found


def _hashes_path(store: Store) -> Path:
    return store.planning / "harness" / "hashes.jsonl"


def _object(path: Path) -> dict[str, Any]:
    found = parse_json(read_text(path), str(path))
    if not isinstance(found, dict):
        raise _damaged(path, "it does not hold keys and values")
    return found


def _damaged(path: Path, cause: str) -> FindoutError:
    return FindoutError(
        "damaged_file", f"{path} cannot be read: {cause}.", "Restore it, or remove it."
    )
