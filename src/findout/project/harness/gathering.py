"""The start of a round: whether one is due, and on what evidence."""

from datetime import UTC, datetime, timedelta

from findout.project.harness import rounds
from findout.project.harness.effect import effect_of
from findout.project.harness.lessons import Lesson, mine
from findout.project.harness.rounds import Round
from findout.store.records import Record
from findout.store.text import count
from findout.store.workspace import Store


class Gathered(Record):
    """`round` is `skipped` or `gathered`. `notes` say what could not serve as evidence."""

    round: Round
    lessons: list[Lesson] = []
    notes: list[str] = []


def gather(store: Store, *, dry_run: bool = False) -> Gathered:
    """Writes nothing. A dry run spends nothing, so it need not wait its turn."""
    settings, now = store.config().harness, datetime.now(UTC)
    lessons: list[Lesson] = []
    notes: list[str] = []
    if settings.kill_switch:
        skipped: str | None = "harness.kill_switch is on."
    else:
        earlier = rounds.read_rounds(store)
        skipped = None if dry_run else _too_soon(earlier, now, settings.min_interval_hours)
    if not skipped:
        mined = mine(store)
        lessons = unanswered(store, mined.lessons, earlier)[: settings.max_evidence]
        notes = mined.notes
        if len(lessons) < (needed := min(settings.min_evidence, settings.max_evidence)):
            skipped = (
                f"{count(len(mined.traces), 'run')} gave {count(len(lessons), 'new lesson')}, and "
                f"a round needs {needed} (harness.min_evidence)."
            )
    round = Round(
        round_id=now.strftime(rounds.ID_FORM),
        status="skipped" if skipped else "gathered",
        detail=skipped or f"{count(len(lessons), 'lesson')}, and no patch yet.",
        evidence_count=len(lessons),
        created_at=now.isoformat(timespec="milliseconds"),
    )
    return Gathered(round=round, lessons=lessons, notes=notes)


def recorded(store: Store, gathered: Gathered, run: str | None = None) -> Gathered:
    """Under an id of its own, or the one that its run took just before a crash."""
    with store.lock("harness"):
        taken = (each.round_id for each in rounds.read_rounds(store, []) if run and each.run == run)
        name = next(taken, None) or _next_free_second(store, gathered.round.created)
        round = gathered.round.model_copy(update={"round_id": name, "run": run})
        rounds.save(store, round)
        if gathered.lessons:
            rounds.save_evidence(store, name, gathered.lessons)
    return gathered.model_copy(update={"round": round})


def _next_free_second(store: Store, at: datetime) -> str:
    while rounds.folder_of(store, name := at.strftime(rounds.ID_FORM)).exists():
        at += timedelta(seconds=1)
    return name


def unanswered(store: Store, lessons: list[Lesson], earlier: list[Round]) -> list[Lesson]:
    """Without those that a patch in effect cites, unless they have come up since."""
    answered: dict[str, datetime] = {}
    for round in earlier:
        if (effect := effect_of(store, round)) and not effect.until:
            entries = rounds.read_entries(store, round.round_id)
            answered |= {name: effect.since for each in entries for name in rounds.cited_by(each)}
    return [e for e in lessons if e.id not in answered or e.last_seen > answered[e.id]]


def _too_soon(earlier: list[Round], now: datetime, hours: float) -> str | None:
    last = max((e for e in earlier if e.patch_hash), key=lambda each: each.created, default=None)
    if hours and last and now < (due := last.created + timedelta(hours=hours)):
        return (
            f"After round {last.round_id}, the next is due at {due.astimezone(UTC):%Y-%m-%d %H:%M} "
            "UTC (harness.min_interval_hours)."
        )
    return None
