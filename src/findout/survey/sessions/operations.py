"""What can be done in a session. The CLI and the server both come through here."""

from collections.abc import Sequence
from contextlib import suppress

from findout.evidence.citations.formats import bibliography, format_named
from findout.evidence.findings import Recorded
from findout.library.operations import Library
from findout.store.clock import now
from findout.store.errors import FindoutError
from findout.store.files import write_if_changed
from findout.store.imprint import imprinted
from findout.store.records import Record
from findout.store.text import count, one_line
from findout.store.workspace import Store
from findout.survey import scaling
from findout.survey.searching import scanned, searcher_for
from findout.survey.sessions import findings as session_findings
from findout.survey.sessions import sources, stored
from findout.survey.sessions.progress import Added, Listed, Progress, SessionList, progress_of
from findout.survey.sessions.report import report_text
from findout.survey.sessions.sources import Numbered
from findout.survey.sessions.stored import Query, Session
from findout.web.search.operations import search_failed
from findout.web.search.results import Searched

_LONGEST_DETAIL = 1000
_MOST_GAPS = 200


class AddedSource(Numbered):
    sessionId: str
    is_new: bool


class Citations(Record):
    sessionId: str
    format: str
    count: int
    text: str


class Report(Record):
    """`report` is the file that holds `text`."""

    sessionId: str
    report: str
    text: str


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store, self._library = store, Library(store)

    def search(
        self,
        query: str,
        most: int = 10,
        session_id: str | None = None,
        providers: Sequence[str] | None = None,
    ) -> Searched:
        if session_id:
            stored.read_session(self._store, session_id)  # before a search is paid for
        searched = searcher_for(self._library, providers).attempt(query, most)
        answered = searched.was_answered
        if session_id:
            with stored.editing(self._store, session_id) as session:
                done = Query(query=searched.query, results=len(searched.results), answered=answered)
                session.searches.append(done)
        if not answered:
            raise search_failed(searched.failed, searched.asked)
        return scanned(searched)

    def create(self, query: str, effort: str | None = None) -> Progress:
        query = scaling.checked_question(query)
        chosen = scaling.effort_named(effort) if effort else scaling.effort_of(query)
        aspects = scaling.options_in(query) if chosen == "comparison" else 1
        session = Session(
            id=stored.new_id(), query=query, effort=chosen, aspects=aspects, created=now()
        )
        progress = progress_of(self._library, session)
        stored.write_session(self._store, session)
        return progress

    def update(
        self,
        session_id: str,
        findings: Sequence[session_findings.Given] = (),
        gaps: Sequence[str] = (),
        resolved: Sequence[str] = (),
    ) -> Progress:
        """All of it is recorded, or none. It makes a completed session active again."""
        session = stored.read_session(self._store, session_id)
        if max(map(len, (findings, gaps, resolved))) > session_findings.MOST_AT_ONCE:
            raise FindoutError(
                "too_large",
                f"An update takes at most {session_findings.MOST_AT_ONCE} findings or gaps.",
                "Split it into several.",
            )
        prepared = [
            session_findings.prepared(self._library, session, each, place)
            for place, each in enumerate(findings, 1)
        ]
        with stored.editing(self._store, session_id) as session:
            session.gaps = _gaps_after(session.gaps, gaps, resolved)
            session.status = "active"
            recorded = session_findings.record(self._library, session, prepared)
        added = [
            Added(id=r.id, title=r.title, grade=r.grade, advice=_advice(r, doubt))
            for r, doubt in recorded
        ]
        return progress_of(self._library, session).model_copy(update={"added": added})

    def status(self, session_id: str) -> Progress:
        return progress_of(self._library, stored.read_session(self._store, session_id))

    def complete(self, session_id: str) -> Progress:
        with stored.editing(self._store, session_id) as session:
            session.status = "complete"
        return progress_of(self._library, session)

    def all(self) -> SessionList:
        """The newest first."""
        found: list[tuple[str, Listed]] = []
        for name in stored.session_ids(self._store):
            try:
                session = stored.read_session(self._store, name)
                at, status, about = session.created, str(session.status), session.query
            except FindoutError as error:
                at, status, about = "", "unreadable", error.message
            found.append((at, Listed(sessionId=name, status=status, query=about)))
        found.sort(key=lambda each: each[0], reverse=True)
        return SessionList(sessions=[listed for _, listed in found])

    def add_source(
        self,
        session_id: str,
        url: str,
        title: str | None = None,
        author: str | None = None,
        date: str | None = None,
        site_name: str | None = None,
    ) -> AddedSource:
        given = {"title": title, "author": author, "date": date, "site_name": site_name}
        details = {name: _line(text or "", name) or None for name, text in given.items()}
        session = stored.read_session(self._store, session_id)
        found = sources.look_up(self._library, session, url).model_copy(update=details)
        with stored.editing(self._store, session_id) as session:
            is_new = sources.same_in(session, found) is None
            (added,) = sources.numbered(self._library, [sources.track(session, found)])
        return AddedSource(**dict(added), sessionId=session.id, is_new=is_new)

    def citations(self, session_id: str, format: str = "markdown") -> Citations:
        name, session = format_named(format), stored.read_session(self._store, session_id)
        references = {
            each.number: each.reference for each in sources.numbered(self._library, session.sources)
        }
        text = bibliography(references, name)
        return Citations(sessionId=session.id, format=name, count=len(references), text=text)

    def report(
        self,
        session_id: str,
        title: str | None = None,
        *,
        with_sources: bool = True,
        with_gaps: bool = True,
    ) -> Report:
        session = stored.read_session(self._store, session_id)
        text = report_text(
            self._library,
            session,
            _line(title or "", "title"),
            with_sources=with_sources,
            with_gaps=with_gaps,
        )
        path = stored.path_of(self._store, session.id).with_suffix(".md")
        with self._store.lock("sessions"):
            write_if_changed(path, imprinted(text))
        return Report(sessionId=session.id, report=str(path), text=text)


def _line(text: str, what: str) -> str:
    if len(text) > _LONGEST_DETAIL:
        raise FindoutError(
            "too_large", f"The {what} is over {_LONGEST_DETAIL:,} characters.", "Shorten it."
        )
    return one_line(text)


def _gaps_after(before: Sequence[str], new: Sequence[str], resolved: Sequence[str]) -> list[str]:
    """A gap is resolved by its text, or by any part of it that no other has."""
    gaps = list(before)
    for words in filter(None, (_line(each, "gap").casefold() for each in resolved)):
        named = [gap for gap in before if gap.casefold() == words]
        named = named or [gap for gap in before if words in gap.casefold()]
        if len(named) != 1:
            raise FindoutError(
                "no_such_gap",
                f"{words[:80]!r} matches {count(len(named), 'open gap')}. Nothing was recorded.",
                "Give the gap as the session's status shows it.",
            )
        with suppress(ValueError):
            gaps.remove(named[0])
    gaps = list(dict.fromkeys(filter(None, (*gaps, *(_line(each, "gap") for each in new)))))
    if len(gaps) > _MOST_GAPS:
        raise FindoutError(
            "too_large", f"A session has at most {_MOST_GAPS} open gaps.", "Resolve some first."
        )
    return gaps


def _advice(finding: Recorded, doubt: str | None) -> str | None:
    if doubt:
        return (
            f"It is no higher, since {doubt}. Say what the whole quoted sentence says, and mark a "
            'number that you worked out, as in "2,400 (derived: how)".'
        )
    if not finding.sources:
        return "To raise it, give the same claim again with a source and a quote."
    reasons = (each.partition(", since ")[2] for each in finding.advisories)
    return next((f"It is no higher, since {reason}" for reason in reasons if reason), None)
