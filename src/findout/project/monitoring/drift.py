"""How far recent work has moved from the project's goal, its constraints and its vocabulary."""

import re
import sys
from collections.abc import Sequence
from pathlib import PurePosixPath
from statistics import fmean
from typing import Literal

from findout.project.files import pages
from findout.project.files.charter import Project, read_project, read_requirements
from findout.project.files.layout import Layout
from findout.project.files.plan import read_plans
from findout.project.files.reports import read_summary
from findout.project.files.roadmap import Phase, Roadmap, read_roadmap
from findout.project.monitoring import overlap
from findout.project.monitoring.intent import Intent, banned_by, mentions, terms
from findout.project.monitoring.overlap import Work
from findout.store.drift_config import Drift
from findout.store.records import Record
from findout.store.workspace import Store

Part = Literal["goal", "constraint", "ontology"]

_FIRST_PHASES = 3
_NO_LIBRARIES = re.compile(
    r"(?i)(?:standard library|stdlib) only|only (?:\w+ ){0,2}(?:standard library|stdlib)"
    r"|(?:no|zero) (?:[\w-]+ ){0,2}(?:dependencies|libraries|packages)"
)
_LANGUAGES = {
    f".{ending}": language
    for language, endings in {
        "python": "py",
        "javascript": "js jsx mjs",
        "typescript": "ts tsx",
        "rust": "rs",
        "golang": "go",
        "java": "java",
        "ruby": "rb",
        "c or c++": "c h cc cpp hpp",
    }.items()
    for ending in endings.split()
}


class Cause(Record):
    part: Part
    phase: str
    why: str
    text: str


class Score(Record):
    goal: float
    constraint: float
    ontology: float
    weighted: float
    exceeded: bool


class Drifted(Score):
    """`phases` are those that were scored. `no_data` names the parts that are 0 for lack of it."""

    threshold: float
    weights: dict[Part, float]
    phases: list[str]
    no_data: list[Part]
    causes: list[Cause]
    grd: Score


def drift(store: Store) -> Drifted:
    layout = Layout.of(store)
    return drift_in(layout, read_roadmap(layout))


def drift_in(layout: Layout, roadmap: Roadmap) -> Drifted:
    """Only the first and the latest phases are read, so it costs the same in a long project."""
    settings, folders = layout.store.config().drift, layout.folders
    worked = [p for p in roadmap.phases if p.number in folders and folders[p.number].has("SUMMARY")]
    first = [_work(layout, each) for each in worked[:_FIRST_PHASES]]
    recent = [_work(layout, each) for each in worked[-settings.recent_phases :]]
    project = read_project(layout) if layout.project.exists() else None
    requirements = read_requirements(layout)
    intents = [
        Intent(project, each.phase, requirements, read_plans(folders[each.phase.number]))
        for each in recent
    ]
    earlier = [each for each in first if each not in recent] or first[:1]
    named = terms(project.text if project else "", *(each.phase.text for each in first + recent))
    causes: list[Cause] = []
    parts: dict[Part, float | None] = {
        "goal": _goal(recent, intents, project, causes),
        "constraint": _constraint(recent, project, causes),
        "ontology": _ontology(earlier, list(zip(recent, intents, strict=True)), named, causes),
    }
    return Drifted(
        **dict(_score([value or 0 for value in parts.values()], settings)),
        threshold=settings.threshold,
        weights=dict(zip(parts, _weights(settings), strict=True)),
        phases=[each.phase.number for each in recent],
        no_data=[part for part, value in parts.items() if value is None],
        causes=causes,
        grd=_score(overlap.parts(first, recent), settings),
    )


def _weights(settings: Drift) -> tuple[float, float, float]:
    return settings.goal_weight, settings.constraint_weight, settings.ontology_weight


def _score(parts: Sequence[float], settings: Drift) -> Score:
    total = sum(part * weight for part, weight in zip(parts, _weights(settings), strict=True))
    goal, constraint, ontology, weighted = (round(each, 3) for each in (*parts, total))
    exceeded = weighted > settings.threshold
    return Score(
        goal=goal, constraint=constraint, ontology=ontology, weighted=weighted, exceeded=exceeded
    )


def _work(layout: Layout, phase: Phase) -> Work:
    folder = layout.folders[phase.number]
    summaries = {path.name: read_summary(path) for path in folder.documents("SUMMARY")}
    reports = {name: each.text for name, each in summaries.items()}
    reports |= {path.name: pages.read_whole(path) for path in folder.documents("VERIFICATION")}
    return Work(phase, tuple(summaries.values()), reports)


def _accomplishments(work: Work) -> list[str]:
    sections = (each.accomplishments for each in work.summaries)
    return [
        " ".join(item.split())
        for text in filter(None, sections)
        for item in pages.items(text) or re.split(r"(?<=[.!?])\s+", text)
    ]


def _excluded(text: str, project: Project | None) -> list[str]:
    return [each for each in project.out_of_scope if mentions(text, each)] if project else []


def _goal(
    recent: list[Work], intents: list[Intent], project: Project | None, causes: list[Cause]
) -> float | None:
    """The worst recent phase, since a mean would let two good phases hide a bad one."""
    scores = []
    for work, intent in zip(recent, intents, strict=True):
        distances = intent.distances(_accomplishments(work)) if intent.goal else {}
        distances |= {text: 1 for text in distances if _excluded(text, project)}
        scores += [fmean(distances.values())] if distances else []
        for text, distance in distances.items():
            why = "no link to the phase's goal" if distance == 1 else "a weak link to the goal"
            why = "out of scope" if _excluded(text, project) else why
            if distance:
                causes.append(Cause(part="goal", phase=work.phase.number, why=why, text=text))
    return max(scores, default=None)


def _constraint(recent: list[Work], project: Project | None, causes: list[Cause]) -> float | None:
    """One broken constraint is enough for 1. Hedges add up."""
    broken = False
    for work in recent:
        against = _breaches(work, project) if project else []
        broken = broken or bool(against)
        against += [(f"a hedge at {name}:{line}", text) for name, line, text in work.hedges]
        number = work.phase.number
        causes += [Cause(part="constraint", phase=number, why=w, text=t) for w, t in against]
    return None if not recent else 1 if broken else overlap.hedging(recent)


def _breaches(work: Work, project: Project) -> list[tuple[str, str]]:
    libraries = [item for each in work.summaries for item in each.libraries]
    outside = [
        item
        for item in libraries
        if re.split(r"[^\w-]", item.lower())[0] not in sys.stdlib_module_names
        and not re.search(r"(?i)\b(?:none|stdlib|standard library|built-?in)\b", item)
    ]
    said = [*_accomplishments(work), *libraries]
    found = [(f"out of scope: {each}", text) for text in said for each in _excluded(text, project)]
    for rule in project.constraints:
        if _NO_LIBRARIES.search(rule):
            texts = outside
        else:
            texts = [text for text in said if any(mentions(text, b) for b in banned_by(rule))]
        found += [(f"against the constraint: {rule}", text) for text in texts]
    return found


def _concepts(work: Work) -> set[str]:
    endings = (PurePosixPath(name).suffix for each in work.summaries for name in each.files)
    return work.stack | {_LANGUAGES[ending] for ending in endings if ending in _LANGUAGES}


def _ontology(
    earlier: list[Work],
    recent: list[tuple[Work, Intent]],
    named: frozenset[str],
    causes: list[Cause],
) -> float | None:
    """The share of libraries, patterns and languages that are new, and that no goal called for."""
    then = {concept for each in earlier for concept in _concepts(each)}
    later = [(work, intent) for work, intent in recent if work not in earlier]
    now = {concept for work, _ in later for concept in _concepts(work)}
    if not now:
        return None
    familiar, foreign = named | terms(*then), {}
    for work, intent in later:
        for concept in sorted(_concepts(work) - then):
            if terms(concept).isdisjoint(familiar | intent.goal | intent.planned):
                foreign[concept] = work.phase.number
    why = "new, and in no goal or plan that serves one"
    causes += [Cause(part="ontology", phase=n, why=why, text=text) for text, n in foreign.items()]
    return len(foreign) / len(then | now)
