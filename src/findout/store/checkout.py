"""Fast-forwarding a person's branch and checkout, so that a crash at any point loses nothing.

`git merge --ff-only` overwrites ignored files, and when it is killed it leaves half-written files
and a lock that nobody can tell from a live one. Here each file is replaced whole, and the lock
says whose it is.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from findout.store import git
from findout.store.errors import FindoutError
from findout.store.locks import folder_locked
from findout.store.repository import ABSENT, AUTHOR, Changed, Repository

_OURS = "findout-landing"
_SUBMODULE = "160000"
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def checkout_of(repository: Repository, branch: str) -> Path | None:
    """The folder in which the branch is checked out, if any."""
    folder = None
    for line in os.fsdecode(git.run(repository.top, "worktree", "list", "--porcelain")).split("\n"):
        if line.startswith("worktree "):
            folder = Path(line.removeprefix("worktree "))
        elif line == f"branch refs/heads/{branch}" and folder and folder.is_dir():
            return folder.resolve()
    return None


def clear_what_a_crash_left(repository: Repository) -> None:
    with folder_locked(repository.shared):
        _clear(repository.shared / _OURS)


def fast_forward(repository: Repository, branch: str, old: str, new: str) -> None:
    """Changes nothing if it raises `branch_moved`, `in_the_way` or `git_busy`. Safe to repeat."""
    reference, scratch = f"refs/heads/{branch}", repository.shared / _OURS
    with folder_locked(repository.shared):
        _clear(scratch)
        checkout = checkout_of(repository, branch)
        own = Path(git.text(checkout or repository.top, "rev-parse", "--absolute-git-dir"))
        with _holding(own, scratch, repository.shared / reference):
            tip = git.commit_of(repository.top, reference)
            if tip != old and repository.contains(tip, new):
                return
            if tip != old:
                said = f"The branch {branch} moved while the work was being checked."
                raise FindoutError("branch_moved", said, "Try again.")
            if checkout:
                _update(Repository(checkout), own, scratch, old, new)
            (scratch / "moving").touch()
            moving = ("update-ref", "-m", "findout: fast-forward", reference, new, old)
            git.run(checkout or repository.top, *moving, env=AUTHOR)


@contextmanager
def _holding(own: Path, scratch: Path, reference: Path) -> Iterator[None]:
    """Takes git's lock on the index, so that the person cannot commit in the middle."""
    if doing := next((what for name, what in _UNDER_WAY.items() if (own / name).exists()), None):
        said = f"A git {doing} is under way in your checkout."
        raise FindoutError("git_busy", said, "Finish or abort it.")
    locks = (own / "index.lock", own / "HEAD.lock", reference.with_name(f"{reference.name}.lock"))
    scratch.mkdir()
    try:
        for name, path in zip(("index", "head", "branch"), locks, strict=True):
            (scratch / f"{name}-lock").symlink_to(path)
        if not (taken := next(filter(os.path.lexists, locks), None)):
            try:
                locks[0].symlink_to(_OURS)
            except FileExistsError:
                taken = locks[0]
        if taken:
            raise FindoutError(
                "git_busy",
                f"Another git process is at work, or has crashed and left {taken}.",
                "Let it finish. If none is running, delete that file.",
            )
        yield
    finally:
        _clear(scratch)


def _clear(scratch: Path) -> None:
    """A lock is removed only if it is known to be ours, and the one on the index goes last."""
    if (scratch / "moving").exists() and _is_ours(scratch):
        for name in ("head-lock", "branch-lock"):
            (scratch / name).readlink().unlink(missing_ok=True)
    if _is_ours(scratch):
        (scratch / "index-lock").readlink().unlink()
    shutil.rmtree(scratch, ignore_errors=True)


def _is_ours(scratch: Path) -> bool:
    with suppress(OSError):
        return (scratch / "index-lock").readlink().readlink() == Path(_OURS)
    return False


def _update(checkout: Repository, own: Path, scratch: Path, old: str, new: str) -> None:
    changes = checkout.changes(old, new)
    files = [each for each in changes if _SUBMODULE not in (each.old_mode, each.mode)]
    paths = [each.path for each in files]
    left_out = _left_out(checkout.top, paths)
    files = [each for each in files if each.path not in left_out]
    blocked = _obstacles(checkout.top, files)
    if not blocked:
        working = checkout.with_files(old, (each.path for each in files))
        behind = {each.path for each in checkout.changes(working, new)}
        # What is already as it should become is in nobody's way: a crash leaves that.
        blocked = behind & {each.path for each in checkout.changes(old, working)}
        blocked |= _staged(checkout, old) & _staged(checkout, new) & {*paths}
    if blocked:
        names = ", ".join(sorted(blocked)[:8]) + ", ..." * (len(blocked) > 8)
        raise FindoutError(
            "in_the_way",
            f"Merging would overwrite uncommitted changes in {checkout.top}: {names}.",
            "Commit them, stash them or move them away.",
        )
    index = scratch / "index"
    if (own / "index").exists():
        shutil.copy2(own / "index", index)
    env = {"GIT_INDEX_FILE": str(index)}
    checkout.stage(changes, env)
    if still_out := left_out & {each.path for each in changes if each.mode != ABSENT}:
        listed = os.fsencode("".join(f"{path}\0" for path in still_out))
        marking = ("update-index", "--skip-worktree", "-z", "--stdin")
        git.run(checkout.top, *marking, given=listed, env=env)
    _replace_files(checkout.top, [each for each in files if each.path in behind], scratch, env)
    git.run(checkout.top, "update-index", "-q", "--unmerged", "--refresh", env=env)
    shutil.move(index, own / "index")


def _left_out(top: Path, paths: Sequence[str]) -> set[str]:
    """Those that a sparse checkout does not hold, and that the person has not deleted."""
    marked = {line[2:] for line in git.names(top, "ls-files", "-t", "-z") if line[0] == "S"}
    return {path for path in paths if path in marked and not os.path.lexists(top / path)}


def _replace_files(
    top: Path, changes: Sequence[Changed], scratch: Path, env: dict[str, str]
) -> None:
    written = [each.path for each in changes if each.mode != ABSENT]
    listed = os.fsencode("".join(f"{path}\0" for path in written))
    git.run(
        top, "checkout-index", f"--prefix={scratch}/new/", "-z", "--stdin", given=listed, env=env
    )
    for path in (top / each.path for each in changes if each.mode == ABSENT):
        path.unlink()
        with suppress(OSError):
            os.removedirs(path.parent)  # stops at the first that is not empty
    for name in written:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if _is_folder(top / name):
            shutil.rmtree(top / name)  # which holds only empty folders by now
        shutil.move(scratch / "new" / name, top / name)


def _obstacles(top: Path, changes: Sequence[Changed]) -> set[str]:
    """A person's file where a folder must go, or inside a folder where a file must."""
    found: set[Path] = set()
    for path in (Path(each.path) for each in changes if each.mode != ABSENT):
        above = (top / parent for parent in path.parents[:-1])
        found |= {each for each in above if os.path.lexists(each) and not _is_folder(each)}
        if _is_folder(top / path):
            found |= {each for each in (top / path).rglob("*") if not _is_folder(each)}
    return {each.relative_to(top).as_posix() for each in found} - {each.path for each in changes}


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _staged(checkout: Repository, commit: str) -> set[str]:
    return {*git.names(checkout.top, "diff-index", "--cached", "--name-only", "-z", commit)}
