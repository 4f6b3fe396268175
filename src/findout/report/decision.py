"""A decision: what was chosen, its matrix, and the findings, verdicts and reviews under it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from findout.decision import record
from findout.decision.candidates import Claim
from findout.decision.desk import Desk
from findout.decision.record import Decided
from findout.decision.reviews import Review
from findout.decision.scoring import Matrix, matrix_of
from findout.decision.state import State, attempt
from findout.decision.status import Candidate, Status, status_of
from findout.decision.tables import number
from findout.report.shelf import Card, Shelf, grades_in_words
from findout.report.view import Subject, View, anchor
from findout.store.errors import FindoutError
from findout.store.sections import section
from findout.store.text import count, one_line

_WEAK_SCORES_NAMED = 2


@dataclass(frozen=True)
class Option:
    """Each claim comes with its finding, or with the anchor of its thread."""

    candidate: Candidate
    claims: list[tuple[Claim, Card | None, str | None]]
    notes: str

    @property
    def anchor(self) -> str:
        return anchor("candidate", self.candidate.slug)


@dataclass(frozen=True)
class Slider:
    most: str
    step: str


@dataclass(kw_only=True)
class DecisionView(View):
    """`no_matrix` says why the files give none now; `matrix` is then the one that was sealed."""

    state: Status
    decided: Decided | None
    chosen: str | None
    matrix: Matrix | None
    no_matrix: str | None
    slider: Slider | None
    options: list[Option]
    cards: dict[str, Card]
    reviews: list[tuple[Review, str]]


def decision_view(subject: Subject, shelf: Shelf) -> DecisionView:
    state = Desk(subject.store).state()
    status, decided = status_of(state), record.read_decision(state)
    sealed, now = attempt(lambda: record.read_seal(state)), attempt(lambda: matrix_of(state))
    seal = None if isinstance(sealed, FindoutError) else sealed
    matrix = now if isinstance(now, Matrix) else seal.matrix if seal else None
    matrix = matrix if matrix and matrix.ranked else None
    read = attempt(lambda: state.reviews)
    reviews = read if isinstance(read, list) else []
    cited = [
        *(name for c in (matrix.ranked if matrix else ()) for s in c.scores for name in s.findings),
        *(claim.finding for each in status.candidates for claim in each.claims if claim.finding),
    ]
    cards = {each.id: each for each in (*map(shelf.card, cited), *shelf.every_card())}
    named = (name for each in reviews for name in (*each.attested, *each.disputed))
    cards |= {name: shelf.card(name) for name in named}
    under = [cards[name] for name in dict.fromkeys(cited)]
    ranks = {each.slug: at for at, each in enumerate(matrix.ranked if matrix else ())}
    candidates = sorted(status.candidates, key=lambda each: ranks.get(each.slug, len(ranks)))
    return DecisionView(
        subject=subject,
        template="decision",
        title=status.question or status.name,
        status=status.phase if decided and state.project.has_reached("decided") else "undecided",
        gist=one_line(decided.decision) if decided else _so_far(matrix),
        sure=list(_how_sure(status, matrix, seal.chosen if seal else None, under)),
        state=status,
        decided=decided,
        chosen=seal.chosen if seal else None,
        matrix=matrix,
        no_matrix=now.message if isinstance(now, FindoutError) else None,
        slider=_slider(matrix) if matrix else None,
        options=[_option(state, each, shelf) for each in candidates],
        cards=cards,
        reviews=[(each, _remarks(each)) for each in reviews],
    )


def _option(state: State, candidate: Candidate, shelf: Shelf) -> Option:
    claims = [
        (
            claim,
            shelf.card(claim.finding) if claim.finding else None,
            shelf.thread(claim.thread, claim.workspace) if claim.thread else None,
        )
        for claim in candidate.claims
    ]
    notes = next(each.notes for each in state.candidates if each.slug == candidate.slug)
    return Option(candidate, claims, notes)


def _remarks(review: Review) -> str:
    parts = (section(review.text, heading) for heading in ("Findings", "Notes"))
    return "\n\n".join(filter(None, parts)) or re.sub(r"(?m)^(?:# |<!--).*", "", review.text)


def _slider(matrix: Matrix) -> Slider:
    """Far enough to pass each weight that changes the winner, unless that is very far."""
    heaviest = max(each.weight for each in matrix.criteria) or 1
    reach = max([2 * heaviest, *(f.to * 1.2 for f in matrix.flips if f.to < 5 * heaviest)])
    step = Decimal(10) ** math.floor(math.log10(reach / 20))
    return Slider(number(math.ceil(Decimal(str(reach)) / step) * step), number(step))


def _so_far(matrix: Matrix | None) -> str:
    if matrix is None:
        return "Not decided yet, and no candidate has been scored."
    leaders = [each.title for each in matrix.ranked if each.rank == 1]
    lead = "scores highest" if len(leaders) == 1 else "are tied"
    return f"Not decided yet. So far {' and '.join(leaders)} {lead}."


def _how_sure(
    status: Status, matrix: Matrix | None, chosen: str | None, under: list[Card]
) -> Iterator[str]:
    yield from (f"{each.note}." for each in status.timeline if each.phase == "superseded")
    if matrix:
        yield from _lead(matrix, chosen)
        for weak in matrix.weak[:_WEAK_SCORES_NAMED]:
            yield f"The lead leans on {weak.criterion}, where {weak.candidate}'s score {weak.why}."
        if more := matrix.weak[_WEAK_SCORES_NAMED:]:
            yield f"It leans on {count(len(more), 'more weak score')}, marked in the matrix."
    if under:
        yield f"Scores and claims cite {count(len(under), 'finding')}: {grades_in_words(under)}"
    elif matrix:
        yield "No score cites a finding, so the scores are opinions."
    yield from (f"{each.reviewer} disputes finding {each.finding}." for each in status.disputes[:5])
    if not status.reviewers:
        yield "Nobody has reviewed it."


def _lead(matrix: Matrix, chosen: str | None) -> Iterator[str]:
    first, *others = matrix.ranked
    for each in matrix.ranked:
        if each.slug == chosen and each.rank != 1:
            yield f"{each.title} was chosen, but is {record.place_of(each, matrix)}."
    if not others:
        yield f"Only {first.title} has scores, so nothing was compared."
    elif not matrix.margin:
        leaders = " and ".join(each.title for each in matrix.ranked if each.rank == 1)
        yield f"{leaders} tie at {number(first.total)}, so the scores do not settle it."
    else:
        totals = f"{number(first.total)} to {number(others[0].total)}"
        lead = f"{first.title} leads {others[0].title} by {totals}."
        for flip in matrix.flips[:1]:
            way = "rose" if flip.change > 0 else "fell"
            yield (
                f"{lead} {flip.winner} would win if the weight of {flip.criterion} {way} from "
                f"{number(flip.weight)} past {flip.to:.3g}."
            )
        if not matrix.flips:
            yield f"{lead} No change of any one weight would overturn that."
