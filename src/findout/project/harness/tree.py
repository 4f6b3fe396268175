"""The overrides as a commit holds them, and a patch as a tree."""

from dataclasses import dataclass

from findout.project.harness.patch import OPEN_PATHS, Patch
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.repository import ABSENT, Changed, Repository
from findout.store.text import decode, read_text
from findout.store.workspace import Store

_PLAIN_FILE = "100644"


@dataclass(frozen=True)
class Overrides:
    store: Store
    repository: Repository

    def at(self, tree: str) -> dict[str, str]:
        """Those that the harness may change, by their paths from the workspace."""
        files = set(self.repository.files(tree))
        return {
            path: decode(self.repository.content(tree, self._in_git(path)), path)
            for path in OPEN_PATHS
            if self._in_git(path) in files
        }

    def committed(self, commit: str) -> dict[str, str]:
        """Refuses if the checkout's differ, even in a file that git ignores."""
        found = self.at(commit)
        for path in OPEN_PATHS:
            file = self.store.root / path
            if (read_text(file) if file.exists() else None) != found.get(path):
                raise FindoutError(
                    "uncommitted",
                    f"{path} has changes that are not committed, and a patch builds on a commit.",
                    "Commit them or undo them, and try again.",
                )
        return found

    def patched(self, commit: str, patch: Patch) -> str:
        changes = []
        for entry in patch.entries:
            written = ("hash-object", "-w", "--stdin")
            blob = git.run(self.repository.top, *written, given=(entry.text or "").encode())
            mode = ABSENT if entry.text is None else _PLAIN_FILE
            changes.append(Changed(self._in_git(entry.path), "", mode, blob.decode().strip()))
        tree = self.repository.with_changes(commit, changes)
        touched = {each.path for each in self.repository.changes(commit, tree)}
        if others := touched - {each.path for each in changes}:  # a link where a folder should be
            raise FindoutError(
                "in_the_way",
                f"The patch would replace {min(others)}, which it does not list.",
                "Make that a plain folder of this repository.",
            )
        return tree

    def _in_git(self, path: str) -> str:
        return (self.store.root / path).relative_to(self.repository.top).as_posix()
