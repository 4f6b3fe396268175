"""A linked git worktree's files as trees, so that an edit can be measured and undone."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from findout.store import git
from findout.store.errors import FindoutError
from findout.store.repository import ABSENT, Changed, Repository
from findout.store.text import decode, parse_json

_LITTER = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}


@dataclass(frozen=True)
class Worktree:
    """Files that git ignores are in no tree."""

    folder: Path

    def __post_init__(self) -> None:
        # Files here get discarded, so this must never be a person's own checkout.
        own, shared = ("--absolute-git-dir",), ("--path-format=absolute", "--git-common-dir")
        if git.top_level(self.folder) != self.folder.resolve() or (
            self._git("rev-parse", *own) == self._git("rev-parse", *shared)
        ):
            raise FindoutError(
                "not_a_worktree",
                f"{self.folder} is not the top of a linked git worktree.",
                "An agent edits only a folder that was made with `git worktree add`.",
            )

    @classmethod
    def at(cls, repository: Path, folder: Path, commit: str) -> "Worktree":
        """Holding `commit` and nothing else, on no branch. It is made if it is not there."""
        if not (folder / ".git").exists():
            git.run(repository, "worktree", "add", "--force", "--detach", str(folder), commit)
        worktree = cls(folder)
        worktree._git("checkout", "--force", "--detach", commit)
        worktree._git("clean", "-ffdx")
        _leave_if_removed(folder)
        return worktree

    @classmethod
    def afresh(cls, repository: Path, folder: Path, commit: str) -> None:
        cls.discard(repository, folder)
        git.run(repository, "worktree", "add", "--force", "--detach", str(folder), commit)

    @classmethod
    def reopened(cls, folder: Path) -> "Worktree | None":
        """None if it is gone or broken. Only for its one user, who may drop a crash's lock."""
        try:
            worktree = cls(folder)
            own = Path(worktree._git("rev-parse", "--absolute-git-dir"))
        except FindoutError:
            return None
        (own / "index.lock").unlink(missing_ok=True)
        return worktree

    @staticmethod
    def discard(repository: Path, folder: Path) -> None:
        """Even one that is half made, which git cannot remove. Its name must be unique."""
        for path in (Repository(repository).shared / "worktrees" / folder.name, folder):
            shutil.rmtree(path, ignore_errors=True)
        _leave_if_removed(folder)

    @classmethod
    def discard_half_made(cls, repository: Repository, home: Path, prefix: str) -> None:
        """git keeps one locked until it is whole, and meanwhile it can break other commands."""
        for lock in (repository.shared / "worktrees").glob(f"{prefix}-*/locked"):
            cls.discard(repository.top, home / lock.parent.name)

    def remove(self) -> None:
        self._git("worktree", "remove", "--force", "--force", str(self.folder))
        _leave_if_removed(self.folder)

    def snapshot(self) -> str:
        """Stages every file, and returns the id of the tree that they make."""
        self._git("add", "--all")
        return self._git("write-tree")

    def restore(self, tree: str) -> None:
        self.snapshot()
        self._git("read-tree", "--reset", "-u", tree)

    def changed(self, before: str, after: str) -> list[str]:
        """A file that was moved is there under both its names."""
        return git.names(self.folder, "diff-tree", "-r", "-z", "--name-only", before, after)

    def _git(self, *arguments: str) -> str:
        return git.text(self.folder, *arguments)


def without_litter(repository: Repository, before: str, after: str) -> str:
    """The tree `after`, less what running the code, or saving an answer, left behind."""
    changes = repository.changes(before, after)
    made = [each for each in changes if not _is_litter(repository, each, after)]
    return after if made == changes else repository.with_changes(before, made)


def _is_litter(repository: Repository, change: Changed, tree: str) -> bool:
    path = PurePosixPath(change.path)
    if change.old_mode == ABSENT and path.suffix == ".json":
        with suppress(FindoutError):
            text = decode(repository.content(tree, change.path), change.path)
            held = parse_json(text, change.path)
            if isinstance(held, dict) and (
                [*held] == ["summary"] or (not held and path.name == "answer.json")
            ):
                return True
    return bool(_LITTER & {*path.parts})


def _leave_if_removed(folder: Path) -> None:
    """A host may have started this process inside the worktree."""
    try:
        Path.cwd()
    except FileNotFoundError:
        os.chdir(folder.parent)
