"""The share of a range of commits that findout wrote, from git alone."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from findout.store import git
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import count
from findout.store.workspace import OWN_NAMES, Store

Writer = Literal["run", "change_search", "grd"]

_WRITERS: dict[Writer, str] = {
    "run": "findout's runs",
    "change_search": "findout's change searches",
    "grd": "marked by GRD",
}
_GRD_SUBJECT = re.compile(r"(feat|fix|refactor|chore|docs|test)\(evolve(-[^)]*)?\)")
_GRD_ITERATION = re.compile(r"(?:\bIteration|evolve iteration|evolve-iter)[ -]?(\d+)\b")
_GRD_BODY = re.compile(r"gd evolve|runInfiniteEvolve|evolve-iter|evolve iteration|\bIteration \d")
_FIELDS = (
    "%H",
    "%(trailers:key=Findout-Run,valueonly)",
    "%(trailers:key=Thread,valueonly)",
    "%s",
    "%b",
)


class Part(Record):
    writer: Writer
    commits: int
    loc_added: int
    loc_removed: int


class Iteration(Part):
    """A run, a change search, or one of GRD's iterations."""

    iteration: str


class Singularity(Record):
    """GRD's `singularity_pct` and `evolve_*` cover every marked commit, and `findout_pct` ours."""

    window: str
    singularity_pct: float
    findout_pct: float
    evolve_commits: int
    evolve_loc_added: int
    evolve_loc_removed: int
    total_commits: int
    total_loc_added: int
    total_loc_removed: int
    by_writer: list[Part]
    by_iteration: list[Iteration] | None
    notes: list[str]

    def lines(self) -> Iterator[str]:
        total = self.total_loc_added
        if not total:
            yield f"No lines were added in {self.window}."
        else:
            yield (
                f"findout wrote {self.findout_pct}% of {count(total, 'line')} added in "
                f"{self.window} ({count(self.total_commits, 'commit')})."
            )
        for part in self.by_writer:
            if part.commits:
                share = f"{_percent(part.loc_added, total):5}%"
                yield f"  {share}  {_WRITERS[part.writer]}: {_sizes(part)}"
                for each in self.by_iteration or ():
                    if each.writer == part.writer:
                        yield f"{'':12}{each.iteration}: {_sizes(each)}"
        yield from self.notes


@dataclass
class _Commit:
    hash: str
    writer: Writer | None
    iteration: str
    added: int = 0
    removed: int = 0
    in_records: int = 0
    binaries: int = 0


def singularity(
    store: Store, since: str | None = None, *, everything: bool = False, by_iteration: bool = False
) -> Singularity:
    if since is not None and everything:
        raise FindoutError("usage", "--since and --all name two ranges.", "Give one of them.")
    top = git.top_level(store.root)
    if top is None:
        raise FindoutError(
            "not_a_repository",
            f"{store.root} is not in a git repository.",
            "Run this in one, or name one with -C.",
        )
    try:
        span = git.commit_of(top, "HEAD")
    except FindoutError:
        raise FindoutError(
            "no_commit", f"The repository {top} has no commit yet.", "Commit something first."
        ) from None
    notes = []
    if since is None and not everything and not (since := _last_tag(top)):
        notes.append("No tag leads to HEAD, so this covers the whole history.")
    if since is not None:
        span = f"{git.commit_of(top, since)}..{span}"
    found, cut = list(_commits(top, span)), _shallow(top)
    commits = [each for each in found if each.hash not in cut]
    if len(commits) < len(found):
        notes.append(
            "This is a shallow clone: the history is cut, and what its oldest commit added is not "
            "known. `git fetch --unshallow` gets the rest."
        )
    merges = int(git.run(top, "rev-list", "--count", "--merges", span, "--"))
    left_out = {
        "merge": merges,
        "binary file": sum(each.binaries for each in commits),
        "planning line": sum(each.in_records for each in commits),
    }
    if said := [count(number, noun) for noun, number in left_out.items() if number]:
        notes.append(f"Left out: {', '.join(said)}.")
    whole, marked = _sums(commits), _sums([each for each in commits if each.writer])
    ours = sum(each.added for each in commits if each.writer not in (None, "grd"))
    return Singularity(
        window="the whole history" if since is None else f"{since}..HEAD",
        singularity_pct=_percent(marked["loc_added"], whole["loc_added"]),
        findout_pct=_percent(ours, whole["loc_added"]),
        **{f"evolve_{key}": value for key, value in marked.items()},
        **{f"total_{key}": value for key, value in whole.items()},
        by_writer=[
            Part(writer=writer, **_sums([each for each in commits if each.writer == writer]))
            for writer in _WRITERS
        ],
        by_iteration=_iterations(commits) if by_iteration else None,
        notes=notes,
    )


def _last_tag(top: Path) -> str | None:
    with suppress(FindoutError):
        return os.fsdecode(git.run(top, "describe", "--tags", "--abbrev=0")).strip()
    return None


def _shallow(top: Path) -> set[str]:
    """Where a shallow history ends. Such a commit looks as if it had added every file."""
    path = top / os.fsdecode(git.run(top, "rev-parse", "--git-path", "shallow")).strip()
    return set(path.read_text().split()) if path.exists() else set()


def _commits(top: Path, span: str) -> Iterator[_Commit]:
    """Oldest first. A merge only brings in lines that other commits wrote."""
    plain = ("--no-show-signature", "--no-notes", "--no-ext-diff", "--no-textconv", "--no-color")
    listing = ("--no-merges", "--reverse", "--root", "--numstat", "-z", "-M", "--encoding=UTF-8")
    printed = git.run(top, "log", *plain, *listing, f"--format={'%x00'.join(_FIELDS)}", span, "--")
    fields, commit = iter(printed.decode("utf-8", "replace").split("\0")), None
    for field in filter(None, (each.lstrip("\n") for each in fields)):
        if "\t" not in field:
            if commit:
                yield commit
            commit = _Commit(field, *_mark(*(next(fields) for _ in _FIELDS[1:])))
            continue
        assert commit
        added, removed, path = field.split("\t", 2)
        if not path:  # a rename gives the old name, and then the new
            _, path = next(fields), next(fields)
        if added == "-":
            commit.binaries += 1
        elif OWN_NAMES.isdisjoint(PurePosixPath(path).parts):
            commit.added += int(added)
            commit.removed += int(removed)
        else:
            commit.in_records += int(added)
    if commit:
        yield commit


def _mark(run: str, thread: str, subject: str, body: str) -> tuple[Writer | None, str]:
    if run.strip():
        return "run", run.split()[0]
    if search := re.match(r"([\w.-]+)#\d+$", thread, re.MULTILINE):
        return "change_search", search[1]
    if _GRD_SUBJECT.match(subject) or _GRD_BODY.search(body):
        number = _GRD_ITERATION.search(f"{subject}\n{body}")
        return "grd", number[1] if number else "unnumbered"
    return None, ""


def _iterations(commits: Sequence[_Commit]) -> list[Iteration]:
    groups: dict[tuple[Writer, str], list[_Commit]] = {}
    for commit in commits:
        if commit.writer:
            groups.setdefault((commit.writer, commit.iteration), []).append(commit)
    return [
        Iteration(writer=writer, iteration=name, **_sums(group))
        for (writer, name), group in groups.items()
    ]


def _sums(commits: Sequence[_Commit]) -> dict[str, int]:
    return {
        "commits": len(commits),
        "loc_added": sum(each.added for each in commits),
        "loc_removed": sum(each.removed for each in commits),
    }


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 1) if whole else 0.0


def _sizes(part: Part) -> str:
    return f"{count(part.commits, 'commit')}, +{part.loc_added:,} -{part.loc_removed:,}"
