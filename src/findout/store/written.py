"""A folder's list of the reports whose writing no journal records, so that an audit misses them."""

from pathlib import Path

from findout.store import formats
from findout.store.text import read_text

FILE = "written.txt"


def names_in(folder: Path) -> list[str]:
    path = folder / FILE
    text = read_text(path, 10**8) if path.exists() else ""
    if not (lines := list(filter(None, map(str.strip, text.split("\n"))))):
        return []
    number = lines[0].removeprefix("format ")
    formats.require_readable(int(number) if number.isdecimal() else None, formats.WRITTEN, path)
    return lines[1:]


def listing(folder: Path, report: Path) -> dict[Path, str]:
    """The list with `report` in it, to be written with that. Hold a lock."""
    names = sorted({*names_in(folder), report.relative_to(folder).as_posix()})
    return {folder / FILE: "\n".join((f"format {formats.WRITTEN}", *names, ""))}
