"""Undoing a round's commit with another."""

from findout.project.harness import rounds
from findout.project.harness.effect import effect_of
from findout.project.harness.outcome import Ended
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk, message_for
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.workspace import Store


def without_round(store: Store, round_id: str) -> Data:
    """The tip, and its tree without the round's commit."""
    round, trunk = rounds.read_round(store, round_id), Trunk.of(store)
    effect, tip = effect_of(store, round), trunk.tip()
    if effect is None or effect.until:
        cause = "was reverted already" if effect else f"is {round.status}, and not in this branch"
        waits = round.branch and not effect
        raise FindoutError(
            "nothing_to_revert",
            f"Round {round_id} {cause}.",
            f"To drop it: git branch -D {round.branch}"
            if waits
            else "See `findout harness status`.",
        )
    touched = trunk.repository.changes(f"{effect.commit}^", effect.commit)
    if round.files and len(touched) > len(round.files):
        raise FindoutError(
            "squashed",
            f"Round {round_id} was squashed into {effect.commit[:12]}, which holds other work too.",
            f"Restore its files by hand: {', '.join(round.files)}.",
        )
    inverse = trunk.repository.diff(effect.commit, f"{effect.commit}^")
    try:
        tree = trunk.repository.with_patch(tip, inverse)
    except FindoutError:
        raise FindoutError(
            "conflict",
            f"The files of round {round_id} have been changed since, so nothing was reverted.",
            f"Revert the later rounds first, or do it by hand: git revert {effect.commit[:12]}",
        ) from None
    return {"base": tip, "tree": tree, "reverts": effect.commit}


def revert(run: Run, round_id: str) -> Ended:
    store, trunk = run.store, Trunk.for_run(run)

    def commit() -> Data:
        undone = without_round(store, round_id)
        body = f"This reverts commit {undone['reverts']}."
        message = message_for(run, f"Revert harness round {round_id}", body)
        made = trunk.commit(run, undone["tree"], undone["base"], message)
        return {"base": undone["base"], "commit": made}

    made, round = run.once("reverted", None, commit), rounds.read_round(store, round_id)
    try:
        trunk.advance(run, made["base"], made["commit"])
    except (
        FindoutError
    ) as error:  # ends the run, so that the next starts from the tip as it is then
        said = f"Nothing was reverted: {error.message}"
        return Ended(ok=False, round=round.model_copy(update={"detail": said}), next=error.next)
    said = f"The commit {made['commit'][:12]} undoes it."
    round = round.model_copy(update={"status": "reverted", "detail": said})
    with store.lock("harness"):
        rounds.save(store, round)
    return Ended(round=round)
