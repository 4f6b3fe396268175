"""Who proposes: a model, or with no model, code that picks sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from findout.agents.backend import Question
from findout.agents.oracle import Oracle
from findout.agents.prompting import Prompts
from findout.library.sentences import best_sentences
from findout.library.terms import content_terms, terms_of
from findout.store.records import Record
from findout.survey import scaling
from findout.survey.run.answers import (
    MOST_ASPECTS,
    MOST_CLAIMS,
    Aspect,
    CrossCheck,
    Draft,
    Plan,
    Proposal,
    Reading,
    schema_for,
)
from findout.survey.run.records import Brief, Claim, Dropped, Passage
from findout.web.search.words import telling_words

Answer = TypeVar("Answer", bound=Record)

_PROMPTS = Prompts("findout.survey")


class Desk(Record):
    """All that one researcher knows: nothing of the others' work."""

    aspect: str
    phase: scaling.Phase
    passages: list[Passage]
    claims: list[Claim]
    gaps: list[str]
    searched: list[str]
    queries_wanted: int


class Dossier(Record):
    """What the lead writes from. `about` describes each source."""

    claims: list[Claim]
    with_quotes: bool
    gaps: list[str]
    about: dict[str, str]

    @classmethod
    def within(
        cls, most_bytes: int, claims: Sequence[Claim], gaps: list[str], about: Mapping[str, str]
    ) -> "Dossier":
        """To fit, the quotes go first. Then claims go, evenly from each aspect, and last of all
        those that were cross-checked. The report lists the claims that the lead did not see."""
        disputed = {name for each in claims if each.against for name in (each.id, each.against)}
        places = {
            each.id: sum(other.aspect == each.aspect for other in claims[:at])
            for at, each in enumerate(claims)
        }
        kept = set()
        for each in sorted(
            claims, key=lambda c: (c.id not in disputed, -len(c.quotes), places[c.id])
        ):
            labels = "".join(about[quote.source] for quote in each.quotes)
            most_bytes -= len(f"[{each.id}] {each.statement[:500]}   {labels}".encode())
            kept |= {each.id} if most_bytes >= 0 else set()
        quoted = sum(len(quote.text[:500].encode()) for each in claims for quote in each.quotes)
        return cls(
            claims=[each for each in claims if each.id in kept],
            with_quotes=quoted <= most_bytes,
            gaps=gaps[:12],
            about=dict(about),
        )


class Roles:
    """With no model: one aspect, the sentences nearest the question, and no prose."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief

    def plan(self, key: str, titles: Sequence[str]) -> Plan:
        question = self._brief.question
        aspect = Aspect(question=question, broad_query=" ".join(telling_words(question)))
        return Plan(effort="simple", aspects=[aspect])

    def research(self, key: str, desk: Desk) -> Reading | CrossCheck:
        wanted = set(content_terms(terms_of(desk.aspect)))
        shared = {
            Proposal(passage=passage.id, quote=sentence, statement=sentence): len(
                wanted.intersection(terms_of(sentence))
            )
            for passage in _on_the_subject(desk, wanted)
            for sentence in best_sentences(passage.text, desk.aspect, 2)
        }
        least = max(len(wanted) / 3, min(3, len(wanted) / 2))
        near = (each for each in shared if shared[each] >= least)
        return Reading(claims=sorted(near, key=lambda each: -shared[each])[:4])

    def write(self, key: str, dossier: Dossier, refused: Sequence[Dropped]) -> Draft:
        """`refused` is what was dropped from an earlier draft."""
        return Draft(answer=[])


def _on_the_subject(desk: Desk, wanted: set[str]) -> list[Passage]:
    """One word in common is chance, and so is any number in a source that lacks who or what the
    question names."""
    capitalised = (each for each in re.findall(r"(?<=\w )\w+", desk.aspect) if each[0].isupper())
    names = wanted.intersection(terms_of(" ".join(capitalised)))
    terms = {each.id: set(terms_of(f"{each.title} {each.text}")) for each in desk.passages}
    naming = {each.source for each in desk.passages if not names or names & terms[each.id]}
    return [
        each
        for each in desk.passages
        if each.source in naming and len(wanted & terms[each.id]) >= min(2, len(wanted))
    ]


class ModelRoles(Roles):
    def __init__(self, brief: Brief, oracle: Oracle) -> None:
        super().__init__(brief)
        self._oracle = oracle

    def plan(self, key: str, titles: Sequence[str]) -> Plan:
        return self._ask("plan", key, Plan, titles=titles, most_aspects=MOST_ASPECTS)

    def research(self, key: str, desk: Desk) -> Reading | CrossCheck:
        ids = [each.id for each in desk.passages], [each.id for each in desk.claims]
        if desk.phase == "verification":
            return self._ask("cross_check", key, CrossCheck, *ids, desk=desk, most=MOST_CLAIMS)
        return self._ask("research", key, Reading, *ids, desk=desk, most=MOST_CLAIMS)

    def write(self, key: str, dossier: Dossier, refused: Sequence[Dropped]) -> Draft:
        ids = [each.id for each in dossier.claims]
        return self._ask("write", key, Draft, (), ids, dossier=dossier, refused=refused)

    def _ask(
        self, role: str, key: str, kind: type[Answer], /, *ids: Sequence[str], **context: object
    ) -> Answer:
        def question() -> Question:
            prompt = _PROMPTS.render(role, brief=self._brief, **context)
            return Question(role, prompt, schema_for(role, *ids))

        return kind.model_validate(self._oracle.answer(role, key, question))
