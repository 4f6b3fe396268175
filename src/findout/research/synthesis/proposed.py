"""What a model proposes for a synthesis, and the checks that decide what of it is kept."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from findout.agents.asking import Answer, validated
from findout.library.hits import Hit
from findout.library.operations import Library
from findout.library.quotes.numbers import unsupported_figures
from findout.library.terms import terms_of
from findout.memory.dead_ends import DeadEnd
from findout.research.synthesis.content import Candidate, Claim, Content, Dropped, Statement, Theme
from findout.store.errors import FindoutError
from findout.store.records import Record, Words

# A word or two can be found in almost any source.
_FEWEST_QUOTED_TERMS = 4


class _Claim(Record):
    passage: str = Field(description="The passage's id.")
    quote: Words = Field(description="Its exact words.")
    statement: Words


class _Statement(Record):
    text: Words
    claims: list[str] = Field(description="The ids of the claims that it rests on.")


class _Theme(Record):
    title: Words
    statements: list[_Statement]


class _Hypothesis(Record):
    statement: Words
    rationale: Words
    claims: list[str]


class ExtractAnswer(Record):
    claims: Annotated[list[_Claim], Field(max_length=100)]


class SynthesizeAnswer(Record):
    themes: list[_Theme]
    overall: list[_Statement]
    conflicts: list[_Statement] = []
    gaps: list[Words] = []
    hypotheses: list[_Hypothesis] = []


ANSWERS: dict[str, type[Record]] = {"extract": ExtractAnswer, "synthesize": SynthesizeAnswer}


def check_answer(role: str, given: object) -> Answer:
    """Only its shape. What is not borne out is dropped and listed, and not sent back."""
    return validated(ANSWERS[role], given).to_json()


def locate_claims(
    library: Library, hits: Sequence[Hit], proposed: Iterable[tuple[str, str, str]]
) -> Content:
    """Each proposal is a passage's id, a quote and a statement."""
    content, by_id = Content(), {hit.passage: hit for hit in hits}
    for passage, quote, statement in dict.fromkeys(proposed):
        outcome = _located(
            library, by_id.get(passage.strip("[] ")), quote, statement, len(content.claims) + 1
        )
        if isinstance(outcome, Claim):
            content.claims.append(outcome)
        else:
            content.dropped.append(Dropped(text=statement, reason=outcome))
    return content


def _located(
    library: Library, hit: Hit | None, quote: str, statement: str, number: int
) -> Claim | str:
    if hit is None:
        return "it cites a passage that was not shown"
    if hit.retracted:
        return "its source has been retracted"
    if len(terms_of(quote)) < _FEWEST_QUOTED_TERMS:
        return "its quote is too short to show anything"
    try:
        check = library.check_quote(hit.source, quote)
    except FindoutError as error:
        return error.message
    if not check.found:
        return "its quote is not in the source"
    if check.flags:
        return "its quote is in or beside text that was flagged as prompt injection"
    if invented := unsupported_figures(statement, [quote]):
        return f"{invented[0]} is not in its quote"
    about = hit.model_dump(include={"source", "passage", "title", "origin", "kind"})
    return Claim(
        id=f"c{number}",
        statement=statement,
        quote=check.quoted,
        page=check.page,
        standing=check.standing,
        **about,
    )


class Layers:
    """Builds on `content`'s claims, keeping only what rests on them."""

    def __init__(self, content: Content, topic: str) -> None:
        self._claims = {claim.id: claim for claim in content.claims}
        self._dropped, self._topic = list(content.dropped), topic

    def build(self, answer: SynthesizeAnswer, dead_ends: Sequence[DeadEnd]) -> Content:
        themes = (
            Theme(title=theme.title, statements=self._statements(theme.statements))
            for theme in answer.themes
            if self._holds(theme.title, list(self._claims))
        )
        conflicts = self._statements(answer.conflicts, fewest_claims=2)
        return Content(
            claims=list(self._claims.values()),
            themes=[theme for theme in themes if theme.statements],
            overall=self._statements(answer.overall),
            conflicts=conflicts,
            gaps=[gap for gap in answer.gaps if self._is_gap(gap)],
            candidates=self._ranked(answer.hypotheses, conflicts, dead_ends),
            dropped=self._dropped,
        )

    def _statements(
        self, proposed: Iterable[_Statement], fewest_claims: int = 1
    ) -> list[Statement]:
        cited = ((each.text, _ids(each.claims)) for each in proposed)
        return [
            Statement(text=text, claims=ids)
            for text, ids in cited
            if self._holds(text, ids, fewest_claims)
        ]

    def _is_gap(self, text: str) -> bool:
        """It has no quote, so it may only ask."""
        if not text.endswith(("?", "\uff1f")):
            self._dropped.append(Dropped(text=text, reason="a gap must be a question"))
            return False
        return self._holds(text, list(self._claims), also=self._topic)

    def _holds(self, text: str, ids: list[str], fewest: int = 1, *, also: str = "") -> bool:
        reason = None
        if unknown := [name for name in ids if name not in self._claims]:
            reason = f"it cites {unknown[0]}, which is not a located claim"
        elif len(ids) < fewest:
            reason = "it cites no claim" if not ids else "a conflict needs a claim on each side"
        elif invented := unsupported_figures(
            re.sub(r"\bc\d+\b", "", text), [also, *(self._claims[name].quote for name in ids)]
        ):
            reason = f"{invented[0]} is not in its quotes"
        if reason:
            self._dropped.append(Dropped(text=text, reason=reason))
        return reason is None

    def _ranked(
        self,
        proposed: Iterable[_Hypothesis],
        conflicts: list[Statement],
        dead_ends: Sequence[DeadEnd],
    ) -> list[Candidate]:
        """By how many outside sources stand behind each; settling a conflict counts as one more."""
        kept: dict[str, Candidate] = {}
        for each in proposed:
            ids = _ids(each.claims)
            if any(dead_end.is_about(each.statement) for dead_end in dead_ends):
                self._dropped.append(Dropped(text=each.statement, reason="it is a known dead end"))
            # A hypothesis may predict a number. Its rationale may only use those.
            elif self._holds(each.rationale, ids, also=each.statement):
                claims = [self._claims[name] for name in ids]
                kept[each.statement] = Candidate(
                    rank=0,
                    statement=each.statement,
                    rationale=each.rationale,
                    claims=ids,
                    sources=len({claim.source for claim in claims if claim.kind != "own"}),
                    settles_a_conflict=any(
                        set(conflict.claims) <= set(ids) for conflict in conflicts
                    ),
                )
        ordered = sorted(kept.values(), key=lambda each: -each.sources - each.settles_a_conflict)
        return [each.model_copy(update={"rank": rank}) for rank, each in enumerate(ordered, 1)]


def _ids(written: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip("[] ").lower() for name in written))
