"""Where a decision stands, where its phase and its files disagree, and what to do next."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from findout.decision import gates, record, reviews
from findout.decision.candidates import VERDICTS, CandidateFile, Claim
from findout.decision.reviews import Dispute
from findout.decision.state import State, attempt
from findout.evidence.grades import GRADES, STATUSES
from findout.evidence.listing import Row
from findout.evidence.policy import Policy, policy_of
from findout.evidence.selection import file_problems
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import shorten

_LATEST_FINDINGS = 20
_MOST_PROBLEMS = 20


class Candidate(Record):
    slug: str
    title: str
    verdict: str
    description: str
    claims: list[Claim]
    is_scored: bool

    @property
    def open_claims(self) -> list[Claim]:
        return [each for each in self.claims if each.result is None]


class Event(Record):
    date: str
    phase: str
    note: str


class Status(Record):
    """`grades` counts findings by what they earn. `latest` are rows of the list of findings."""

    id: str
    name: str
    question: str
    context: str
    phase: str
    evidence_policy: Policy
    criteria_locked: bool
    reviewers: list[str]
    disputes: list[Dispute]
    open_claims: int
    findings: int
    grades: dict[str, int]
    latest: list[str]
    candidates: list[Candidate]
    timeline: list[Event]
    problems: list[str]
    next: str


def status_of(state: State) -> Status:
    project, rows = state.project, [row for row in state.rows if not row.damage]
    candidates = [candidate_view(state, each) for each in state.candidates]
    grades = Counter(row.grade for row in rows)
    problems = list(
        dict.fromkeys([*_disagreements(state, candidates), *_finding_problems(state.rows)])
    )
    logged, disputes = attempt(lambda: state.reviews), attempt(lambda: state.disputes)
    next_step = attempt(partial(_next, state))
    return Status(
        id=project.get("id"),
        name=project.name,
        question=project.get("question"),
        context=project.get("context"),
        phase=project.phase,
        evidence_policy=policy_of(project.root),
        criteria_locked=attempt(lambda: state.is_locked) is True,
        reviewers=list(dict.fromkeys(r.reviewer for r in logged if r.counts))
        if isinstance(logged, list)
        else [],
        disputes=disputes if isinstance(disputes, list) else [],
        open_claims=sum(len(each.open_claims) for each in candidates),
        findings=len(rows),
        grades={grade: grades[grade] for grade in reversed(GRADES) if grades[grade]},
        latest=[shorten(row.line, 200) for row in rows[-_LATEST_FINDINGS:]],
        candidates=candidates,
        timeline=timeline_of(state),
        problems=at_most(problems, _MOST_PROBLEMS),
        next=_as_advice(next_step) if isinstance(next_step, FindoutError) else next_step,
    )


def candidate_view(state: State, file: CandidateFile) -> Candidate:
    return Candidate(
        slug=file.slug,
        title=file.title,
        verdict=file.verdict,
        description=file.description,
        claims=list(gates.claims_of(state, file)),
        is_scored=bool(file.score_rows),
    )


def timeline_of(state: State) -> list[Event]:
    events = [
        Event(**{key: str(each.get(key) or "") for key in Event.model_fields})
        for each in state.project.listed("transitions")
    ]
    for each in reversed(state.project.listed("criteria_unlocks")):
        at, date, reason = (each.get(key) for key in ("after_transitions", "date", "reason"))
        unlock = Event(date=str(date), phase="criteria unlocked", note=str(reason))
        events.insert(at if isinstance(at, int) else len(events), unlock)
    return events


def _finding_problems(rows: list[Row]) -> Iterator[str]:
    yield from file_problems(rows)
    for row in rows:
        if row.problem:
            yield f"Finding {row.id} says {row.evidence}, but counts as {row.grade}: {row.problem}."
        if row.status not in STATUSES and not row.damage:
            yield f"Finding {row.id} has the unknown status {row.status!r}."


def at_most(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"And {len(lines) - most:,} more."]


def _disagreements(state: State, candidates: list[Candidate]) -> Iterator[str]:
    project = state.project
    yield from (f"Damaged, and left out: {e.message}" for e in state.damaged_candidates.values())
    for each in candidates:
        if each.verdict not in VERDICTS:
            yield f"The candidate {each.slug} has the unknown verdict {each.verdict!r}."
    for check in (_about_criteria, _about_review, _about_decision):
        found = attempt(partial(list[str], check(state)))
        yield from [found.message] if isinstance(found, FindoutError) else found
    if project.has_reached("criteria") and not state.rows:
        yield f"The phase is {project.phase}, but there is no finding."
    if project.has_reached("locked") and not candidates:
        yield f"The phase is {project.phase}, but there is no candidate."
    if project.phase == "decided" and (
        provisional := [each.slug for each in candidates if each.verdict == "provisional"]
    ):
        yield f"It is decided, but these verdicts are still provisional: {', '.join(provisional)}."


def _about_criteria(state: State) -> Iterator[str]:
    project = state.project
    was_unlocked = bool(project.listed("criteria_unlocks"))
    if not state.is_locked:
        if project.has_reached("locked") and not was_unlocked:
            yield f"The phase is {project.phase}, but the criteria are not locked."
        return
    if not project.has_reached("locked"):
        yield f"The criteria are locked, but the phase is {project.phase}."
    gates.locked_criteria(state)
    for each in state.candidates:
        if isinstance(found := attempt(partial(gates.standing_scores, state, each)), FindoutError):
            yield f"Scores that do not count. {found.message}"
    is_scored = any(each.score_rows for each in state.candidates)
    if project.has_reached("scored") and not is_scored and not was_unlocked:
        yield f"The phase is {project.phase}, but no candidate has scores."


def _about_review(state: State) -> Iterator[str]:
    if state.project.has_reached("reviewed") and not any(each.counts for each in state.reviews):
        yield f"The phase is {state.project.phase}, but no review with a reviewer says anything."
    if any(each.claims for each in state.reviews) and (
        reworded := reviews.reworded_since_attested(state.reviews, state.rows_by_id)
    ):
        yield f"Reworded since a review attested it: {', '.join(at_most(reworded, 10))}."


def _about_decision(state: State) -> Iterator[str]:
    phase, is_decided = state.project.phase, state.project.has_reached("decided")
    if is_decided != state.path(record.FILE).exists():
        yield f"The phase is {phase}, but {record.FILE} {'is missing' if is_decided else 'exists'}."
    if is_decided:
        yield from (f"{name} still reads as a draft." for name in record.unfilled_drafts(state))
        if changed := record.changed_since_decision(state):
            yield f"Changed since the decision: {', '.join(at_most(changed, 10))}."
        if isinstance(found := attempt(partial(gates.require_a_finding, state)), FindoutError):
            yield found.message


def _as_advice(error: FindoutError) -> str:
    why = re.sub(r"^Gate \w+: ", "", error.message)
    return f"{why[:1].upper()}{why[1:]} {error.next}"


def _next(state: State) -> str:
    """A gate that stands in the way raises, with its own next call."""
    spell, phase = state.spell, state.project.phase
    if state.project.has_reached("decided"):
        is_over = phase == "superseded"
        return (
            "Nothing: it is superseded." if is_over else f"Write it up: {spell('research_brief')}"
        )
    running = [each for each in state.candidates if each.verdict != "eliminated"]
    if not state.rows and not state.candidates:
        return f"Record what is known: {spell('finding_create', title='TITLE', claim='CLAIM')}"
    if not running:
        return f"Name each option: {spell('candidate_create', title='TITLE')}"
    gates.locked_criteria(state)
    gates.require_review(state)
    for each in running:
        if not gates.standing_scores(state, each):
            gates.require_no_open_claim(state, each)
            return f"Score {each.slug} from 0 to 10: {gates.score_call(state, each.slug)}"
    gates.require_ready_to_decide(state)
    decide = spell("project_decide", decision="DECISION", rationale="WHY", candidate="SLUG")
    return f"Read {spell('scoring_matrix_generate')}, then {decide}"
