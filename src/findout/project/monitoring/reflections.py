"""What each plan predicted and what came of it, and making a dead end of what was falsified."""

from collections import Counter
from dataclasses import asdict
from typing import Literal

from findout.project.files.layout import Layout, PhaseFolder, padded
from findout.project.files.pages import read_whole
from findout.project.files.reports import VERDICTS, read_reflections
from findout.project.files.roadmap import read_roadmap
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

NOTHING_FALSIFIED = "No hypothesis of that phase was falsified."

_LONGEST = 2000


class Resolved(Record):
    phase: str
    plan: str
    hypothesis: str
    predicted_outcome: str
    actual_outcome: str
    verdict: str
    evidence: tuple[str, ...]


class Promotion(Record):
    """`preview` is the entry. One that is `known` was promoted before, and is left alone."""

    action: Literal["created", "updated", "known", "would_create", "would_update", "skipped"]
    hypothesis: str
    slug: str = ""
    preview: str = ""
    reason: str = ""


class Promoted(Record):
    phase: str
    dry_run: bool
    preview: str
    entries: list[Promotion]

    @property
    def lines(self) -> list[str]:
        lines = []
        for each in self.entries:
            lines += {
                "created": [f"Added the dead end {each.slug}."],
                "updated": [f"Added this phase's evidence to the dead end {each.slug}."],
                "known": [f"The dead end {each.slug} already has this phase."],
                "would_create": ["This entry would be added to DEAD-ENDS.md:", "", each.preview],
                "would_update": [f"The dead end {each.slug} would gain this phase's evidence."],
                "skipped": [f"Not promoted, since {each.reason}: {each.hypothesis}"],
            }[each.action]
        if any(each.action.startswith("would") for each in self.entries):
            setting = "findout settings set research_gates.auto_promote_falsified true"
            lines += ["", f"This was a dry run. To write such entries: {setting}"]
        return lines


def reflections_of(folder: PhaseFolder) -> list[Resolved]:
    if not folder.has("VERIFICATION"):
        return []
    found = read_reflections(read_whole(folder.document("VERIFICATION")))
    return [Resolved(phase=folder.number, **asdict(each)) for each in found]


def all_reflections(layout: Layout) -> list[Resolved]:
    return [each for folder in layout.folders.values() for each in reflections_of(folder)]


def tally(reflections: list[Resolved]) -> dict[str, int]:
    counts = Counter(each.verdict for each in reflections)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def promote_from_phase(store: Store, number: str, *, dry_run: bool = False) -> Promoted:
    """It writes only where a person has set `auto_promote_falsified`."""
    layout = Layout.of(store)
    folder = layout.folder(read_roadmap(layout).phase(number).number)
    if not (reflections := reflections_of(folder)):
        raise FindoutError(
            "no_reflection",
            f"Phase {folder.number} has no VERIFICATION.md with a Reflection.",
            f"Run `findout verify-phase {folder.number}`.",
        )
    return promote(store, folder.number, reflections, dry_run=dry_run)


def promote(
    store: Store, number: str, reflections: list[Resolved], *, dry_run: bool = False
) -> Promoted:
    dry_run = dry_run or not store.config().research_gates.auto_promote_falsified
    entries = [_promote(store, e, dry_run) for e in reflections if e.verdict == "falsified"]
    preview = "\n\n".join(each.preview for each in entries if each.preview)
    return Promoted(phase=number, dry_run=dry_run, preview=preview, entries=entries)


def _promote(store: Store, reflection: Resolved, dry_run: bool) -> Promotion:
    from findout.memory import dead_ends, operations  # which `progress` does not need

    approach, phase = shorten(one_line(reflection.hypothesis), _LONGEST), padded(reflection.phase)
    if not approach or not (reflection.actual_outcome or reflection.evidence):
        reason = "nothing says what refuted it" if approach else "it has no hypothesis"
        return Promotion(action="skipped", hypothesis=approach, reason=reason)
    condition = {"predicted": reflection.predicted_outcome, "actual": reflection.actual_outcome}
    said = [f"{label}: {text}" for label, text in condition.items() if text]
    evidence = tuple(shorten(one_line(each), _LONGEST) for each in (*said, *reflection.evidence))
    known = operations.filed_as(store, approach)
    if known and not {phase, reflection.phase}.isdisjoint(known.sources):
        return Promotion(action="known", hypothesis=approach, slug=known.slug)
    new = dead_ends.DeadEnd(approach=approach, sources=(phase,), evidence=evidence)
    ((name, preview),) = dead_ends.written(store, [new], today()).items()
    if not dry_run:
        operations.add(store, approach, phase, evidence)
    if known:
        name = known.slug
        return Promotion(
            action="would_update" if dry_run else "updated", hypothesis=approach, slug=name
        )
    return Promotion(
        action="would_create" if dry_run else "created",
        hypothesis=approach,
        slug=name,
        preview=preview,
    )
