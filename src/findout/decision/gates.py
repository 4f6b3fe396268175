"""The process gates. They read the files and never trust the phase, so they hold for hand edits.

Each refusal names its gate and the call that comes next.
"""

from collections.abc import Iterator
from functools import partial

from findout.decision import criteria
from findout.decision.candidates import FIRST_CLAIM, CandidateFile, Claim, Score, score_in
from findout.decision.criteria import Criterion
from findout.decision.state import State, attempt
from findout.evidence.calls import NUMBER
from findout.evidence.grades import WITHDRAWN, is_strong
from findout.evidence.policy import policy_of
from findout.evidence.sources import weigh_thread
from findout.store.errors import FindoutError
from findout.store.text import count, shorten


def refusal(gate: str, why: str, next_call: str) -> FindoutError:
    return FindoutError(f"gate_{gate}", f"Gate {gate}: {why}.", next_call)


def require_unlocked(state: State) -> None:
    if state.is_locked:
        unlock = state.spell("criteria_unlock", reason="WHY")
        raise refusal("criteria_locked", "the criteria are locked", f"{unlock} voids the scores.")


def locked_criteria(state: State) -> list[Criterion]:
    if not state.is_locked:
        _ = state.criteria
        raise refusal(
            "criteria_locked", "the criteria are not locked", state.spell("criteria_lock")
        )
    now = attempt(lambda: state.criteria)
    if not state.seal:
        return state.criteria
    if isinstance(now, FindoutError) or criteria.seal_of(now) != state.seal:
        were = criteria.in_words(criteria.recorded_criteria(state.sealed.get("criteria")))
        raise refusal(
            "criteria_seal",
            "the criteria's names or weights were edited after the lock"
            + (f"; they were {were}" if were else ""),
            f"Put .research/{criteria.FILE} back as it was. Or call "
            f"{state.spell('criteria_unlock', reason='WHY')}, which voids the scores.",
        )
    if not state.says_locked:
        raise refusal(
            "criteria_locked",
            "the criteria were sealed, but their file no longer says that they are locked",
            state.spell("criteria_lock"),
        )
    return now


def require_review(state: State) -> None:
    if not any(review.counts for review in state.reviews):
        why = "scoring needs a review, by a named reviewer, that says something"
        raise refusal(
            "peer_review", why, state.spell("peer_review_log", reviewer="NAME", findings=["REMARK"])
        )
    if disputes := state.disputes:
        first = disputes[0].finding
        attest = state.spell(
            "peer_review_log", reviewer="NAME", findings=["WHY"], attestations={first: "ATTESTED"}
        )
        raise refusal(
            "dispute",
            "; ".join(f"{d.finding} is DISPUTED by {d.reviewer}" for d in disputes[:10]),
            f"If it holds, a later review attests it: {attest}. If it does not: "
            f"{state.spell('finding_update', id=first, status='refuted')}.",
        )


def require_claim_evidence(state: State, claim: Claim) -> None:
    """What a claim cites must be there, and must not say the opposite."""
    if claim.thread:
        try:
            weigh_thread(state.findings.store, claim.as_source, "open", [])
        except FindoutError as error:
            if error.code != "verdict_disagrees":
                raise
            advice = "Y needs a supported verdict, and N a refuted one."
            raise FindoutError(error.code, error.message, advice) from None
    if claim.finding:
        status = state.findings.row(claim.finding).status
        if status == "superseded" or (status == "refuted" and claim.result == "Y"):
            why = f"the finding {claim.finding} is {status}, so it cannot show that the claim holds"
            raise refusal("claim_evidence", why, "Cite a finding that stands.")


def claims_of(state: State, candidate: CandidateFile) -> Iterator[Claim]:
    """A claim whose evidence no longer holds is open again."""
    for claim in candidate.claims:
        problem = attempt(partial(require_claim_evidence, state, claim))
        yield claim.model_copy(update={"result": None}) if problem else claim


def open_claims(state: State, candidate: CandidateFile) -> list[Claim]:
    return [claim for claim in claims_of(state, candidate) if claim.result is None]


def require_no_open_claim(state: State, candidate: CandidateFile) -> None:
    if claims := open_claims(state, candidate):
        named = (
            f"{at}. {shorten(claim.text, 100)}"
            + (" (its evidence no longer holds)" if claim.finding or claim.thread else "")
            + (" (a placeholder that it started with)" if claim.text == FIRST_CLAIM else "")
            for at, claim in enumerate(claims[:10], 1)
        )
        call = state.spell(
            "candidate_resolve_claim", slug=candidate.slug, claim_index=1, result="Y"
        )
        raise refusal(
            "open_claims",
            f"{candidate.slug} has {count(len(claims), 'claim')} still _TBD_: {'; '.join(named)}",
            f"{call}, or N.",
        )


def score_call(state: State, slug: str) -> str:
    return state.spell(
        "candidate_score", slug=slug, scores={c.name: NUMBER for c in state.criteria[:8]}
    )


def standing_scores(state: State, candidate: CandidateFile) -> list[Score]:
    """The scores in its file, if `candidate_score` would accept them now."""
    rows, known = candidate.score_rows, {criteria.key_of(c.name): c for c in locked_criteria(state)}
    if not rows:
        return []
    require_no_open_claim(state, candidate)
    found: dict[str, Score] = {}
    why = None
    for row in rows:
        score, key = score_in(row), criteria.key_of(row[0])
        if key not in known or key in found:
            why = (
                f"has a score for {row[0]}, which is "
                f"{'repeated' if key in found else 'no criterion'}"
            )
        elif score is None:
            why = f"has the score {row[1]!r} for {row[0]}, which is not a number from 0 to 10"
        else:
            found[key] = score.model_copy(update={"criterion": known[key].name})
    if candidate.page.get("scored_under") not in ("", short_seal(state)):
        why = "was scored under other criteria"
    if why:
        raise refusal("scores", f"{candidate.slug} {why}", score_call(state, candidate.slug))
    return [found[key] for key in known if key in found]


def short_seal(state: State) -> str:
    return criteria.seal_of(state.criteria)[:19]


def is_decided(state: State) -> bool:
    return state.project.has_reached("decided") or state.path("DECISION.md").exists()


def require_undecided(state: State, *, by_its_record: bool = False) -> None:
    if is_decided(state) if by_its_record else state.project.has_reached("decided"):
        supersede = state.spell("project_supersede", superseded_by="THE NEW PROJECT")
        raise refusal(
            "decided",
            "this project has been decided, and a decision is never overwritten",
            "Decide again in a new project"
            + (f", then call {supersede}." if state.project.phase != "superseded" else "."),
        )


def require_ready_to_decide(state: State) -> None:
    locked_criteria(state)
    require_review(state)
    for error in state.damaged_candidates.values():
        raise error
    scores = [standing_scores(state, each) for each in state.candidates]
    if not any(scores) or not state.project.has_reached("scored"):
        running = [each for each in state.candidates if each.verdict != "eliminated"]
        first = next(iter(running or state.candidates), None)
        call = (
            score_call(state, first.slug)
            if first
            else state.spell("candidate_create", title="TITLE")
        )
        raise refusal("scored", "no candidate has been scored", call)
    require_a_finding(state)


def require_a_finding(state: State) -> None:
    if policy_of(state.project.root) == "strict" and not any(
        is_strong(row.grade) and row.status not in WITHDRAWN for row in state.rows
    ):
        sources = [{"url": "URL", "quote": "EXACT WORDS"}]
        raise refusal(
            "evidence",
            "under the strict policy a decision needs a standing finding that earns REASONED",
            state.spell(
                "finding_create", title="TITLE", claim="CLAIM", evidence="REASONED", sources=sources
            ),
        )
