"""`.research/research.json`, and the evidence policy that it names."""

from pathlib import Path
from typing import Any, Literal, get_args

from findout.store import formats
from findout.store.errors import FindoutError
from findout.store.text import parse_json, read_text

Policy = Literal["strict", "compatible"]


def settings_path(root: Path) -> Path:
    return root / ".research" / "research.json"


def read_settings(root: Path) -> dict[str, Any] | None:
    path = settings_path(root)
    if not path.exists():
        return None
    found = parse_json(read_text(path), str(path))
    if not isinstance(found, dict) or not isinstance(found.get("id"), str) or not found["id"]:
        raise FindoutError(
            "damaged_file", f"{path} has no id.", "Restore it from version control or a backup."
        )
    formats.require_readable(found.get("findout_format", 1), formats.DECISION, path)
    return found


def policy_of(root: Path) -> Policy:
    """A store that names none is research.md's. With no such store, the findings are our own."""
    settings = read_settings(root)
    named: Policy = "strict" if settings is None else settings.get("evidence_policy", "compatible")
    if named not in get_args(Policy):
        raise FindoutError(
            "bad_config",
            f"{settings_path(root)}: evidence_policy is {named!r}.",
            'Set it to "strict" or "compatible".',
        )
    return named
