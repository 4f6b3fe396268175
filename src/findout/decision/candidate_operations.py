"""Adding candidates, settling their claims, and scoring them."""

from collections.abc import Mapping, Sequence

from findout.decision import criteria, gates
from findout.decision.candidates import VERDICTS, CandidateFile, Claim, Score, free_slug, plain_sum
from findout.decision.criteria import Criterion
from findout.decision.desk import Desk
from findout.decision.results import CandidateDone, CandidateList, Scored
from findout.decision.scoring import weighted_total
from findout.decision.state import State, require_plain_slug
from findout.decision.status import candidate_view
from findout.decision.tables import number
from findout.evidence.finding import grade_label
from findout.evidence.grades import is_strong
from findout.evidence.sources import weigh_thread
from findout.store.authored import LONGEST_LINE, file_slug, given_text, one_of
from findout.store.errors import FindoutError
from findout.store.front_matter import as_text
from findout.store.records import did_you_mean
from findout.store.text import count, one_line, shorten

_LANDSCAPE = (
    "This is the first candidate. Before narrowing down, record the whole landscape as a finding: "
    "every known option, including those that you will not evaluate, and why."
)


def create(
    desk: Desk, title: str, slug: str = "", description: str = "", claim: str = ""
) -> CandidateDone:
    first = _open_claim(claim) if claim else None
    title = given_text(title, "title", limit=LONGEST_LINE, required=True)
    description = given_text(description, "description")
    require_plain_slug(slug)
    with desk.writing() as state:
        taken = [*(each.slug for each in state.candidates), *state.damaged_candidates]
        name = free_slug(slug.strip() or title, taken)
        twin = next((c.slug for c in state.candidates if _same(c.title, title)), None)
        if twin is not None or (slug.strip() and name != file_slug(slug, "candidate")):
            twin = file_slug(slug, "candidate") if twin is None else twin
            raise FindoutError(
                "duplicate",
                f"Candidate {twin!r} already exists.",
                f"Use another title and slug, or {desk.spell('candidate_update', slug=twin)}.",
            )
        file = CandidateFile.new(state.candidate_path(name), title, description)
        file = file.with_claim(first, at=0) if first else file
        message = f"Candidate created: candidates/{name}.md\nSlug: {name}"
        return _saved(desk, state, file, message, [] if taken else [_LANDSCAPE])


def listed(desk: Desk) -> CandidateList:
    state = desk.state()
    return CandidateList(
        candidates=[candidate_view(state, each) for each in state.candidates],
        problems=[f"Damaged, and left out: {e.message}" for e in state.damaged_candidates.values()],
    )


def update(desk: Desk, slug: str, verdict: str = "", description: str = "") -> CandidateDone:
    description = given_text(description, "description")
    with desk.writing() as state:
        file = state.candidate(slug)
        file = file.judged(one_of(verdict, VERDICTS, "verdict")) if verdict else file
        file = file.described(description) if description else file
        changes = [f"verdict {verdict}" * bool(verdict), "description" * bool(description)]
        said = ", ".join(filter(None, changes)) or "nothing was given to change"
        return _saved(desk, state, file, f"Candidate '{file.slug}' updated: {said}.")


def add_claim(desk: Desk, slug: str, claim: str) -> CandidateDone:
    added = _open_claim(claim)
    with desk.writing() as state:
        file = state.candidate(slug).with_claim(added)
        return _saved(desk, state, file, f"Claim added to '{file.slug}'.{_still_open(state, file)}")


def _open_claim(claim: str) -> Claim:
    text = given_text(claim, "claim", limit=LONGEST_LINE, required=True)
    return Claim(text=" ".join(text.split()), result=None)


def resolve_claim(
    desk: Desk, slug: str, index: int, result: str, *, finding: str = "", thread: str = ""
) -> CandidateDone:
    """`index` counts from 1, over the open claims only."""
    result = one_of(result, ("Y", "N"), "result")
    if finding and thread:
        raise FindoutError("usage", "Both a finding and a thread are given.", "Cite one of them.")
    with desk.writing() as state:
        file = state.candidate(slug)
        places = [at for at, each in enumerate(gates.claims_of(state, file)) if each.result is None]
        if not 1 <= index <= len(places):
            raise FindoutError(
                "no_such_claim",
                f"'{file.slug}' has {count(len(places), 'open claim')}, and no number {index}."
                f"{_still_open(state, file)}",
                "The index counts from 1, over the claims that are still open.",
            )
        claim = Claim(
            text=file.claims[places[index - 1]].text,
            result="Y" if result == "Y" else "N",
            finding=desk.findings.row(finding).id if finding else None,
            thread=thread.strip() or None,
            workspace=desk.findings.citing.home_of_thread(thread) if thread else None,
        )
        gates.require_claim_evidence(state, claim)
        claim, advisories = _with_its_evidence(state, claim)
        file = file.with_claim(claim, places[index - 1])
        message = f"Claim {index} in '{file.slug}' marked {result}: {claim.text}"
        return _saved(desk, state, file, message + _still_open(state, file), advisories)


def score(
    desk: Desk,
    slug: str,
    scores: Mapping[str, object],
    notes: str = "",
    findings: Mapping[str, object] | None = None,
) -> Scored:
    """`findings` maps a criterion's name to the ids of the findings behind its score."""
    notes = given_text(notes, "notes")
    with desk.writing() as state:
        file = state.candidate(slug)
        known = gates.locked_criteria(state)
        gates.require_review(state)
        gates.require_no_open_claim(state, file)
        given = _scores(
            state, file.slug, _by_criterion(scores, known), _by_criterion(findings or {}, known)
        )
        file = file.scored(given, notes, gates.short_seal(state))
        project = state.project.advanced("scored", f"Scored candidate: {file.slug}")
        phase = desk.write(state, file.file, project)
    total, weighted = plain_sum(given), weighted_total(given, known)
    missing = [each.name for each in known if each.name not in {s.criterion for s in given}]
    advisories = [f"No score for {', '.join(missing)}, which counts as 0."] * bool(missing)
    advisories += ["The decision stands on the scores as they were."] * project.has_reached(
        "decided"
    )
    lines = [
        f"Scored '{file.slug}'. Total: {number(total)}",
        *(f"  {each.criterion}: {number(each.value)}" for each in given),
        f"Weighted: {number(weighted)}",
    ]
    return Scored(
        message="\n".join(lines),
        phase=phase,
        path=f"candidates/{file.path.name}",
        advisories=advisories,
        candidate=candidate_view(state, file),
        total=float(total),
        weighted_total=float(weighted),
    )


def _same(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def _saved(
    desk: Desk, state: State, file: CandidateFile, message: str, advisories: Sequence[str] = ()
) -> CandidateDone:
    return CandidateDone(
        message=message,
        phase=desk.write(state, file.file),
        path=f"candidates/{file.path.name}",
        advisories=list(advisories),
        candidate=candidate_view(state, file),
    )


def _still_open(state: State, file: CandidateFile) -> str:
    claims = gates.open_claims(state, file)[:30]
    lines = (f"\n  {at}. {shorten(each.text, 200)}" for at, each in enumerate(claims, 1))
    return f"\nOpen claims:{''.join(lines)}" if claims else ""


def _with_its_evidence(state: State, claim: Claim) -> tuple[Claim, list[str]]:
    if claim.finding and not is_strong((row := state.rows_by_id[claim.finding]).grade):
        label = grade_label(row.evidence, row.grade, row.asserted)
        return claim, [f"The finding {row.id} is only {label}."]
    if claim.thread:
        cited = weigh_thread(state.findings.store, claim.as_source, "open", []).cited
        return claim.model_copy(update={"thread": cited.thread}), cited.caveats
    return claim, []


def _by_criterion(given: Mapping[str, object], known: Sequence[Criterion]) -> dict[str, object]:
    names, found = {criteria.key_of(each.name): each.name for each in known}, {}
    for typed, value in given.items():
        name = names.get(criteria.key_of(typed))
        if name is None or name in found:
            cause = "is given twice" if name else "is not a criterion"
            why = f"{typed!r} {cause}{did_you_mean(typed, names.values()) * (not name)}"
            raise gates.refusal("scores", why, f"Use: {', '.join(names.values())}.")
        found[name] = value
    return {each.name: found[each.name] for each in known if each.name in found}


def _scores(
    state: State, slug: str, values: Mapping[str, object], cited: Mapping[str, object]
) -> list[Score]:
    why = "no score is given" if not values else None
    if unscored := cited.keys() - values.keys():
        why = f"findings are cited for {', '.join(unscored)}, which has no score"
    found = []
    for name, value in values.items():
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 10:
            ids = cited.get(name) or []
            listed = (
                ids if isinstance(ids, list) else as_text(ids).replace(",", " ").split() or [""]
            )
            rows = (state.findings.row(as_text(each)).id for each in listed)
            found.append(Score(criterion=name, value=value, findings=list(dict.fromkeys(rows))))
        else:
            why = f"{name} is {shorten(one_line(repr(value)), 40)}, and not a number from 0 to 10"
    if why:
        raise gates.refusal("scores", why, gates.score_call(state, slug))
    return found
