"""A phase's diff, and finding in it the lines that a model quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from findout.project.verification.work import PhaseWork, code_changes
from findout.store import git
from findout.store.errors import FindoutError

PIECE_CHARACTERS = 60_000
_SHORTEST_QUOTE = 6


@dataclass(frozen=True)
class Diff:
    """`files` maps each path to its hunks."""

    base: str
    commit: str
    files: dict[str, str]

    @classmethod
    def of(cls, work: PhaseWork, since: str | None = None) -> Self:
        """From before the phase to the head of the branch, in the files that the phase changed."""
        repository, tip = work.project.trunk.repository, work.project.tip
        base = git.commit_of(repository.top, since) if since else work.base
        paths = code_changes(repository, base, tip) if base else []
        if work.landed and not since:
            steps = (code_changes(repository, e.base or e.commit, e.commit) for e in work.landed)
            own = {path for step in steps for path in step}
            paths = [path for path in paths if path in own]
        if not base or not paths:
            raise FindoutError(
                "no_changes",
                f"No code of phase {work.number} is on the branch {work.project.trunk.branch}.",
                f"Run `findout execute-phase {work.number}`. To review work done by hand, commit "
                "it and add --since COMMIT.",
            )
        files = {}
        for path in paths:
            asked = (
                "--literal-pathspecs",
                "diff-tree",
                "-p",
                "--no-renames",
                base,
                tip,
                "--",
                path,
            )
            text = git.run(repository.top, *asked).decode("utf-8", "replace")
            hunks = re.search(r"(?ms)^@@ .*", text)
            files[path] = hunks[0] if hunks else "(binary, or no lines changed)\n"
        return cls(base, tip, files)

    def pieces(self) -> list[str]:
        """Each is short enough for one question."""
        pieces = [""]
        for path, text in self.files.items():
            room = PIECE_CHARACTERS - len(path) - 10
            for at in range(0, len(text), room):
                part = f"=== {path}\n{text[at : at + room]}\n"
                if len(pieces[-1]) + len(part) > PIECE_CHARACTERS:
                    pieces.append("")
                pieces[-1] += part
        return pieces

    def locate(self, path: str, quote: str) -> tuple[str, int] | None:
        """The file and line, if the quote is in that file's hunks and takes in a changed line."""
        path = path if path in self.files else re.sub(r"^[ab.]/", "", path.strip())
        lines = list(_numbered(self.files.get(path, "")))
        for text in (quote, re.sub(r"(?m)^[-+]", "", quote)):
            wanted = "".join(text.split())
            for kept in ("+ ", "- ", "+- "):
                if at := _find(wanted, [line for line in lines if line[0] in kept]):
                    return path, at
        return None


def _find(wanted: str, lines: list[tuple[str, int, str]]) -> int | None:
    whole = "".join(text for _, _, text in lines)
    if len(wanted) < _SHORTEST_QUOTE:
        return next((n for sign, n, text in lines if sign != " " and text == wanted != ""), None)
    for match in re.finditer(re.escape(wanted), whole):
        end = 0
        for sign, number, text in lines:
            start, end = end, end + len(text)
            if sign != " " and text and start < match.end() and end > match.start():
                return number
    return None


def _numbered(hunks: str) -> Iterator[tuple[str, int, str]]:
    """Each line's sign, its place in the new file, and its text without spaces."""
    number = 0
    for line in hunks.split("\n"):
        if header := re.match(r"@@ -\S+ \+(\d+)", line):
            number = max(1, int(header[1]))
        elif line[:1] in ("+", "-", " "):
            yield line[0], number, "".join(line[1:].split())
            number += line[0] != "-"
