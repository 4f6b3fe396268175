"""A decision's steps, from its criteria to its report. Each checks its gates, and then writes."""

import re
from collections.abc import Mapping, Sequence

from findout.decision import criteria, documents, gates, record, reviews
from findout.decision.desk import Desk, marked_reviews, sealed
from findout.decision.results import Done, MatrixDone
from findout.decision.scoring import Matrix, Ranked, matrix_of
from findout.decision.state import State, attempt
from findout.decision.status import Status, at_most, status_of
from findout.evidence.finding import padded
from findout.evidence.grades import WITHDRAWN, is_strong
from findout.library.terms import terms_of
from findout.store import written
from findout.store.authored import LONGEST_LINE, given_text, one_of, write_all
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.front_matter import Page
from findout.store.imprint import imprinted
from findout.store.text import count, one_line

MATRIX = "evaluations/scoring-matrix.md"


def status(desk: Desk) -> Status:
    return status_of(desk.state())


def set_criteria(desk: Desk, given: Sequence[object]) -> Done:
    wanted = criteria.given_criteria(given)
    with desk.writing() as state:
        gates.require_unlocked(state)
        page = (state.criteria_page or Page.new("")).with_fields(locked=False)
        page = page.with_body(criteria.with_criteria(page.body, wanted))
        phase = desk.write(state, {state.path(criteria.FILE): page.text})
    message = f"Criteria set: {criteria.in_words(wanted)}.\nNext: {desk.spell('criteria_lock')}"
    return Done(message=message, phase=phase, path=criteria.FILE)


def lock_criteria(desk: Desk) -> Done:
    with desk.writing() as state:
        if state.says_locked and state.criteria_page:
            problem = attempt(lambda: gates.locked_criteria(state))
            return Done(
                message=f"Criteria already locked on {state.criteria_page.get('locked_date')}.",
                phase=state.project.phase,
                advisories=[str(problem)] if isinstance(problem, FindoutError) else [],
            )
        found, seal = state.criteria, criteria.seal_of(state.criteria)
        if state.seal not in ("", seal):
            gates.locked_criteria(state)
        assert state.criteria_page
        page = state.criteria_page.with_fields(locked=True, locked_date=today(), seal=seal)
        project = sealed(state, state.project).advanced("locked", "Criteria weights frozen")
        phase = desk.write(state, {state.path(criteria.FILE): page.text}, project)
    message = f"Decision criteria locked on {today()}: {criteria.in_words(found)}. Phase: {phase}"
    return Done(message=message, phase=phase, path=criteria.FILE)


def unlock_criteria(desk: Desk, reason: str) -> Done:
    reason = one_line(given_text(reason, "reason", limit=LONGEST_LINE, required=True))
    with desk.writing() as state:
        gates.require_undecided(state, by_its_record=True)
        if not state.is_locked:
            raise FindoutError(
                "not_locked", "The criteria are not locked.", "Change them, and then lock them."
            )
        for error in state.damaged_candidates.values():  # or its scores would outlive the unlock
            raise error
        voided = [each.voided(reason) for each in state.candidates if each.score_rows]
        files = {path: text for each in voided for path, text in each.file.items()}
        if state.path(MATRIX).exists():
            files[state.path(MATRIX)] = f"# Scoring Matrix\n\nVoid since {today()}: {reason}\n"
        page = state.criteria_page or Page.new("")
        unlocked = page.with_fields(locked=False, locked_date=None, seal=None)
        files[state.path(criteria.FILE)] = unlocked.text
        unlock = {
            "date": today(),
            "after_transitions": len(state.project.listed("transitions")),
            "reason": reason,
            "criteria": state.sealed.get("criteria"),
            "voided": [each.slug for each in voided],
        }
        project = state.project.changed(
            criteria_seal=None, criteria_unlocks=[*state.project.listed("criteria_unlocks"), unlock]
        )
        phase = desk.write(state, files, project)
    message = (
        f"Criteria unlocked, and the reason recorded. The scores of "
        f"{count(len(voided), 'candidate')} are void.\nNext: "
        f"{desk.spell('criteria_set', criteria=[{'name': 'NAME', 'weight': 3}])}"
    )
    return Done(message=message, phase=phase, path=criteria.FILE)


def log_review(
    desk: Desk,
    reviewer: str,
    remarks: Sequence[str],
    attestations: Mapping[str, object],
    notes: str = "",
    *,
    by_model: bool = False,
) -> Done:
    attested = {
        _finding_id(k): one_of(v, reviews.ATTESTATIONS, "attestation")
        for k, v in attestations.items()
    }
    said = (
        given_text(reviewer, "reviewer", limit=LONGEST_LINE),
        list(filter(None, (given_text(each, "remark") for each in remarks))),
        attested,
        given_text(notes, "notes"),
    )
    with desk.writing() as state:
        known = state.rows_by_id
        claims = {
            name: reviews.claim_digest(known[name])
            for name, given in attested.items()
            if given == "ATTESTED" and name in known
        }
        text = reviews.review_text(*said, claims, by_model=by_model)
        if not reviews.reviews_in(text)[0].counts:
            call = desk.spell("peer_review_log", reviewer="NAME", findings=["WHAT WAS CHECKED"])
            why = "a review needs a reviewer, and must say something"
            raise gates.refusal("peer_review", why, call)
        # A dispute must still be answerable after its finding was deleted.
        for name in (
            attested.keys() - known - {each.finding for each in state.disputes} if known else ()
        ):
            desk.findings.row(name)
        whole = f"{state.review_text.rstrip()}\n\n{text}".lstrip()
        project = state.project.advanced("reviewed", f"Peer review by {one_line(reviewer)}")
        phase = desk.write(state, marked_reviews(state, whole), project)
        advisories = _after_review(desk.state(), attested)
    message = f"Peer review logged by {reviews.reviews_in(text)[0].reviewer}. Phase: {phase}"
    return Done(message=message, phase=phase, path=reviews.FILE, advisories=advisories)


def write_matrix(desk: Desk) -> MatrixDone:
    with desk.writing() as state:
        matrix = matrix_of(state)
        text = documents.matrix_document(matrix)
        listed = written.listing(state.project.folder, state.path(MATRIX))
        phase = desk.write(state, {state.path(MATRIX): imprinted(text)} | listed)
    return MatrixDone(
        message=f"Scoring matrix generated at {MATRIX}\n\n" + text[text.index("## Criteria") : -1],
        phase=phase,
        path=MATRIX,
        matrix=matrix,
        advisories=[
            *(f"Left out: {each.message}" for each in state.damaged_candidates.values()),
            *["These are today's scores. The report shows those of the decision."]
            * gates.is_decided(state),
        ],
    )


def decide(desk: Desk, decision: str, rationale: str, adr: str = "", candidate: str = "") -> Done:
    decided = record.Decided(
        decision=given_text(decision, "decision", required=True),
        rationale=given_text(rationale, "rationale", required=True),
        adr=given_text(adr, "ADR reference", limit=LONGEST_LINE),
    )
    with desk.writing() as state:
        gates.require_undecided(state)
        _require_no_other_record(state, decided)
        gates.require_ready_to_decide(state)
        matrix = matrix_of(state)
        chosen = _chosen(state, matrix, candidate) if candidate else None
        files = {state.path(MATRIX): imprinted(documents.matrix_document(matrix))}
        files |= record.decision_files(state, decided, matrix, chosen)
        phase = desk.write(
            state, files, state.project.advanced("decided", one_line(decision)[:100])
        )
    drafts = [path.name for path in files if path.parent.name == "decisions"]
    lines = [
        f"Decision recorded. Phase: {phase}",
        f"Wrote .research/{record.FILE}",
        *([f"Updated existing decision files: {', '.join(drafts)}"] if drafts else []),
        *([f"Chosen: {chosen.title}, {record.place_of(chosen, matrix)}."] if chosen else []),
    ]
    unscored = [c.slug for c in matrix.candidates if not c.rank and c.verdict != "eliminated"]
    advisories = [f"Neither scored nor eliminated: {', '.join(unscored)}."] if unscored else []
    if not chosen and matrix.margin:
        top = matrix.ranked[0].title
        if not set(terms_of(top)) & set(terms_of(decision)):
            advisories.append(f"The top-scoring candidate is {top}, which it does not name.")
    return Done(message="\n".join(lines), phase=phase, path=record.FILE, advisories=advisories)


def supersede(desk: Desk, superseded_by: str) -> Done:
    by = one_line(given_text(superseded_by, "successor", limit=LONGEST_LINE, required=True))
    with desk.writing() as state:
        if state.project.phase == "superseded" or not gates.is_decided(state):
            why = f"only a decided project can be superseded, and this one is {state.project.phase}"
            raise gates.refusal("decided", why, desk.spell("status"))
        phase = desk.write(state, {}, state.project.advanced("superseded", f"Superseded by {by}"))
    return Done(message=f"Project marked as superseded by {by}. Phase: {phase}", phase=phase)


def write_brief(desk: Desk, audience: str = "general") -> Done:
    audience = given_text(audience, "audience", limit=LONGEST_LINE) or "general"
    with desk.writing() as state:
        text = documents.brief_document(state, audience)
        return _written(state, "Research brief", "BRIEF.md", text, f"\nAudience: {audience}")


def write_report(desk: Desk) -> Done:
    with desk.writing() as state:
        return _written(
            state, "Full research report", "REPORT.md", documents.report_document(state)
        )


def _written(state: State, what: str, name: str, text: str, more: str = "") -> Done:
    text = imprinted(text)
    listed = written.listing(state.project.folder, state.path(name))
    write_all(state.project.root, {state.path(name): text} | listed, limit=None)
    size = count(text.count("\n"), "line")
    message = f"{what} generated: {name} ({size}), at {state.path(name)}{more}"
    return Done(message=message, phase=state.project.phase, path=name)


def _finding_id(given: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,100}", given.strip()):
        raise FindoutError(
            "bad_value",
            f"The attestation's key {given!r} is not a finding's id.",
            'Map ids to values, as in {"0001": "ATTESTED"}.',
        )
    return padded(given)


def _after_review(state: State, given: Mapping[str, str]) -> list[str]:
    covered = {name for each in state.reviews for name in (*each.attested, *each.disputed)}
    strong = (row.id for row in state.rows if is_strong(row.grade) and row.status not in WITHDRAWN)
    unattested = [name for name in strong if name not in covered]
    unknown = [name for name in given if name not in state.rows_by_id]
    blocked = attempt(lambda: gates.require_review(state))
    listed = ", ".join(at_most(unattested, 20))
    return [
        *([f"REASONED or CONFIRMED findings that lack attestation: {listed}"] if listed else []),
        *([f"There is no finding {', '.join(unknown)}."] if unknown else []),
        *([f"Scoring is blocked. {blocked}"] if blocked else []),
    ]


def _require_no_other_record(state: State, decided: record.Decided) -> None:
    """The same one is what a crash left, just before the phase moved."""
    found = record.read_decision(state)
    if found and record.digest_of(found) != record.digest_of(decided):
        raise gates.refusal(
            "decided",
            f".research/{record.FILE} holds a decision, and one is never overwritten",
            "Decide in a new project, and call project_supersede here. If it is a draft, move it.",
        )


def _chosen(state: State, matrix: Matrix, given: str) -> Ranked:
    slug = state.candidate(given).slug
    chosen = next(each for each in matrix.candidates if each.slug == slug)
    if chosen.verdict == "eliminated":
        call = state.spell("candidate_update", slug=slug, verdict="recommended")
        raise gates.refusal("chosen", f"{slug} is eliminated", f"Choose another, or call {call}.")
    if not chosen.rank:
        raise gates.refusal("chosen", f"{slug} has no scores", gates.score_call(state, slug))
    return chosen
