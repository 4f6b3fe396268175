"""A linked git worktree's files as trees, so that an edit can be measured and undone."""

import os
from dataclasses import dataclass
from pathlib import Path

from findout.store import git
from findout.store.errors import FindoutError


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
        worktree._leave_a_removed_folder()
        return worktree

    def remove(self) -> None:
        self._git("worktree", "remove", "--force", "--force", str(self.folder))
        self._leave_a_removed_folder()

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

    def _leave_a_removed_folder(self) -> None:
        """A host may have started this process inside the worktree."""
        try:
            Path.cwd()
        except FileNotFoundError:
            os.chdir(self.folder.parent)

    def _git(self, *arguments: str) -> str:
        return os.fsdecode(git.run(self.folder, *arguments)).strip()
