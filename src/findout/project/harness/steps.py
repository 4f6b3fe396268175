"""A round, and its undoing."""

from functools import reduce

from findout.agents.prompting import Prompts
from findout.project.harness import rounds
from findout.project.harness.evaluation import commands_of
from findout.project.harness.gathering import Gathered, gather, recorded
from findout.project.harness.judging import Judging
from findout.project.harness.lessons import Lesson
from findout.project.harness.outcome import Ended
from findout.project.harness.patch import OPEN_ROLES, OPEN_SKILLS, Patch
from findout.project.harness.reverting import revert, without_round
from findout.project.harness.rounds import Round
from findout.project.harness.tree import Overrides
from findout.project.runs import history
from findout.project.runs.run import Run
from findout.project.runs.steps import step
from findout.project.runs.trunk import Trunk
from findout.store import overrides
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.workspace import Store

ROUND, REVERT = "harness-round", "harness-revert"

_ROLE = "harness"
_EARLIER_SHOWN = 8
_PROMPTS = Prompts("findout.project.harness")


def without_a_model(store: Store, arguments: Data, *, dry_run: bool) -> Ended | None:
    """A dry run, or a round that is skipped: neither needs a run or a back end."""
    if not dry_run and history.unfinished(store, ROUND, arguments):
        return None
    gathered = gather(store, dry_run=dry_run)
    if dry_run or gathered.round.status == "skipped":
        return Ended(**dict(recorded(store, gathered)))
    return None


def _present(store: Store) -> dict[str, str]:
    trunk = Trunk.of(store)
    return Overrides(store, trunk.repository).committed(trunk.tip())


def _refuse_round(store: Store, auto: bool, full_eval: bool) -> None:
    _present(store)
    commands_of(store, full_eval=full_eval)


@step(ROUND, needs="answers", refuse=_refuse_round, backend=lambda config: config.harness.backend)
def harness_round(run: Run, auto: bool, full_eval: bool) -> Ended:
    store = run.store
    gathered = run.part("gather", Gathered, lambda _: recorded(store, gather(store), run.id))
    if gathered.round.status == "skipped":
        return Ended(**dict(gathered))
    if run.config.harness.kill_switch:
        said = "harness.kill_switch was turned on while this round was under way."
        raise FindoutError("kill_switch", said, "Turn it off, or abandon the run with --reject.")
    shown = run.once("overrides", None, lambda: {"files": _present(store)})["files"]
    patch = run.ask(_ROLE, 1, Patch, lambda: _prompt(run, gathered.lessons, shown))
    rounds.save_part(store, gathered.round.round_id, "patch.json", patch.to_json())
    judging = Judging(run, gathered, shown, patch)
    round = run.part("judge", Round, lambda _: judging.judge(auto=auto, full_eval=full_eval))
    with store.lock("harness"):
        rounds.save(store, round)
        if round.is_live and round.patch_hash:
            rounds.note_tried(store, round)
    return Ended(
        ok=round.status != "rejected",
        next=f"git show {round.branch}, and then git merge {round.branch}"
        if round.branch
        else None,
        round=round,
        lessons=[each for each in gathered.lessons if each.id in patch.cited],
        notes=gathered.notes,
    )


def _prompt(run: Run, lessons: list[Lesson], present: dict[str, str]) -> str:
    config = run.config
    return _PROMPTS.render(
        _ROLE,
        lessons=lessons,
        present=present,
        targets=config.harness.allowed_targets,
        roles=OPEN_ROLES,
        skills=OPEN_SKILLS,
        settings={key: reduce(getattr, key.split("."), config) for key in overrides.OPEN_KEYS},
        folder=overrides.FOLDER,
        longest=overrides.LONGEST_ADVICE,
        earlier=[each for each in rounds.read_rounds(run.store) if each.is_live][-_EARLIER_SHOWN:],
    )


step(REVERT, needs="nothing", refuse=without_round)(revert)
