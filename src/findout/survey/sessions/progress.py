"""How far a session has come against its targets."""

from collections import Counter
from collections.abc import Iterator

from findout.evidence.finding import Finding
from findout.evidence.findings import Findings
from findout.library.operations import Library
from findout.store import markdown
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import shorten
from findout.survey.scaling import ADVICE, PHASES, Phase, Targets, targets_for
from findout.survey.sessions.sources import numbered
from findout.survey.sessions.stored import Session

_GAPS_SHOWN = 20


class Added(Record):
    """`advice` says what keeps its grade down."""

    id: str
    title: str
    grade: str
    advice: str | None


class Progress(Record):
    """`searches` leaves out repeats and failures, and `sources` leaves out the `asserted` and the
    `not_counted`, which are retracted or known only by their record."""

    sessionId: str
    query: str
    status: str
    targets: Targets
    phase: Phase
    searches: int
    failed_searches: int
    sources: int
    asserted: int
    not_counted: int
    tiers: dict[str, int]
    findings: dict[str, int]
    gaps: list[str]
    unmet: list[str]
    added: list[Added] = []
    next: str


class Listed(Record):
    """`query` is the reason, if its status is `unreadable`."""

    sessionId: str
    status: str
    query: str


class SessionList(Record):
    sessions: list[Listed]


def findings_of(findings: Findings, session: Session) -> tuple[list[Finding], list[str]]:
    """Those that can be read, and why the others cannot."""
    found, lost = [], []
    rows = {row.id: row for row in findings.rows() if not row.damage}
    for name in session.findings:
        try:
            found.append(rows.get(name) or findings.row(name))
        except FindoutError as error:
            lost.append(error.message)
    return findings.read(found), lost


def progress_of(library: Library, session: Session, known: Findings | None = None) -> Progress:
    targets = targets_for(session.effort, session.aspects)
    stored = [each for each in numbered(library, session.sources) if each.source]
    read = [each for each in stored if each.counts]
    searches = len({each.query.casefold() for each in session.searches if each.answered})
    findings, lost = findings_of(known or Findings(library.store), session)
    unmet = [
        f"{done} of at least {least} {what}"
        for done, least, what in (
            (searches, targets.least_searches, "searches"),
            (len(read), targets.least_sources, "sources read"),
        )
        if done < least
    ]
    phase: Phase = "gaps" if session.gaps else "aspects" if unmet else "verification"
    if max(searches, len(read)) < min(3, max(1, targets.least_searches // 5)):
        phase = "broad"
    return Progress(
        sessionId=session.id,
        query=session.query,
        status=session.status,
        targets=targets,
        phase=phase,
        searches=searches,
        failed_searches=sum(not each.answered for each in session.searches),
        sources=len(read),
        asserted=len(session.sources) - len(stored),
        not_counted=len(stored) - len(read),
        tiers=Counter(each.rating.tier for each in read),
        findings=Counter([*(each.grade for each in findings), *("missing" for _ in lost)]),
        gaps=session.gaps,
        unmet=unmet,
        next="Generate the report." if session.status == "complete" else ADVICE[phase],
    )


def progress_lines(progress: Progress) -> Iterator[str]:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{number} {name}" for name, number in counts.items())

    for each in progress.added:
        yield f"Finding {each.id} is {each.grade}: {markdown.inline(each.title)}"
        yield from [f"  {markdown.inline(each.advice)}"] if each.advice else []
    targets = progress.targets
    yield f"sessionId: {progress.sessionId} ({progress.status})"
    yield f"Question: {markdown.inline(shorten(progress.query, 300))}"
    yield f"Targets for a {targets.effort} question: {targets}."
    failed = f" ({progress.failed_searches} more failed)" * bool(progress.failed_searches)
    yield f"Searches: {progress.searches} of at least {targets.least_searches}{failed}."
    yield (
        f"Sources read: {progress.sources} of at least {targets.least_sources}"
        + f" ({tally(progress.tiers)})" * bool(progress.tiers)
        + f", and {progress.asserted} asserted" * bool(progress.asserted)
        + f"; {progress.not_counted} retracted or only a record" * bool(progress.not_counted)
        + "."
    )
    yield f"Findings: {tally(progress.findings) or 'none'}."
    yield f"Open gaps:{'' if progress.gaps else ' none.'}"
    yield from (f"- {markdown.inline(shorten(gap, 200))}" for gap in progress.gaps[:_GAPS_SHOWN])
    if more := progress.gaps[_GAPS_SHOWN:]:
        yield f"- and {len(more)} more, which the report lists"
    yield f"Phase {PHASES.index(progress.phase) + 1} of {len(PHASES)}: {progress.phase}."
    yield f"Next: {progress.next}"


def list_lines(found: SessionList) -> list[str]:
    return [
        f"{each.status:10}  {each.sessionId}  {markdown.inline(shorten(each.query, 100))}"
        for each in found.sessions
    ] or ["No sessions yet. Create one with a question."]
