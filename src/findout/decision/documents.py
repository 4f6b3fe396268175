"""The generated files: the scoring matrix, the brief and the report."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from findout.decision import record
from findout.decision.criteria import criteria_table
from findout.decision.scoring import Flip, Matrix, WeakScore, matrix_of
from findout.decision.state import State, attempt
from findout.decision.status import Candidate, Status, status_of
from findout.decision.tables import number, table
from findout.evidence.finding import Finding, block_quotes
from findout.evidence.grades import GRADES, WITHDRAWN
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.sections import as_prose
from findout.store.text import count, one_line

_KEY_FINDINGS = 8
_NONE = "\u2013"
_STATES = (
    "A *verified* source was read by findout, and its quote located; a *supplied* one is a copy "
    "that someone gave; an *asserted* one was only named. A located quote shows that the source "
    "says those words, not that they support the claim."
)


def matrix_document(matrix: Matrix) -> str:
    return _joined(["# Scoring Matrix", f"_Generated {today()}_", *_matrix(matrix, "##")])


def brief_document(state: State, audience: str) -> str:
    status, matrix = status_of(state), attempt(lambda: _as_decided(state))
    standing = [row for row in state.rows if row.status not in WITHDRAWN]
    confirmed, reasoned = (
        [row for row in standing if row.grade == grade] for grade in ("CONFIRMED", "REASONED")
    )
    key = state.findings.read((confirmed or reasoned)[:_KEY_FINDINGS])
    rest = len(confirmed) + len(reasoned) - len(key)
    parts = [
        *_opening(state, status, "Research Brief", f" for: {one_line(audience)}"),
        "## Key Findings",
        "" if confirmed else "No finding is CONFIRMED.",
        *(part for each in key for part in _finding(each, "###")),
        f"The report has {count(rest, 'other finding')} graded REASONED or better." * bool(rest),
        "## Candidates Evaluated",
        *_ranking(status, matrix),
        *_closing(state, status),
    ]
    return _joined(parts)


def report_document(state: State) -> str:
    status, matrix = status_of(state), attempt(lambda: _as_decided(state))
    findings = state.findings.read([row for row in state.rows if not row.damage])
    parts = [*_opening(state, status, "Research Report", ""), "## All Findings"]
    for grade in reversed(GRADES):
        if graded := [each for each in findings if each.grade == grade]:
            parts.append(f"### {grade} Evidence ({len(graded)})")
            parts += (part for each in graded for part in _finding(each, "####", in_full=True))
    parts.append("## All Candidates")
    for candidate, file in zip(status.candidates, state.candidates, strict=True):
        parts += [
            *_candidate(candidate),
            f"**Notes:** {as_prose(file.notes)}" * bool(file.notes),
        ]
    parts.append("## Complete Scoring Matrix")
    parts += [matrix.message] if isinstance(matrix, FindoutError) else _matrix(matrix, "###")
    reviews = attempt(lambda: state.reviews)
    if isinstance(reviews, list) and reviews:
        parts.append("## Peer Review")
        parts += (_quoted(each.text.partition("\n\n")[2] or each.text) for each in reviews)
    return _joined([*parts, *_closing(state, status)])


def advice(matrix: Matrix) -> Iterator[str]:
    """The margin, the sensitivity and the weak scores, as paragraphs."""
    ranked = matrix.ranked
    if matrix.margin:
        first, second = (one_line(each.title) for each in ranked[:2])
        best = sum(each.weight for each in matrix.criteria) * 10
        yield (
            f"**Margin:** {first} leads {second} by {number(matrix.margin)}, which is "
            f"{matrix.margin / best:.1%} of the highest possible total."
            + f" {first} is eliminated, though."
            * (ranked[0].verdict == "eliminated")
        )
        yield _sensitivity(matrix.flips)
        yield _deciding_scores(matrix.weak, matrix.margin)
    elif len(ranked) > 1:
        tied = " and ".join(one_line(each.title) for each in ranked if each.rank == 1)
        yield f"**Margin:** 0. {tied} tie, so the weights do not decide between them."
    elif ranked:
        yield "**Margin:** none, since only one candidate is scored."
    for each in matrix.candidates:
        missing = [c.name for c in matrix.criteria if not each.score(c.name)]
        if each.problem:
            yield f"{one_line(each.title)} is not ranked. {each.problem}"
        elif each.scores and missing:
            yield f"{one_line(each.title)} has no score for {', '.join(missing)}: counted as 0."
    if unscored := [c.title for c in matrix.candidates if not c.scores and not c.problem]:
        yield f"Not scored: {one_line(', '.join(unscored))}."


def _as_decided(state: State) -> Matrix:
    """Scores given after the decision do not rewrite what it rested on. Verdicts are today's."""
    seal = record.read_seal(state)
    if seal is None:
        return matrix_of(state)
    verdicts = {each.slug: each.verdict for each in state.candidates}
    candidates = [
        each.model_copy(update={"verdict": verdicts.get(each.slug, each.verdict)})
        for each in seal.matrix.candidates
    ]
    return seal.matrix.model_copy(update={"candidates": candidates})


def _sensitivity(flips: Sequence[Flip]) -> str:
    if not flips:
        return "**Sensitivity:** no change to any one weight changes the winner."
    heading = "**Sensitivity:** each of these alone changes the winner, the smallest change first."
    return "\n- ".join((heading, *map(_flip, flips[:5])))


def _deciding_scores(weak: Sequence[WeakScore], margin: float) -> str:
    if not weak:
        return "**Deciding scores:** each cites a checked finding graded REASONED or better."
    lines = ["**Deciding scores that rest on weak evidence:**"]
    for (name, lead), scores in groupby(weak, lambda each: (each.criterion, each.lead)):
        whys = "; ".join(f"{one_line(each.candidate)}'s score {each.why}" for each in scores)
        decides = ", more than the margin" * (lead > margin)
        lines.append(f"{name} gives the winner a lead of {number(lead)}{decides}: {whys}.")
    return "\n- ".join(lines)


def _flip(flip: Flip) -> str:
    to, change = (number(float(f"{value:.4g}")) for value in (flip.to, abs(flip.change)))
    way, side = ("Raising", "above") if flip.change > 0 else ("Lowering", "below")
    return (
        f"{way} {flip.criterion} from {number(flip.weight)} to {side} {to} (by {change}) "
        f"puts {one_line(flip.winner)} first."
    )


def _matrix(matrix: Matrix, level: str) -> Iterator[str]:
    names = [each.name for each in matrix.criteria]
    rows = (
        [
            each.title,
            *(number(s.value) if (s := each.score(name)) else _NONE for name in names),
            f"**{number(each.total)}**",
        ]
        for each in matrix.candidates
    )
    yield from (f"{level} Criteria", criteria_table(matrix.criteria), f"{level} Scores")
    yield table(["Candidate", *names, "**Total**"], rows)
    yield "A total is the sum of weight \u00d7 score."
    yield from advice(matrix)


def _ranking(status: Status, matrix: Matrix | FindoutError) -> Iterator[str]:
    rows: Iterable[Sequence[str]]
    if isinstance(matrix, FindoutError):
        rows = ((_NONE, each.title, _NONE, each.verdict) for each in status.candidates)
    else:
        rows = (
            (str(c.rank or _NONE), c.title, number(c.total) if c.rank else _NONE, c.verdict)
            for c in matrix.candidates
        )
    yield table(("Rank", "Candidate", "Score", "Verdict"), rows) if status.candidates else "None."
    yield from (
        [f"No ranking. {matrix.message}"] if isinstance(matrix, FindoutError) else advice(matrix)
    )


def _opening(state: State, status: Status, kind: str, audience: str) -> Iterator[str]:
    decided = record.read_decision(state)
    yield f"# {kind}: {one_line(status.name)}"
    yield f"*Generated {today()} by findout{audience}*"
    yield _quoted(f"**Question:** {status.question}") if status.question else ""
    verdict = decided.decision.partition("\n")[0] if decided else "none yet"
    yield f"**Verdict:** {verdict}" + " (superseded)" * (status.phase == "superseded")
    grades = ", ".join(f"{many} {grade}" for grade, many in status.grades.items())
    asserted = sum(row.asserted for row in state.rows)
    grades += f"; {asserted} graded on asserted sources" * bool(asserted)
    yield (
        f"**Evidence:** {count(status.findings, 'finding')}{f' ({grades})' * bool(grades)} | "
        f"{count(sum(each.is_scored for each in status.candidates), 'candidate')} scored | "
        f"Peer reviewed: {'Yes' if status.reviewers else 'No'}"
    )
    disputes = [f"Finding {d.finding} is disputed by {d.reviewer}." for d in status.disputes]
    if problems := [*disputes, *status.problems]:
        yield "**Problems:**\n" + "\n".join(f"- {one_line(each)}" for each in problems)


def _finding(finding: Finding, level: str, *, in_full: bool = False) -> Iterator[str]:
    yield f"{level} {finding.id}: {one_line(finding.title)}"
    yield f"**Evidence:** {finding.label} | **Status:** {finding.status}"
    yield as_prose(finding.claim)
    yield block_quotes(finding.sources)
    if in_full and finding.disconfirmation:
        yield f"**Disconfirmation search:** {as_prose(finding.disconfirmation)}"
    if finding.has_caveats:
        yield f"**Caveats:** {as_prose(finding.caveats)}"


def _candidate(candidate: Candidate) -> Iterator[str]:
    yield f"### {one_line(candidate.title)}"
    yield f"**Verdict:** {candidate.verdict}"
    yield as_prose(candidate.description)
    yield "\n".join(
        f"- {each.text}: {each.result or 'open'}"
        + (f" (finding {each.finding})" if each.finding else "")
        + (f" (thread {each.thread})" if each.thread else "")
        for each in candidate.claims
    )


def _closing(state: State, status: Status) -> Iterator[str]:
    if decided := record.read_decision(state):
        yield from ("## Decision", as_prose(decided.decision))
        yield f"**Rationale:** {as_prose(decided.rationale)}"
        yield f"**Chosen:** {decided.chosen}" * bool(decided.chosen)
        yield f"**ADR:** {decided.adr}" * bool(decided.adr)
    method = {
        "Phase": status.phase,
        "Created": state.project.get("created"),
        "Evidence policy": status.evidence_policy,
        "Criteria": "Locked" if status.criteria_locked else "Not locked",
        "Peer review": "; ".join(status.reviewers) or "None",
    }
    yield from ("## Methodology", "\n".join(f"- **{key}:** {said}" for key, said in method.items()))
    yield from (_STATES, "### Timeline")
    yield "\n".join(
        f"- {each.date}: {each.phase}" + (f" \u2014 {one_line(each.note)}" if each.note else "")
        for each in status.timeline
    )
    if status.context:
        yield from ("### Research Context", as_prose(status.context))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().split("\n"))


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"
