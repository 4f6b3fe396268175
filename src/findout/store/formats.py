"""Format versions: a store written by a later findout is refused, not misread."""

from pathlib import Path

from findout.store.errors import FindoutError

WORKSPACE = 1
JOURNAL = 1
SNAPSHOT = 1
ATTESTATION = 1
DECISION = 1
WRITTEN = 1


def require_readable(found: object, newest: int, path: Path) -> None:
    if type(found) is not int or found < 1:
        raise FindoutError(
            "bad_format",
            f"{path} has no valid format version.",
            "Restore the file from version control or a backup.",
        )
    if found > newest:
        raise FindoutError(
            "newer_format",
            f"{path} is in format {found}, and this findout reads up to format {newest}.",
            "Upgrade findout.",
        )
