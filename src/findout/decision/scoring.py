"""The weighted ranking, how easily it would change, and what its lead rests on."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

from findout.decision import gates
from findout.decision.candidates import Score
from findout.decision.criteria import Criterion
from findout.decision.state import State, attempt
from findout.evidence.grades import WITHDRAWN, is_strong
from findout.store.errors import FindoutError
from findout.store.records import Record


class Ranked(Record):
    """`total` is the sum of weight x score. Equal totals share a `rank`. One with no rank is
    unscored, or `problem` says why its scores do not count."""

    slug: str
    title: str
    verdict: str
    scores: list[Score]
    total: float
    rank: int | None = None
    problem: str | None = None

    def score(self, criterion: str) -> Score | None:
        return next((each for each in self.scores if each.criterion == criterion), None)


class Flip(Record):
    """Past the weight `to`, with the others unchanged, `winner` comes first."""

    criterion: str
    weight: float
    to: float
    change: float
    winner: str


class WeakScore(Record):
    """A score on a criterion where the first leads the second, by `lead` weighted points."""

    candidate: str
    criterion: str
    lead: float
    why: str


class Matrix(Record):
    """`flips` has the smallest change of each weight that changes the winner, smallest first."""

    criteria: list[Criterion]
    candidates: list[Ranked]
    margin: float | None = None
    flips: list[Flip] = []
    weak: list[WeakScore] = []

    @property
    def ranked(self) -> list[Ranked]:
        return [each for each in self.candidates if each.rank]


def matrix_of(state: State) -> Matrix:
    criteria, found = gates.locked_criteria(state), []
    for each in state.candidates:
        read = attempt(partial(gates.standing_scores, state, each))
        scores, problem = ([], read.message) if isinstance(read, FindoutError) else (read, None)
        found.append(
            Ranked(
                slug=each.slug,
                title=each.title,
                verdict=each.verdict,
                scores=scores,
                total=0,
                problem=problem,
            )
        )
    matrix = rank(criteria, found)
    return matrix.model_copy(update={"weak": list(_weak_scores(state, matrix))})


def rank(criteria: Sequence[Criterion], candidates: Sequence[Ranked]) -> Matrix:
    totals = {
        each.slug: weighted_total(each.scores, criteria) for each in candidates if each.scores
    }
    ranked = [
        each.model_copy(
            update={
                "total": float(totals[each.slug]),
                "rank": 1 + sum(other > totals[each.slug] for other in totals.values()),
            }
        )
        for each in sorted((c for c in candidates if c.scores), key=lambda c: -totals[c.slug])
    ]
    margin = totals[ranked[0].slug] - totals[ranked[1].slug] if len(ranked) > 1 else None
    flips = filter(None, (_flip(each, criteria, ranked) for each in criteria)) if margin else ()
    return Matrix(
        criteria=list(criteria),
        candidates=[*ranked, *(each for each in candidates if not each.scores)],
        margin=None if margin is None else float(margin),
        flips=sorted(flips, key=lambda flip: abs(flip.change)),
    )


def _exact(value: float) -> Decimal:
    return Decimal(str(value))


def _value(candidate: Ranked, criterion: Criterion) -> Decimal:
    score = candidate.score(criterion.name)
    return _exact(score.value if score else 0)


def weighted_total(scores: Sequence[Score], criteria: Sequence[Criterion]) -> Decimal:
    weights = {each.name: _exact(each.weight) for each in criteria}
    return sum((weights[each.criterion] * _exact(each.value) for each in scores), Decimal())


def _flip(
    criterion: Criterion, criteria: Sequence[Criterion], ranked: Sequence[Ranked]
) -> Flip | None:
    """Totals are linear in a weight, so each rival draws level at one value of it."""
    first, weight, changes = ranked[0], _exact(criterion.weight), []
    for rival in ranked[1:]:
        if ahead := _value(first, criterion) - _value(rival, criterion):
            change = (
                weighted_total(rival.scores, criteria) - weighted_total(first.scores, criteria)
            ) / ahead
            if weight + change > 0:
                changes.append((abs(change), -abs(ahead), change, rival.title))
    if not changes:
        return None
    *_, change, winner = min(changes)
    return Flip(
        criterion=criterion.name,
        weight=criterion.weight,
        to=float(weight + change),
        change=float(change),
        winner=winner,
    )


def _weak_scores(state: State, matrix: Matrix) -> Iterator[WeakScore]:
    if not matrix.margin:
        return
    pair = matrix.ranked[:2]
    leads = {
        each.name: _exact(each.weight) * (_value(pair[0], each) - _value(pair[1], each))
        for each in matrix.criteria
    }
    for name, lead in sorted(leads.items(), key=lambda item: -item[1]):
        for candidate in pair if lead > 0 else ():
            if why := _weakness(state, candidate.score(name)):
                yield WeakScore(
                    candidate=candidate.title, criterion=name, lead=float(lead), why=why
                )


def _weakness(state: State, score: Score | None) -> str | None:
    if score is None or not score.findings:
        return "cites no finding" if score else "is missing, and counts as 0"
    disputed, reasons = {each.finding for each in state.disputes}, []
    for name in score.findings:
        row = state.rows_by_id.get(name)
        if row is None or name in disputed:
            reasons.append(f"{name} ({'disputed' if row else 'missing'})")
        elif row.status in WITHDRAWN:
            reasons.append(f"{name} ({row.status})")
        elif not is_strong(row.grade):
            reasons.append(f"{name} ({row.grade})")
        elif row.asserted:
            reasons.append(f"{name} (asserted)")
        else:
            return None
    return f"cites only {', '.join(reasons)}"
