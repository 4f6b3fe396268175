"""Where the harness stands: its rounds, and the overrides that are in effect."""

from collections.abc import Iterator
from pathlib import Path

from findout.agents.prompting import roles
from findout.project.harness import rounds
from findout.project.harness.effect import effect_of
from findout.project.harness.rounds import Round
from findout.store import overrides
from findout.store.records import Record, did_you_mean
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

_PACKAGE = Path(__file__).parents[2]
_ROUNDS_SHOWN = 20


class Standing(Record):
    """Newest first. A round's status here follows git, whoever merged or reverted it."""

    autonomy: str
    kill_switch: bool
    rounds: list[Round]
    overrides: list[str]
    notes: list[str]

    def lines(self) -> Iterator[str]:
        yield f"Autonomy: {self.autonomy}." + " The kill switch is on." * self.kill_switch
        if not self.rounds:
            yield "No rounds yet. `findout harness round --dry-run` shows the lessons."
        for each in self.rounds[:_ROUNDS_SHOWN]:
            said = one_line(
                f"{each.summary.removesuffix('.')}. " * bool(each.summary) + (each.detail or "")
            )
            yield f"{each.round_id}  {each.status:9}  {shorten(said, 300)}"
        if earlier := len(self.rounds[_ROUNDS_SHOWN:]):
            yield f"--json lists {earlier} more."
        if self.overrides:
            yield from ("Overrides:", *(f"  {path}" for path in self.overrides))
        yield from self.notes


def status(store: Store) -> Standing:
    settings, notes = store.config().harness, list[str]()
    found = [_as_in_git(store, each) for each in rounds.read_rounds(store, notes)]
    files = (path for path in (store.root / overrides.FOLDER).rglob("[!.]*") if path.is_file())
    paths, known = sorted(map(store.portable, files)), _known_overrides()
    notes += [
        f"{path} has no effect: it is for no role or skill{did_you_mean(path, known)}."
        for path in paths
        if path not in known
    ]
    return Standing(
        autonomy=settings.autonomy,
        kill_switch=settings.kill_switch,
        rounds=found[::-1],
        overrides=[path for path in paths if path in known],
        notes=notes,
    )


def _as_in_git(store: Store, round: Round) -> Round:
    if (effect := effect_of(store, round)) is None:
        return round
    became = "reverted" if effect.until else "applied"
    if became == round.status:
        return round
    said = f"It was {'reverted' if effect.until else 'merged'} with git."
    return round.model_copy(update={"status": became, "applied_sha": effect.commit, "detail": said})


def _known_overrides() -> set[str]:
    return {
        overrides.SETTINGS,
        *(overrides.advice_path("prompts", role) for role in roles()),
        *(overrides.advice_path("skills", p.stem) for p in _PACKAGE.glob("server/skills/*.md")),
    }
