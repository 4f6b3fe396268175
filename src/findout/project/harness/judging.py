"""From a proposed patch to a round's record: the fence, the gate, and one commit."""

from dataclasses import dataclass
from typing import Any

from findout.project.checks.checker import approve
from findout.project.harness import rounds
from findout.project.harness.effect import TRAILER
from findout.project.harness.evaluation import Evaluation, commands_of
from findout.project.harness.gathering import Gathered
from findout.project.harness.patch import Patch, faults
from findout.project.harness.rounds import Round, Status
from findout.project.harness.tree import Overrides
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk, message_for
from findout.store.clock import now
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import count, one_line, shorten

_NO_COMMAND = (
    "No command was run, since verification.commands and harness.checks name none: the overrides "
    "were only loaded"
)


@dataclass(frozen=True)
class Judging:
    """`shown` are the overrides that the proposer saw."""

    run: Run
    gathered: Gathered
    shown: dict[str, str]
    patch: Patch

    def judge(self, *, auto: bool, full_eval: bool) -> Round:
        run, patch = self.run, self.patch
        if not patch.entries:
            return self._ended("skipped", "No change was proposed.")
        earlier = rounds.tried_in(run.store, patch.hash)
        if earlier not in (None, self._id):
            return self._ended("skipped", f"The patch repeats that of round {earlier}.")
        lessons = [each.id for each in self.gathered.lessons]
        if found := list(faults(patch, lessons, self.shown, run.config.harness.allowed_targets)):
            return self._ended("rejected", f"The patch is refused: {'; '.join(found)}.")

        trunk = Trunk.for_run(run)
        loaded = run.part("load", Evaluation, lambda _: Evaluation.of_files(run.store, patch))
        checks = commands_of(run.store, full_eval=full_eval)
        about = [f"Harness round {self._id}: {self._subject}"]
        about += [f"  {each.op} {each.path}" for each in patch.entries]
        # No guard is measured: a patch changes no code.
        runs = loaded.passed and any(not check.compares for check in checks.now)
        checker = approve(run, [checks], about=about).with_records() if runs else None
        # After the gate, at which the branch may have moved on.
        made = run.once("patched", None, lambda: self._commit(trunk))
        if not made:
            said = "Its files changed while the patch was being proposed. Run another round."
            return self._ended("rejected", said, patch_hash=None)
        evaluation = loaded.with_commands(
            checks, checker.check(checks, made["commit"]) if checker else None
        )
        rounds.save_part(run.store, self._id, "eval.json", evaluation.to_json())
        report: dict[str, Any] = {"eval_report": evaluation.to_json()}
        if not evaluation.passed:
            if evaluation.failure.status == "cannot_run":  # not judged, so it may come again
                report["patch_hash"] = None
            said = f"It did not pass: {evaluation.failure.in_words}."
            return self._ended("rejected", said, **report)
        return self._keep(trunk, made, evaluation, auto, report | {"commit": made["commit"]})

    def _keep(
        self, trunk: Trunk, made: Data, evaluation: Evaluation, auto: bool, report: Data
    ) -> Round:
        run, commit, settings = self.run, made["commit"], self.run.config.harness
        said = f"It passed {count(evaluation.commands_run, 'command')}"
        if not evaluation.commands_run:
            said = _NO_COMMAND
        elif auto or settings.autonomy == "auto":
            if self.patch.confidence < settings.min_confidence:
                said += f", but its confidence of {self.patch.confidence:g} is too low to merge it"
            else:
                try:
                    trunk.advance(run, made["base"], commit)
                except FindoutError as error:
                    said += f", but could not be merged: {error.message.removesuffix('.')}"
                else:
                    at = run.once("applied", None, lambda: {"at": now()})["at"]
                    said += f", and is merged into {trunk.branch}."
                    return self._ended("applied", said, applied_sha=commit, applied_at=at, **report)
        branch = f"harness/round-{self._id}"
        trunk.repository.move_branch(branch, commit, expected=None)
        return self._ended("evaluated", f"{said}. It waits on {branch}.", branch=branch, **report)

    def _commit(self, trunk: Trunk) -> Data:
        overrides, base = Overrides(self.run.store, trunk.repository), trunk.tip()
        present = overrides.committed(base)
        if any(present.get(e.path) != self.shown.get(e.path) for e in self.patch.entries):
            return {}
        cited = [each for each in self.gathered.lessons if each.id in self.patch.cited]
        lessons = "".join(f"- {each.id}: {shorten(each.text, 200)}\n" for each in cited)
        message = message_for(self.run, f"Harness: {self._subject}", lessons)
        tree = overrides.patched(base, self.patch)
        commit = trunk.commit(self.run, tree, base, f"{message}{TRAILER}: {self._id}\n")
        return {"base": base, "commit": commit}

    def _ended(self, status: Status, detail: str, **more: object) -> Round:
        return self.gathered.round.model_copy(
            update={
                "status": status,
                "detail": detail,
                "summary": self._subject,
                "files": [each.path for each in self.patch.entries],
                "patch_hash": self.patch.hash,
                "run": self.run.id,
                **more,
            }
        )

    @property
    def _id(self) -> str:
        return self.gathered.round.round_id

    @property
    def _subject(self) -> str:
        return shorten(one_line(self.patch.summary), 100)
