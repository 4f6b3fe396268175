"""Holding a report against what the record gives today."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.lines import compare
from findout.store import imprint, written
from findout.store.text import count, parse_json, read_text, shorten

_MOST_BYTES = 10**8
_MOST_SHOWN = 5


def text_of(path: Path) -> str:
    return read_text(path, _MOST_BYTES)


def check_still_there(book: Casebook, folder: Path, implied: Iterable[Path]) -> None:
    """`implied` are reports that other files show were written. Any may be deleted on purpose."""
    with book.checking(folder / written.FILE):
        listed = [folder / name for name in written.names_in(folder)]
        for path in (*listed, *implied):
            # A paper goes with its thread, whose loss is said elsewhere.
            if not path.exists() and (path.name != "PAPER.md" or path.parent.is_dir()):
                meant = f", or take it out of {written.FILE}" * (path in listed)
                book.unchecked(path, f"It was written, and is not there. Write it again{meant}.")


def check_view(book: Casebook, path: Path, expected: str, *nodes: Node) -> None:
    """A view of a record that never changes, such as a journal."""
    with book.checking(path, *nodes):
        if path.suffix == ".json":
            _check_json(book, path, expected, *nodes)
            return
        (found, digest), wanted = imprint.parted(text_of(path)), imprint.parted(expected)[0]
        # Its lines show that too, so that nothing is gained by taking the digest away.
        is_as_worded = digest == imprint.digest_of(wanted) or not compare(wanted, found).absent
        check_text(book, path, wanted, found, *nodes, is_as_worded=is_as_worded)


def check_summary(book: Casebook, path: Path, expected: str, remedy: str, *nodes: Node) -> None:
    """A report on files that people go on changing, so it may only be out of date."""
    found, digest = imprint.parted(text_of(path))
    if digest == imprint.digest_of(expected):
        check_text(book, path, expected, found, *nodes, is_as_worded=True)
        return
    result = compare(imprint.undated(expected), imprint.undated(found))
    if not (result.changed or result.absent or result.forged):
        book.counts["report"] += 1
    elif digest == imprint.digest_of(found):
        book.unchecked(path, f"It is out of date. To write it again: {remedy}", *nodes)
    else:
        cause = "It is out of date, edited or another program's, so it cannot be checked."
        book.unchecked(path, f"{cause} To write it again: {remedy}", *nodes)


def check_text(
    book: Casebook, path: Path, expected: str, found: str, *nodes: Node, is_as_worded: bool
) -> None:
    """`is_as_worded`: the file is known to have had just these lines, so all must be there."""
    result = compare(imprint.undated(expected), imprint.undated(found))
    said = [
        f"Line {theirs.number} says {_shown(theirs.text, ours.text)}, but the record gives "
        f"{_shown(ours.text, theirs.text)}."
        for theirs, ours in result.changed
    ]
    if is_as_worded:
        said += [f"It has lost the line {_shown(each.text)}." for each in result.absent]
        said += [
            f"Line {each.number}, {_shown(each.text)}, is not from the record."
            for each in result.forged
        ]
    _report(book, path, said, nodes)
    if result.absent and not is_as_worded:
        message = (
            f"It lacks {count(len(result.absent), 'line')} that findout writes today, such as "
            f"{_shown(result.absent[0].text)}: another version wrote it, or it was reworded."
        )
        book.unchecked(path, message, *nodes)


def _check_json(book: Casebook, path: Path, expected: str, *nodes: Node) -> None:
    text = text_of(path)
    if text == expected:
        _report(book, path, [], nodes)
        return
    wanted, found = json.loads(expected), parse_json(text, str(path))
    if not isinstance(found, dict) or not wanted.keys() & found.keys():
        book.problem(path, "It holds nothing of what the record gives.", *nodes)
        return
    said = [
        f"Its {key} is {_value(theirs)}, but the record gives {_value(ours)}."
        for key, ours, theirs in differences(wanted, found)
    ]
    _report(book, path, said, nodes)
    if lacking := wanted.keys() - found.keys():
        book.unchecked(path, f"It lacks {', '.join(sorted(lacking))}.", *nodes)


def differences(
    ours: object, theirs: object, key: str = ""
) -> Iterator[tuple[str, object, object]]:
    """In the keys that both have, since another version may write more or fewer. Numbers may
    differ as those of two machines do."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in filter(theirs.__contains__, ours):
            yield from differences(ours[name], theirs[name], f"{key}.{name}".lstrip("."))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for at, pair in enumerate(zip(ours, theirs, strict=True), 1):
            yield from differences(*pair, f"{key}[{at}]")
    elif isinstance(ours, float) and isinstance(theirs, float):
        if not math.isclose(ours, theirs, rel_tol=1e-9):
            yield key, ours, theirs
    elif ours != theirs:
        yield key, ours, theirs


def _report(book: Casebook, path: Path, said: list[str], nodes: tuple[Node, ...]) -> None:
    book.counts["report"] += 1
    for message in said[:_MOST_SHOWN]:
        book.problem(path, message, *nodes)
    if more := said[_MOST_SHOWN:]:
        book.problem(path, f"It differs from the record in {count(len(more), 'more place')}.")


def _value(value: object) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 80)


def _shown(text: str, other: str = "") -> str:
    """A long line is shown from just before where it differs."""
    same = next((at for at, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), 0)
    return f'"{shorten(text if same < 80 else "..." + text[same - 40 :], 120)}"'
