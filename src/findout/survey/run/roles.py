"""Who proposes: a model, or with no model, code that picks sentences."""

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
_LEAST_SHARE_OF_QUESTION = 1 / 3


class Desk(Record):
    """All that one researcher knows: nothing of the others' work."""

    aspect: str
    phase: scaling.Phase
    passages: list[Passage]
    claims: list[Claim]
    gaps: list[str]
    searched: list[str]
    queries_wanted: int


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
            for passage in desk.passages
            for sentence in best_sentences(passage.text, desk.aspect, 2)
        }
        near = (each for each in shared if shared[each] >= _LEAST_SHARE_OF_QUESTION * len(wanted))
        return Reading(claims=sorted(near, key=lambda each: -shared[each])[:4])

    def write(
        self,
        key: str,
        claims: Sequence[Claim],
        gaps: Sequence[str],
        about: Mapping[str, str],
        refused: Sequence[Dropped],
    ) -> Draft:
        """`about` describes each source. `refused` is why an earlier draft had no answer."""
        return Draft(answer=[])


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

    def write(
        self,
        key: str,
        claims: Sequence[Claim],
        gaps: Sequence[str],
        about: Mapping[str, str],
        refused: Sequence[Dropped],
    ) -> Draft:
        context = {"claims": claims, "gaps": gaps, "about": about, "refused": refused}
        return self._ask("write", key, Draft, (), [each.id for each in claims], **context)

    def _ask(
        self, role: str, key: str, kind: type[Answer], /, *ids: Sequence[str], **context: object
    ) -> Answer:
        def question() -> Question:
            prompt = _PROMPTS.render(role, brief=self._brief, **context)
            return Question(role, prompt, schema_for(role, *ids))

        return kind.model_validate(self._oracle.answer(role, key, question))
