"""The branch that verified work merges into, and the commits that a run makes for it."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from findout.project.runs.run import Run
from findout.store import checkout, digests, git
from findout.store.errors import FindoutError
from findout.store.repository import Repository
from findout.store.text import one_line, shorten
from findout.store.workspace import Store
from findout.store.worktree import Worktree


@dataclass(frozen=True)
class Trunk:
    """`uncommitted` are the tracked files that the person had changed when the run began."""

    repository: Repository
    branch: str
    uncommitted: tuple[str, ...] = ()

    @classmethod
    def of(cls, store: Store) -> "Trunk":
        repository = _repository_of(store)
        named = store.config().base_branch
        current = ""
        with suppress(FindoutError):
            current = git.text(repository.top, "symbolic-ref", "HEAD").removeprefix("refs/heads/")
        if not (named or current):
            raise FindoutError(
                "detached_head",
                "HEAD is detached, so there is no branch to merge verified work into.",
                "Run `git switch BRANCH` or `git switch -c NEW_BRANCH`, or set base_branch.",
            )
        branches = list(filter(None, repository.branches()))
        if named and branches and named not in branches:
            raise FindoutError(
                "no_such_branch",
                f"The config's base_branch is {named!r}, and the repository has no such branch.",
                "Correct it, or run `findout settings unset base_branch` for the checked-out one.",
            )
        if (named or current) not in branches:
            raise FindoutError(
                "no_commit",
                f"The branch {named or current} of {repository.top} has no commit yet.",
                "Commit the code. With none yet: git commit --allow-empty -m Start",
            )
        return cls(repository, named or current, tuple(repository.uncommitted()))

    @classmethod
    def for_run(cls, run: Run) -> "Trunk":
        """A run keeps the branch that it began with, whatever is checked out later."""

        def first() -> dict[str, object]:
            trunk = cls.of(run.store)
            return {"branch": trunk.branch, "uncommitted": trunk.uncommitted}

        repository = _repository_of(run.store)
        checkout.clear_what_a_crash_left(repository)
        Worktree.discard_half_made(repository, run.store.cache / "worktrees", run.id)
        kept = run.journal.step("trunk", None, first)
        return cls(repository, kept["branch"], tuple(kept["uncommitted"]))

    def tip(self) -> str:
        return git.commit_of(self.repository.top, f"refs/heads/{self.branch}")

    def tip_for(self, run: Run) -> str:
        """The tip, less this step's own commit of documents: after a crash it writes the same."""
        recorded = run.recall("recorded", tip := self.tip())
        return str(recorded["onto"]) if recorded else tip

    def advance(self, run: Run, old: str, new: str) -> None:
        """Raises `branch_moved`, `in_the_way` or `git_busy`. Safe to repeat after a crash."""
        checkout.fast_forward(self.repository, self.branch, old, new)
        run.journal.step("advanced", new, lambda: {"branch": self.branch, "old": old, "new": new})

    def commit(self, run: Run, tree: str, parent: str, message: str) -> str:
        """On no branch. A reference keeps it from git's garbage collection until the run ends."""
        reference = f"refs/findout/{run.id}/{digests.of_value([tree, parent, message])[:12]}"
        self._drop_lock(reference)
        return self.repository.commit(tree, parent, message, reference)

    def keep(self, name: str, commit: str) -> str:
        """Puts work that did not merge on a branch of its own, and names it."""
        branch = f"findout/{name}-{commit[:7]}"
        self._drop_lock(f"refs/heads/{branch}")
        if branch not in self.repository.branches():  # or the person may have built on it
            self.repository.move_branch(branch, commit, expected=None)
        return branch

    def commit_documents(self, run: Run, paths: Iterable[Path], subject: str) -> None:
        """Leaves out what git ignores, and any tracked file that holds a change of the person's."""
        repository, top = self.repository, self.repository.top
        if not run.config.commit_docs or checkout.checkout_of(repository, self.branch) != top:
            return
        inside = (path for path in map(Path.resolve, paths) if path.is_relative_to(top))
        wanted = {
            path.relative_to(top).as_posix() for path in inside if path not in run.persons_changes
        }
        if not wanted:
            return
        listing = ("--literal-pathspecs", "ls-files", "-z", "-co", "--exclude-standard", "--")
        tip = self.tip()
        tree = repository.with_files(tip, git.names(top, *listing, *sorted(wanted)))
        if repository.changes(tip, tree):

            def made() -> dict[str, str]:
                return {"commit": self.commit(run, tree, tip, message_for(run, subject))}

            commit = run.once("documents", [tip, tree], made)["commit"]
            run.once("recorded", commit, lambda: {"onto": tip})
            try:
                self.advance(run, tip, commit)
            except FindoutError as error:
                if error.code != "in_the_way":
                    raise
                run.tell("The planning files are not committed, since you have staged one.")

    def _drop_lock(self, reference: str) -> None:
        """Only this run writes that reference, so a lock on it is one that a crash left."""
        (self.repository.shared / f"{reference}.lock").unlink(missing_ok=True)


def message_for(run: Run, subject: str, body: str = "", plan: str = "") -> str:
    trailers = [f"Findout-Run: {run.id}", *([f"Findout-Plan: {plan}"] if plan else [])]
    parts = (shorten(one_line(subject), 72), body.replace("\0", "").strip(), "\n".join(trailers))
    return "\n\n".join(filter(None, parts)) + "\n"


def _repository_of(store: Store) -> Repository:
    if not shutil.which("git"):
        raise FindoutError("git_failed", "git is not installed.", "Install git.")
    if (top := git.top_level(store.root)) is None:
        raise FindoutError(
            "not_a_repository",
            f"{store.root} is not in a git repository, and work is made and checked as commits.",
            "Run `git init`, and commit the code.",
        )
    return Repository(top)
