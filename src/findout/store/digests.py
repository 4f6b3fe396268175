"""SHA-256 digests of values, files and folders."""

import hashlib
import json
from pathlib import Path

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def of_value(value: object) -> str:
    """The same for equal JSON values, however they are laid out."""
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
