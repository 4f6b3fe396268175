"""The tutorial's files: a small program with faults, and the answers that mend it."""

from pathlib import Path

from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.records import Record

_EXAMPLE = Path(__file__).with_name("example")


class Written(Record):
    folder: str
    files: list[str]


def write_tutorial(folder: Path) -> Written:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FindoutError(
            "not_empty", f"{folder} already holds other things.", "Name a new or empty folder."
        )
    # The suffix keeps them from being taken for the package's own code.
    sources = {
        path.relative_to(_EXAMPLE).with_suffix("").as_posix(): path
        for path in sorted(_EXAMPLE.rglob("*.in"))
    }
    for name, path in sources.items():
        write_atomic(folder / name, path.read_bytes())
    return Written(folder=str(folder), files=list(sources))
