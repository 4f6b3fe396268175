"""Merging work that passed: on top of the branch as it is now, checked again, and only then."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from findout.project.checks.checker import Checker
from findout.project.checks.model import Checks
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.records import Record
from findout.store.worktree import Worktree

_MOST_CHASES = 5


@dataclass(frozen=True)
class Work:
    """The commits after `base`, up to `commit`."""

    name: str
    title: str
    base: str
    commit: str


class Landed(Record):
    """Either `merged`, on top of `onto`, or kept on `branch` for a `cause`."""

    merged: str | None = None
    onto: str | None = None
    cause: str | None = None
    why: str = ""
    branch: str | None = None


def land(run: Run, trunk: Trunk, checker: Checker, checks: Checks, work: Work) -> Landed:
    """Raises if the person's checkout is in the way. Calling it again then goes on."""

    def landed() -> Data:
        try:
            return _land(run, trunk, checker, checks, work).to_json()
        except FindoutError as error:
            if error.code not in ("in_the_way", "git_busy", "branch_moved"):
                raise
            branch = trunk.keep(work.name, work.commit)
            said = f"{work.name} passed its checks, and waits on the branch {branch}. "
            raise FindoutError(error.code, said + error.message, error.next) from None

    return Landed.model_validate(run.journal.step("landed", work.commit, landed))


def check_ahead(
    run: Run, trunk: Trunk, checker: Checker, queue: Sequence[tuple[Checks, Work]]
) -> None:
    """Checks at once the merges that `land` will make in turn, if none of them fails."""
    merges, tip = [], trunk.tip()
    for checks, work in queue:
        if run.journal.find("landed", work.commit) or _arrived(run, trunk, work):
            continue
        if (merged := _on_top_of(run, trunk, work, tip)["merged"]) is None:
            break
        if trunk.repository.changes(tip, merged):
            merges.append((checks, merged, tip))
        tip = merged
    run.together(lambda each: checker.check_merge(*each), merges)


def _land(run: Run, trunk: Trunk, checker: Checker, checks: Checks, work: Work) -> Landed:
    for _ in range(_MOST_CHASES):
        if arrived := _arrived(run, trunk, work):
            return arrived
        tip = trunk.tip()
        merge = _on_top_of(run, trunk, work, tip)
        if merge["merged"] is None:
            cause, why = "conflict", f"It conflicts with {trunk.branch} in {merge['conflicts']}."
        elif not trunk.repository.changes(tip, merge["merged"]):
            # Nothing is compared: against itself, any gain would be refuted.
            outcome = checker.check(checks.only(lambda each: not each.standing), tip)
            if not outcome.cause:
                return Landed(merged=tip, onto=tip, why=f"It was already there, on {trunk.branch}.")
            cause, why = "conflict", f"It is already there, and fails there: {outcome.why}"
        elif (outcome := checker.check_merge(checks, merge["merged"], tip)).cause:
            cause, why = outcome.cause, f"It passed alone, but not once merged: {outcome.why}"
        else:
            passed = {"work": work.commit, "merged": merge["merged"], "onto": tip}
            run.journal.step("merging", passed, passed.copy)
            try:
                trunk.advance(run, tip, merge["merged"])
            except FindoutError as error:
                if error.code != "branch_moved":
                    raise
                continue
            return Landed(merged=merge["merged"], onto=tip)
        return Landed(cause=cause, why=why, branch=trunk.keep(work.name, work.commit))
    said = f"{trunk.branch} moved each time that it had been checked."
    raise FindoutError("branch_moved", said, "Leave that branch alone for a while.")


def _arrived(run: Run, trunk: Trunk, work: Work) -> Landed | None:
    """A crash may come after the branch has moved, and before the journal says so."""
    for each in run.journal.all("merging"):
        if each["work"] == work.commit and trunk.repository.contains(trunk.tip(), each["merged"]):
            return Landed(merged=each["merged"], onto=each["onto"])
    return None


def _on_top_of(run: Run, trunk: Trunk, work: Work, tip: str) -> Data:
    """Each commit is made again, so that history stays a line of single tasks."""
    top, folder = trunk.repository.top, run.store.cache / "worktrees" / f"{run.id}-merge"

    def picked() -> Data:
        merged = tip
        for commit in git.text(top, "rev-list", "--reverse", f"{work.base}..{work.commit}").split():
            try:
                git.run(folder, "-c", "rerere.enabled=false", "cherry-pick", "--no-commit", commit)
            except FindoutError:
                if not (names := git.names(folder, "diff", "--name-only", "-z", "--diff-filter=U")):
                    raise
                return {"merged": None, "conflicts": ", ".join(names[:8])}
            message = git.text(top, "log", "-1", "--no-show-signature", "--format=%B", commit)
            merged = trunk.commit(run, git.text(folder, "write-tree"), merged, f"{message}\n")
        return {"merged": merged}

    def made() -> Data:
        if trunk.repository.contains(tip, work.commit):  # the person merged its branch by hand
            return {"merged": tip}
        try:
            with run.store.lock("worktrees"):
                Worktree.afresh(top, folder, tip)
            return picked()
        finally:
            with suppress(FindoutError), run.store.lock("worktrees"):
                Worktree.discard(top, folder)

    if tip == work.base:
        return {"merged": work.commit}
    return run.journal.step("merge", [work.commit, tip], made)
