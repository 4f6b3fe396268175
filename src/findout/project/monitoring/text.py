"""Progress and drift in words, for the CLI and the server alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from findout.project.monitoring.progress import OpenCheck, Problem, Progress
from findout.project.monitoring.standing import Standing
from findout.store.text import count, one_line, shorten

if TYPE_CHECKING:
    from findout.project.monitoring.details import Dashboard, Health, PhaseDetail
    from findout.project.monitoring.drift import Drifted
    from findout.project.monitoring.reflections import Resolved

_MOST_PHASES = 12
_MOST_CHECKS = 8


def progress_lines(progress: Progress) -> list[str]:
    """In a long project, only the phases near the current one."""
    phases, checks = progress.phases, progress.deferred
    at = next((n for n, each in enumerate(phases) if not each.settled), len(phases))
    start = max(0, min(at - 2, len(phases) - _MOST_PHASES))
    shown = phases[start : start + _MOST_PHASES]
    left_out = {"phase": len(phases) - len(shown), "deferred check": len(checks) - _MOST_CHECKS}
    more = " and ".join(count(n, f"more {noun}") for noun, n in left_out.items() if n > 0)
    body = [*_phase_lines(shown), *_open_lines(progress, checks[:_MOST_CHECKS])]
    body += [f"`findout progress dashboard` shows {more}."] * bool(more)
    return _framed(progress, body)


def dashboard_lines(board: "Dashboard") -> list[str]:
    body = [*_phase_lines(board.phases), ""]
    met = sum(status.lower() in ("done", "complete") for status in board.requirements.values())
    if board.requirements:
        body.append(f"Requirements: {met} of {len(board.requirements)} marked done")
    body += [
        "Reflections: " + ", ".join(f"{n} {verdict}" for verdict, n in board.verdicts.items()),
        *_reflection_lines([each for each in board.reflections if each.verdict != "confirmed"]),
        _drift_line(board.drift),
    ]
    return _framed(board, [*body, *_open_lines(board, board.deferred)])


def phase_lines(detail: "PhaseDetail") -> list[str]:
    phase = detail.phase
    said = {"Goal": phase.goal, "Depends on": ", ".join(phase.depends_on), "Folder": detail.folder}
    lines = [f"Phase {phase.number}, {phase.name}: {phase.state}"]
    lines += [f"{label}: {value}" for label, value in said.items() if value]
    lines += [f"Succeeds when: {each}" for each in detail.success_criteria]
    for plan in detail.plans:
        note = plan.cause or (plan.commit and f"at {plan.commit[:10]}")
        lines.append(f"  {plan.id}  {plan.state:8} {plan.title}{f' ({note})' if note else ''}")
    for kind, ok in phase.checks.items():
        name = "Verification" if kind == "phase" else kind.capitalize()
        lines.append(f"{name}: {'passed' if ok else 'did not pass'}")
    if detail.reflections:
        lines.append("Reflections:" if "phase" in phase.checks else "Reflections, as claimed:")
    lines += [*_reflection_lines(detail.reflections), *map(_check_line, detail.deferred)]
    return [*lines, "", detail.why, *([f"Next: {detail.next}"] if detail.next else [])]


def health_lines(health: "Health") -> list[str]:
    counts = f"{count(len(health.problems), 'problem')}, {count(len(health.warnings), 'warning')}."
    warnings = (f"Warning: {each}" for each in health.warnings)
    return [*_problem_lines(health.problems), *warnings, counts]


def drift_lines(drifted: "Drifted") -> list[str]:
    lines = [_drift_line(drifted)]
    if not drifted.phases:
        return lines
    for part, weight in drifted.weights.items():
        value = "no data" if part in drifted.no_data else f"{getattr(drifted, part):.2f}"
        lines.append(f"  {part:10}  {value} (weight {weight:g})")
        lines += [
            f"    phase {each.phase}, {each.why}: {shorten(one_line(each.text), 120)}"
            for each in drifted.causes
            if each.part == part
        ]
    return [*lines, f"GRD's formula gives {drifted.grd.weighted:.3f}."]


def _drift_line(drifted: "Drifted") -> str:
    if not drifted.phases:
        return "Drift: no phase has a summary yet, so there is nothing to score."
    side, phases = "OVER" if drifted.exceeded else "within", ", ".join(drifted.phases)
    scored = f"phase{'s' * (len(drifted.phases) > 1)} {phases}"
    return (
        f"Drift: {drifted.weighted:.3f} in {scored}, {side} the threshold of {drifted.threshold:g}"
    )


def _framed(progress: Progress, body: list[str]) -> list[str]:
    name = " ".join((progress.project, progress.milestone)).removesuffix(" anonymous")
    claimed = f", {progress.claimed_percent}% claimed" * (
        progress.claimed_percent > progress.percent
    )
    head = [f"{name}: {progress.percent}% checked{claimed}"] if progress.phases else []
    lines = [*head, *body]
    return [
        *lines,
        *[""] * bool(lines),
        progress.why,
        *([f"Next: {progress.next}"] if progress.next else []),
        *(f"  or: {each}" for each in progress.optional),
    ]


def _phase_lines(phases: Sequence[Standing]) -> list[str]:
    titles = [f"{each.number:>3}  {shorten(one_line(each.name), 40)}" for each in phases]
    width = max(map(len, titles), default=0)
    return [
        f"{title:{width}}  {each.state:9}"
        + f"  {each.count('done')} of {count(len(each.plans), 'plan')} checked" * bool(each.plans)
        for title, each in zip(titles, phases, strict=True)
    ]


def _open_lines(progress: Progress, checks: Sequence[OpenCheck]) -> list[str]:
    return [
        *map(_check_line, checks),
        *(f"Run {each.status}: {each.next}" for each in progress.runs),
        *(f"Blocker: {each}" for each in progress.blockers),
        *(f"Warning: {each}" for each in progress.warnings),
        *_problem_lines(progress.problems),
    ]


def _check_line(check: OpenCheck) -> str:
    by = "" if check.command else ", for a person"
    return f"Deferred{by}: {check.id}, {shorten(one_line(check.description), 100)}"


def _problem_lines(problems: Sequence[Problem]) -> list[str]:
    return [f"Problem: {each.message} {each.next}" for each in problems]


def _reflection_lines(reflections: Sequence["Resolved"]) -> list[str]:
    lines = []
    for each in reflections:
        said = {"predicted": each.predicted_outcome, "actual": each.actual_outcome}
        said["evidence"] = "; ".join(each.evidence)
        lines.append(f"  {each.plan or f'phase {each.phase}'} {each.verdict}: {each.hypothesis}")
        lines += [f"    {label}: {text}" for label, text in said.items() if text]
    return lines
