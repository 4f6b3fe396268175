"""A survey's results: its findings, a session that holds its citations, and its report."""

from functools import partial

from findout.evidence.finding import Finding
from findout.evidence.findings import Findings
from findout.library.operations import Library
from findout.store.errors import FindoutError
from findout.store.files import write_if_changed
from findout.store.journal import Data
from findout.survey.run import landscape
from findout.survey.run.answers import Plan
from findout.survey.run.document import Document, dropped_text
from findout.survey.run.history import History
from findout.survey.run.records import Claim, Content
from findout.survey.sessions import sources, stored
from findout.survey.sessions.findings import title_of
from findout.survey.sessions.stored import Query, Session, Tracked
from findout.web.search.results import Searched


def publish(
    history: History, library: Library, plan: Plan, content: Content, error: FindoutError | None
) -> Data:
    """Gives what the journal keeps of it."""
    store, findings = history.store, Findings(history.store)
    # A report that was written before a resume may have been read, so its numbers stay.
    is_again = stored.path_of(store, history.id).exists()
    session = stored.read_session(store, history.id) if is_again else _session(history, plan)
    tracked = {
        name: sources.track(
            session, Tracked(number=0, url=library.source(name).origin, source=name)
        )
        for name in content.sources_in_order
    }
    numbered = dict(zip(tracked, sources.numbered(library, list(tracked.values())), strict=True))
    graded, newer = {}, _made_since_publishing_began(history, findings)
    for claim in content.claims:
        entries = [
            {"source": q.source, "quote": q.text, "tier": numbered[q.source].rating.evidence}
            for q in claim.quotes
        ]
        given = claim.statement, entries, _contrary(history, claim, content)
        record = partial(_record, history, findings, newer, *given)
        graded[claim.id] = history.journal.step("finding", given, record)
    ids = [each["id"] for each in graded.values()]
    session.findings = list(dict.fromkeys((*session.findings, *ids)))
    session.searches, session.gaps = _searches(history), content.gaps
    stored.write_session(store, session)
    unchecked = {numbered[name].number for name in tracked if library.source(name).may_be_retracted}
    document = Document(history, plan, content, numbered, graded, error, sorted(unchecked))
    texts = {"DROPPED.md": dropped_text(history, content.dropped), "REPORT.md": document.text()}
    for name, text in texts.items():
        write_if_changed(history.folder / name, text)
    return {
        "report": "REPORT.md",
        "texts": texts,
        **landscape.update(history, document.digest()),
        "answer": document.paragraph(content.answer),
        "findings": ids,
        "gaps": content.gaps,
        "dropped": [each.to_json() for each in content.dropped],
    }


def _made_since_publishing_began(history: History, findings: Findings) -> list[Finding]:
    """A crash may have come between writing a finding and journalling it."""
    rows = [row for row in findings.rows() if row.id.isdecimal()]
    highest = max((int(row.id) for row in rows), default=0)
    began = history.journal.step("findings_before", None, lambda: {"highest": highest})
    return list(findings.read([row for row in rows if int(row.id) > began["highest"]]))


def _record(
    history: History,
    findings: Findings,
    newer: list[Finding],
    claim: str,
    entries: list[Data],
    contrary: str,
) -> Data:
    """After a resume, a claim may have more behind it. It is still the same finding."""
    earlier = [each["id"] for each in history.journal.all("finding") if each["claim"] == claim]
    same = (claim, [entry["source"] for entry in entries], contrary)
    earlier = earlier or [
        each.id
        for each in newer
        if (each.claim, [s.source for s in each.sources], each.disconfirmation or "") == same
    ]
    given: Data = {"evidence": "CONFIRMED", "sources": entries, "disconfirmation": contrary}
    if earlier and any(row.id == earlier[-1] for row in findings.rows()):
        finding = findings.update(earlier[-1], **given, at_most=True)
    else:
        finding = findings.create(title_of(claim), claim, **given, at_most=True)
    return {"id": finding.id, "grade": finding.grade, "claim": claim}


def _contrary(history: History, claim: Claim, content: Content) -> str:
    """What the search for contrary evidence showed. It counts only if a model read its passages
    beside this claim, and no conflict names the claim."""
    disputed = any(claim.id in conflict.claims for conflict in content.conflicts)
    checks = [
        each
        for each in history.this_attempt("checked")
        if each["researcher"] == claim.aspect and claim.statement in each["cross_checked"]
    ]
    if disputed or not checks or not history.settings.has_model:
        return ""
    queries = "; ".join(checks[-1]["queries"])
    return f"{history.id} searched for: {queries}. Its model found nothing there against this."


def _session(history: History, plan: Plan) -> Session:
    return Session(
        id=history.id,
        query=history.brief.question,
        effort=plan.effort,
        aspects=len(plan.aspects),
        status="complete",
        created=history.journal.entries[0].at,
    )


def _searches(history: History) -> list[Query]:
    done = map(Searched.model_validate, history.this_attempt("search"))
    return [Query(query=s.query, results=len(s.results), answered=s.was_answered) for s in done]
