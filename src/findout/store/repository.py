"""A person's git repository, used without touching their files, index or current branch."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from findout.store import git
from findout.store.errors import FindoutError
from findout.store.scratch import scratch_folder

ABSENT = "000000"

AUTHOR = {
    f"GIT_{who}_{part}": value
    for who in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "findout"), ("EMAIL", "findout@localhost"))
}


@dataclass(frozen=True)
class Changed:
    """One path that differs between two trees, as it is in the second. A move is two."""

    path: str
    old_mode: str
    mode: str
    blob: str


@dataclass(frozen=True)
class Repository:
    """Where a tree is asked for, a commit will do."""

    top: Path

    @cached_property
    def shared(self) -> Path:
        """git's own folder, which all of its worktrees share."""
        return Path(self._git("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def contains(self, tip: str, commit: str) -> bool:
        return not self._git("rev-list", "-1", commit, "--not", tip)

    def files(self, tree: str) -> list[str]:
        return git.names(self.top, "ls-tree", "-r", "-z", "--name-only", tree)

    def content(self, tree: str, path: str) -> bytes:
        return git.run(self.top, "cat-file", "blob", f"{tree}:{path}")

    def uncommitted(self) -> list[str]:
        """Tracked files that differ from HEAD."""
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        return [line[3:] for line in git.names(self.top, "--no-optional-locks", *status)]

    def changes(self, before: str, after: str) -> list[Changed]:
        listing = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none")
        fields = git.names(self.top, *listing, before, after)
        described = zip(map(str.split, fields[::2]), fields[1::2], strict=True)
        return [Changed(path, about[0][1:], about[1], about[3]) for about, path in described]

    def diff(self, before: str, after: str) -> bytes:
        return git.run(self.top, "diff-tree", "-p", "--binary", "--no-renames", before, after)

    def with_changes(self, tree: str, changes: Iterable[Changed]) -> str:
        with self._index_of(tree) as env:
            self.stage(changes, env)
            return self._git("write-tree", env=env)

    def stage(self, changes: Iterable[Changed], env: dict[str, str]) -> None:
        """In the index that `env` names."""
        entries = "".join(f"{each.mode} {each.blob}\t{each.path}\0" for each in changes)
        self._git("update-index", "-z", "--index-info", given=os.fsencode(entries), env=env)

    def with_files(self, tree: str, paths: Iterable[str]) -> str:
        """With these paths as they are on disk."""
        ways: dict[str, list[str]] = {"--force-remove": [], "--add": []}
        for name in paths:
            is_there = (self.top / name).is_symlink() or (self.top / name).is_file()
            ways["--add" if is_there else "--force-remove"].append(f"{name}\0")
        with self._index_of(tree) as env:
            for way, names in filter(all, ways.items()):
                listed = os.fsencode("".join(names))
                self._git("update-index", way, "--replace", "-z", "--stdin", given=listed, env=env)
            return self._git("write-tree", env=env)

    def drop_references(self, folder: str) -> None:
        """Without git, which if it were killed would leave a lock on all packed references."""
        shutil.rmtree(self.shared / folder, ignore_errors=True)

    def with_patch(self, tree: str, patch: bytes, *options: str) -> str:
        with self._index_of(tree) as env:
            self._git("apply", "--cached", "--whitespace=nowarn", *options, given=patch, env=env)
            return self._git("write-tree", env=env)

    def export(self, tree: str, folder: Path) -> None:
        folder.mkdir(parents=True)
        with self._index_of(tree) as env:
            self._git("checkout-index", "--all", f"--prefix={folder}/", env=env)

    def commit(self, tree: str, parent: str, message: str, reference: str) -> str:
        """`reference` keeps it from git's garbage collection."""
        text = message.encode("utf-8", "replace")
        made = self._git("commit-tree", "--no-gpg-sign", "-p", parent, tree, given=text, env=AUTHOR)
        self._git("update-ref", reference, made, env=AUTHOR)
        return made

    def branches(self) -> list[str]:
        return self._git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")

    def move_branch(self, name: str, commit: str, *, expected: str | None) -> None:
        """Refuses to drop a commit that someone else put there, or to move a checked-out branch."""
        tip = None
        with suppress(FindoutError):
            tip = git.commit_of(self.top, f"refs/heads/{name}")
        if tip not in (None, expected, commit):
            raise FindoutError(
                "branch_moved",
                f"The branch {name} was moved by someone else, to {tip and tip[:12]}.",
                f"Keep that work under another name: git branch -m {name} NEW_NAME.",
            )
        if tip != commit:
            self._git("branch", "--force", "--no-track", name, commit, env=AUTHOR)

    @contextmanager
    def _index_of(self, tree: str) -> Iterator[dict[str, str]]:
        with scratch_folder() as scratch:
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            self._git("read-tree", tree, env=env)
            yield env

    def _git(self, *arguments: str, given: bytes = b"", env: dict[str, str] | None = None) -> str:
        return os.fsdecode(git.run(self.top, *arguments, given=given, env=env)).strip()
