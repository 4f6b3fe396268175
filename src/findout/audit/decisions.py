"""A decision: its criteria's seal, its review, and each candidate's claims and scores."""

import re
from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.decided import check_record, check_reports
from findout.audit.findings import Checked, cited_finding
from findout.audit.graph import Node
from findout.audit.sources import Citations
from findout.decision import criteria, gates, reviews
from findout.decision.candidates import CandidateFile, Claim, plain_sum, score_in
from findout.decision.project import Project
from findout.decision.state import State, attempt
from findout.decision.tables import number
from findout.evidence.policy import settings_path
from findout.store.errors import FindoutError
from findout.store.sections import section

_TOTAL = re.compile(r"(?m)^\| *\**Total\** *\| *\**([\d.]+)\** *\|")


def check_decision(book: Casebook, citations: Citations, findings: Checked) -> None:
    project = Project.open(book.store.root)
    state, title = State(project, findings), project.get("question") or project.name
    node = book.add("decision", "decision", title, settings_path(project.root), state=project.phase)
    if not gates.is_decided(state):
        node.weaken("weak", "It has not been decided.")
    are_sound = False
    with book.checking(state.path(criteria.FILE), node):
        are_sound = _check_criteria(book, state, node)
    with book.checking(state.path(reviews.FILE), node):
        _check_review(book, state, node)
    for slug, error in state.damaged_candidates.items():
        book.problem(state.candidate_path(slug), error.message, node)
    for file in state.candidates:
        candidate = book.add("candidate", file.slug, file.title, file.path, state=file.verdict)
        node.rests_on.append(candidate.id)
        with book.checking(file.path, candidate):
            for place, claim in enumerate(file.claims, 1):
                name = f"{file.slug}/{place}"
                below = book.add("claim", name, claim.text, file.path, state=claim.result or "open")
                candidate.rests_on.append(below.id)
                _check_claim(book, citations, state, claim, file.path, below)
            _check_scores(book, state, file, candidate, are_sound=are_sound)
    check_record(book, state, node)
    check_reports(book, state, node)


def _check_criteria(book: Casebook, state: State, node: Node) -> bool:
    """Whether scores can be weighed by them."""
    project, path = state.project, state.path(criteria.FILE)
    if not state.is_locked:
        if project.has_reached("locked") and not project.listed("criteria_unlocks"):
            book.problem(path, f"The phase is {project.phase}, but they are not locked.", node)
        return False
    recorded = criteria.recorded_criteria(state.sealed.get("criteria"))
    if state.sealed and criteria.seal_of(recorded) != state.seal:
        said = "Its criteria_seal does not fit the weights that are beside it."
        book.problem(settings_path(project.root), said, node)
        return False
    gates.locked_criteria(state)
    if not state.seal:
        book.unchecked(path, "They were locked with no seal, so an edit would not show.", node)
        return True
    book.counts["seal"] += 1
    if state.criteria_page and state.criteria_page.get("seal") not in ("", state.seal):
        book.problem(path, "Its seal is not the one in research.json.", node)
    return True


def _check_review(book: Casebook, state: State, node: Node) -> None:
    path = state.path(reviews.FILE)
    if state.project.has_reached("reviewed") and not any(each.counts for each in state.reviews):
        said = f"The phase is {state.project.phase}, but there is no review that says anything."
        book.problem(path, said, node)
    for dispute in state.disputes:
        if disputed := book.get("finding", dispute.finding):
            disputed.weaken("weak", f"{dispute.reviewer} disputes it.")
    if any(each.claims for each in state.reviews):
        for name in reviews.reworded_since_attested(state.reviews, state.rows_by_id):
            book.unchecked(path, f"The finding {name} was reworded after it was attested.", node)


def _check_claim(
    book: Casebook, citations: Citations, state: State, claim: Claim, path: Path, node: Node
) -> None:
    if claim.result is None:
        node.weaken("weak", "It is still open.")
    elif claim.thread:
        weighed = citations.weigh(claim.as_source)
        node.rests_on = [citations.node(claim.as_source, weighed, path, node).id]
    elif claim.finding:
        finding = cited_finding(book, claim.finding, path)
        node.rests_on = [finding.id]
        refusal = attempt(lambda: gates.require_claim_evidence(state, claim))
        if refusal and finding.strength != "broken":
            book.problem(path, refusal.message, node)
    else:
        node.weaken("unchecked", "It was settled with no evidence.")


def _check_scores(
    book: Casebook, state: State, file: CandidateFile, candidate: Node, *, are_sound: bool
) -> None:
    scores = list(filter(None, map(score_in, file.score_rows)))
    for score in scores:
        name, value = f"{file.slug}/{score.criterion}", f"{number(score.value)}/10"
        node = book.add("score", name, score.criterion, file.path, state=value)
        node.rests_on = [cited_finding(book, each, file.path).id for each in score.findings]
        candidate.rests_on.append(node.id)
        if not score.findings:
            node.weaken("unchecked", "It cites no finding.")
    if not file.score_rows or not are_sound:
        return
    standing = attempt(lambda: gates.standing_scores(state, file))
    if isinstance(standing, FindoutError):
        # A claim may be added after the scores, and one whose evidence fails is a problem already.
        remark = book.unchecked if standing.code == "gate_open_claims" else book.problem
        remark(file.path, f"Its scores do not count. {standing.message}", candidate)
        return
    book.counts["score"] += len(scores)
    total = _TOTAL.search(section(file.page.body, "Scores"))
    if total and abs(float(total[1]) - float(plain_sum(scores))) > 1e-9:
        said = f"Its total is {total[1]}, but its scores add up to {number(plain_sum(scores))}."
        book.problem(file.path, said, candidate)
