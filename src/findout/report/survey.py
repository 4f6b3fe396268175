"""A survey's report or a research session, with each citation led to its quote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase

from markupsafe import Markup

from findout.library.operations import Library
from findout.report.prose import prose
from findout.report.shelf import Card, Citation, Shelf, grades_in_words
from findout.report.view import Subject, View, place
from findout.store.markdown import unescape
from findout.store.text import count, one_line
from findout.survey.run import operations
from findout.survey.run.checker import id_in
from findout.survey.run.history import History, read_history
from findout.survey.run.view import Survey
from findout.survey.sessions.progress import progress_of
from findout.survey.sessions.sources import Numbered, numbered
from findout.survey.sessions.stored import read_session
from findout.survey.support.statements import without_markers

_MARKERS = re.compile(r" ?((?:\[\d{1,9}\])+)([.\u3002]?)")
_MARKER = Markup('<a class="cite {}" href="#{}" aria-label="Source {}: {}">{}</a>')


@dataclass(kw_only=True)
class SurveyView(View):
    """A session has findings and no report. `unused` is what failed, or could not be read."""

    cards: list[Card]
    gaps: list[str]
    sources: list[Numbered]
    survey: Survey | None = None
    answer: str = ""
    sections: list[Markup] = field(default_factory=list)
    method: str = ""
    unused: list[str] = field(default_factory=list)


def survey_view(subject: Subject, shelf: Shelf) -> SurveyView:
    store = subject.store
    survey = operations.status(store, subject.id)
    cards = [shelf.card(name) for name in survey.findings]
    unused = [f"A search failed: {each.message}" for each in survey.failed_searches]
    unused += [f"Not used: {place(each.origin)}. {each.reason}" for each in survey.not_used]
    found = SurveyView(
        subject=subject,
        template="survey",
        title=survey.question,
        status=survey.status,
        gist="There is no report." if survey.error else "There is no report yet.",
        sure=[survey.error.message if survey.error else f"The survey is {survey.status}."],
        survey=survey,
        cards=list({each.id: each for each in cards}.values()),
        gaps=survey.gaps,
        sources=[],
        unused=unused,
    )
    if survey.report is None:
        return found
    found.sources = numbered(Library(store), read_session(store, subject.id).sources)
    history = read_history(store, subject.id)
    citer = _Citer(subject, history, cards, found.sources)
    opening, *sections = re.split(r"(?m)^(?=## )", _as_written(history))
    found.answer = prose(opening.partition("\n")[2], citer.cite)
    in_the_answer = list(citer.cited.values())
    found.method = prose(_taken(sections, "Method"))
    # These are shown from the record. A model's section of the same name comes before code's.
    for heading in ("Quotes", "Sources", *["Gaps"] * bool(survey.gaps or unused)):
        _taken(sections, heading)
    found.sections = [prose(each, citer.cite, top_heading=2) for each in sections]
    found.gist = (
        unescape(re.sub(r" ?\[\d+\]", "", survey.answer)) or "It has findings, but no answer."
    )
    found.sure = list(_how_sure(survey, in_the_answer, found.cards))
    return found


def session_view(subject: Subject, shelf: Shelf) -> SurveyView:
    library, session = Library(subject.store), read_session(subject.store, subject.id)
    progress, cards = progress_of(library, session), [shelf.card(n) for n in session.findings]
    sure = [f"Its findings: {grades_in_words(cards)}"] if cards else []
    sure += [f"It has {' and '.join(progress.unmet)}."] if progress.unmet else []
    sure += [f"{count(progress.asserted, 'source')} could not be read."] * bool(progress.asserted)
    return SurveyView(
        subject=subject,
        template="survey",
        title=session.query,
        status=session.status,
        gist=f"{count(len(cards), 'finding')}, from {count(progress.sources, 'source')} read.",
        sure=sure or ["Nothing has been found yet."],
        cards=cards,
        gaps=session.gaps,
        sources=numbered(library, session.sources),
    )


def _as_written(history: History) -> str:
    """The journal's copy, if it has one: a note added to the file was never checked."""
    copies = history.journal.all("stop")[-1].get("texts", {})
    return copies.get("REPORT.md") or operations.report(history.store, history.id)[1]


def _taken(sections: list[str], heading: str) -> str:
    """Removes the last section of that name, and gives its text."""
    found = [at for at, each in enumerate(sections) if each.startswith(f"## {heading}\n")]
    return sections.pop(found[-1]).partition("\n")[2] if found else ""


def _how_sure(survey: Survey, in_the_answer: list[Card], cards: list[Card]) -> Iterator[str]:
    if survey.error:
        yield f"It is incomplete. {survey.error.message}"
    under, what = (in_the_answer, "The answer cites") if in_the_answer else (cards, "It has")
    if under:
        yield f"{what} {count(len(under), 'finding')}: {grades_in_words(under)}"
    yield (
        f"{count(len(survey.sources), 'source')} read, {count(len(survey.dropped), 'statement')} "
        f"dropped by the citation check, {count(len(survey.gaps), 'question')} left open."
    )
    yield "A quote proves that a source says those words, not that they support the sentence."


class _Citer:
    """A report's marker names a source. The journal says which claims its sentence rests on, and
    so which of that source's quotes is meant."""

    def __init__(
        self, subject: Subject, history: History, cards: list[Card], sources: list[Numbered]
    ) -> None:
        self.cited: dict[str, Card] = {}
        self._anchor, self._cards = subject.anchor, cards
        self._sources = {each.number: each.source for each in sources}
        by_claim = {f"c{at}": card for at, card in enumerate(cards, 1)}
        by_id = {card.id: card for card in cards}
        self._behind = {
            _key(each["claim"]): [by_id[each["id"]]]
            for each in history.journal.all("finding")
            if each["id"] in by_id
        }
        for draft in (e["answer"] for e in history.journal.all("answer") if e["role"] == "write"):
            written = (each for part in draft["sections"] for each in part["sentences"])
            for each in (*draft["answer"], *written, *draft["conflicts"]):
                named = [by_claim[name] for name in map(id_in, each["claims"]) if name in by_claim]
                self._behind[_key(each["text"])] = named

    def cite(self, text: str) -> Markup:
        parts, done = [], 0
        for match in _MARKERS.finditer(text):
            sentence, numbers = text[done : match.start()], map(int, re.findall(r"\d+", match[1]))
            links = (link for number in numbers for link in self._links(sentence, number))
            parts += [sentence, match[2], *links]
            done = match.end()
        return Markup().join([*parts, text[done:]])

    def _links(self, sentence: str, number: int) -> Iterator[Markup]:
        behind = self._behind.get(_key(sentence.strip().removeprefix("Against this: ")), [])
        self.cited |= {card.id: card for card in behind}
        quotes = self._quotes(behind or self._cards, number)
        if not quotes:
            broken = behind[0].anchor if behind else f"{self._anchor}--sources"
            yield _MARKER.format("broken", broken, number, "its quote cannot be found", number)
        for letter, quote in zip(ascii_lowercase, quotes, strict=False):
            label = f"{number}{letter if len(quotes) > 1 else ''}"
            yield _MARKER.format(quote.state, quote.anchor, label, "read the quote", label)

    def _quotes(self, cards: list[Card], number: int) -> list[Citation]:
        source = self._sources.get(number)
        quotes = (each for card in cards for each in card.citations if each.place)
        return list(
            {q.weighed.cited.quote: q for q in quotes if q.weighed.cited.source == source}.values()
        )


def _key(sentence: str) -> str:
    return re.sub(r"[\W_]+", "", without_markers(one_line(sentence)))
