"""Running approved checks on commits, each as a step of the run's journal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass

from findout.lab.runner import Limits
from findout.project.checks import must_haves
from findout.project.checks.commands import Ran, lost_tests, new_failure, read_finished
from findout.project.checks.exports import Exports, RunLine
from findout.project.checks.fence import Edit
from findout.project.checks.gate import UNGUARDED, checks_gate, conditions_of, is_covered
from findout.project.checks.measures import Measurer
from findout.project.checks.model import Check, Checks
from findout.project.checks.outcome import Outcome, Result
from findout.project.checks.showing import Solid
from findout.project.runs.run import Run
from findout.store import digests, git
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.repository import Repository

_RECORDS = (b".planning", b".research")
_NOT_SHOWN = (
    "No check shows that the work was done. It needs a "
    "test or another check that fails on the old code. A test that is skipped, is empty or "
    "asserts nothing does not count."
)


def approve(run: Run, every: Sequence[Checks], about: Sequence[str] = ()) -> "Checker":
    """The only way to a Checker, which runs no command that was not approved here."""
    top = git.top_level(run.store.root)
    if top is None:
        raise FindoutError(
            "not_a_repository",
            f"{run.store.root} is not in a git repository, and checks run on commits.",
            "Run git init, and commit the code.",
        )
    exports = Exports.of(run.store, Repository(top), run.settings.sandbox)
    gate = checks_gate(run.store, exports, every, about)
    if not is_covered(gate, run.journal):
        run.require(gate)
    return Checker(run, exports, frozenset(gate.covers["checks"]))


@dataclass(frozen=True)
class _Tree:
    """`id` leaves out findout's records, so that a commit of those alone repeats no check."""

    commit: str
    id: str
    run_line: RunLine


class Checker:
    def __init__(self, run: Run, exports: Exports, approved: frozenset[str]) -> None:
        self._run, self._exports, self._approved = run, exports, approved
        self._left_out: tuple[bytes, ...] = _RECORDS
        self._seconds = run.config.verification.timeout_seconds
        self._conditions = digests.of_value(conditions_of(run.store, exports))
        self._measurer = Measurer(exports, run.journal, self._conditions, self._seconds)

    def with_records(self) -> "Checker":
        """For work on `.planning/` itself, which is otherwise left out of an export."""
        seeing = copy(self)
        seeing._left_out, seeing._conditions = (), f"{self._conditions} with records"
        return seeing

    def check_work(self, checks: Checks, commit: str, base: str) -> Outcome:
        """An agent's edit: the fence, then the checks, and then whether they show the work."""

        def judged() -> Data:
            edit = Edit(self._exports.repository, self._exports.folder, checks, base, commit)
            outcome = Outcome(subject=checks.subject, commit=commit, base=base)
            if refusal := edit.refusal():
                return outcome.refused(*refusal).to_json()
            results = self._results(checks, commit, base)
            results = results if checks.refining else self._showing(results, edit)
            outcome = Outcome.of(checks, commit, base, results)
            if outcome.passed and not (outcome.shows_work or checks.refining):
                outcome = outcome.refused("not_shown", _NOT_SHOWN)
            if outcome.passed and not any(check.contract for check in checks.now):
                self._run.tell(UNGUARDED)
            return outcome.to_json()

        inputs = [self._conditions, checks.to_json(), commit, base]
        return Outcome.model_validate(self._run.journal.step("work_checked", inputs, judged))

    def check_merge(self, checks: Checks, merged: str, before: str) -> Outcome:
        """The merged result, against the branch as it was."""
        return self._step("merge_checked", checks, merged, before)

    def check(self, checks: Checks, commit: str) -> Outcome:
        """With no baseline, so nothing is compared, and no earlier failure is forgiven."""
        return self._step("commit_checked", checks, commit, None)

    def check_since(self, checks: Checks, commit: str, base: str | None) -> Outcome:
        """Work that is on the branch already, and may be a person's: there is no fence."""
        if not base:
            return self.check(checks, commit)

        def judged() -> Data:
            results = self._results(checks, commit, base, by_agent=False)
            if any(not check.standing for check in checks.now):
                edit = Edit(self._exports.repository, self._exports.folder, checks, base, commit)
                results = self._showing(results, edit)
            return Outcome.of(checks, commit, base, results).to_json()

        inputs = [self._conditions, checks.to_json(), commit, base]
        return Outcome.model_validate(self._run.journal.step("checked_since", inputs, judged))

    def _step(self, kind: str, checks: Checks, commit: str, base: str | None) -> Outcome:
        def judged() -> Data:
            results = self._results(checks, commit, base)
            return Outcome.of(checks, commit, base, results).to_json()

        inputs = [self._conditions, checks.to_json(), commit, base]
        return Outcome.model_validate(self._run.journal.step(kind, inputs, judged))

    def _results(
        self, checks: Checks, commit: str, base: str | None, *, by_agent: bool = True
    ) -> list[Result]:
        """Measures go last: broken work is not worth a trial."""
        wanted = [check for check in checks.now if base or not check.compares]
        if unapproved := {check.run for check in wanted if check.run} - self._approved:
            raise FindoutError(
                "not_approved", f"Nobody approved `{min(unapproved)}`.", "Run the command again."
            )
        results: list[Result] = []
        may_lose_tests = bool(checks.may_change) or not by_agent
        with self._tree(commit) as new, self._tree(base or commit) as old:
            for check in sorted(wanted, key=lambda check: check.contract is not None):
                if (
                    check.contract
                    and base
                    and by_agent
                    and any(result.blocks for result in results)
                ):
                    results.append(Result(check=check, status="not_run"))
                    continue
                result = self._result(check, new, old if base else None)
                if base and check.kind == "command":
                    result = self._against(old, new, check, may_lose_tests=may_lose_tests)
                elif base and check.expected and check.standing and result.blocks:
                    was_there = self._result(check, old, None).status == "passed"
                    result = result if was_there else Result(check=check, status="failed_before")
                whose = f" ({check.origin}'s check)" if check.origin else ""
                self._run.tell(f"{checks.subject}{whose}: {result.in_words()}")
                results.append(result)
        return results

    def _result(self, check: Check, tree: _Tree, baseline: _Tree | None) -> Result:
        if check.contract:
            return self._measurer.judge(check, tree.id, baseline.id if baseline else None)
        if check.expected:
            return must_haves.look(
                self._exports.repository, self._exports.folder, tree.commit, check
            )
        return self._ran(check, tree).as_result(check)

    def _against(self, old: _Tree, new: _Tree, check: Check, *, may_lose_tests: bool) -> Result:
        after = self._ran(check, new)
        result = after.as_result(check)
        if after.status == "passed" and not may_lose_tests:
            if why := lost_tests(self._ran(check, old), after):
                return Result(check=check, status="failed", why=why, output=after.output)
        elif after.status == "failed" and check.standing:
            before = self._ran(check, old)
            if before.status == "failed":
                why = new_failure(before, after)
                update = {"why": why} if why else {"status": "failed_before"}
                return result.model_copy(update=update)
        return result

    def _showing(self, results: list[Result], edit: Edit) -> list[Result]:
        """Marks the first check that passes only with the work. A contract, if any, must."""
        passed = [each for each in results if each.status == "passed"]
        own = [each for each in results if not each.check.standing]
        contracts = [each for each in own if each.check.kind == "contract" and _is_a_gain(each)]
        candidates = contracts or [each for each in own if not each.check.compares] or passed
        solid = {skipped: Solid(edit, skipped) for skipped in (False, True)}
        is_hollow = False
        with self._tree(edit.commit) as new, self._tree(edit.base) as old:
            for result in sorted(candidates, key=lambda each: not each.check.run):
                check = result.check
                if result not in passed or (is_hollow and not check.run):
                    continue  # that a file is there does not make up for a hollow test
                if check.kind == "command":
                    skips = self._ran(check, new).tests_skipped
                    without = solid[bool(skips) and skips > self._ran(check, old).tests_skipped]
                    if not self._stands(check, new, without):
                        is_hollow = True
                        continue
                else:
                    without = solid[False]
                if self._needs_the_work(result, without):
                    marked = result.model_copy(update={"shows_work": True})
                    return [marked if each is result else each for each in results]
        return results

    def _stands(self, check: Check, new: _Tree, solid: Solid) -> bool:
        """Whether the command passes, with a test if it counts them, once hollow ones are gone."""
        ran = self._ran(check, new)
        if solid.hollow and ran.tests_passed != 0:
            with self._tree(solid.after) as after:
                ran = self._ran(check, after)
        return ran.status == "passed" and ran.tests_passed != 0

    def _needs_the_work(self, result: Result, solid: Solid) -> bool:
        if result.check.compares:
            return _is_a_gain(result)
        with self._tree(solid.before) as before:
            return self._result(result.check, before, None).status in ("failed", "cannot_run")

    def _ran(self, check: Check, tree: _Tree) -> Ran:
        limits = Limits(check.timeout_seconds or self._seconds, self._exports.rig.memory_mb)
        where = {"command": check.run, "tree": tree.id}

        def run() -> Data:
            try:
                ran = read_finished(tree.run_line(check.run, limits.seconds), limits)
            except FindoutError as error:
                if error.code != "setup_failed":
                    raise
                ran = Ran(status="cannot_run", why=error.message.rstrip("."))
            return where | ran.to_json()

        inputs = [self._conditions, limits.seconds, where]
        return Ran.model_validate(self._run.journal.step("check", inputs, run))

    @contextmanager
    def _tree(self, commit: str) -> Iterator[_Tree]:
        top = self._exports.repository.top
        entries = git.run(top, "ls-tree", "-z", commit).split(b"\0")[:-1]
        kept = (each + b"\0" for each in entries if each.partition(b"\t")[2] not in self._left_out)
        tree = git.run(top, "mktree", "-z", given=b"".join(kept)).decode().strip()
        with self._exports.shell(tree, sorted(self._approved)) as run_line:
            yield _Tree(commit, tree, run_line)


def _is_a_gain(result: Result) -> bool:
    """Unlike "no worse than", which work that changes nothing would meet."""
    check = result.check
    assert check.contract
    return not (check.compares and check.contract.holds(check.contract.no_change))
