"""What each role answers, and the schema that it is offered."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from findout.agents.asking import Answer, validated
from findout.agents.schemas import trimmed
from findout.store.records import Record, Words
from findout.survey.scaling import Effort

MOST_ASPECTS = 6
MOST_CLAIMS = 12

Stance = Literal["confirms", "contradicts", "new"]

# It may be empty: one empty quote is a claim to drop, and no reason to refuse the others.
_Text = Annotated[str, Field(max_length=6000)]
_Texts = Annotated[list[_Text], Field(max_length=100)]
_Lower = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)


class Aspect(Record):
    question: Words = Field(description="What one researcher is to find out.")
    broad_query: Words = Field(description="Two to four words.")


class Plan(Record):
    effort: Annotated[Effort, _Lower]
    aspects: list[Aspect] = Field(min_length=1, max_length=MOST_ASPECTS)


class Proposal(Record):
    passage: _Text = Field(description="The passage's id.")
    quote: _Text = Field(description="Its exact words.")
    statement: _Text


class Reading(Record):
    claims: Annotated[Sequence[Proposal], Field(max_length=100)]
    gaps: _Texts = []
    queries: _Texts = []


class Comparison(Proposal):
    stance: Annotated[Stance, _Lower] = "new"
    of: _Text = Field(default="", description="The claim that it confirms or contradicts.")


class CrossCheck(Record):
    claims: Annotated[Sequence[Comparison], Field(max_length=100)]
    gaps: _Texts = []


class Sentence(Record):
    text: _Text
    claims: _Texts = Field(description="The ids of the claims that it rests on.")


_Sentences = Annotated[list[Sentence], Field(max_length=200)]


class Section(Record):
    heading: _Text
    sentences: _Sentences


class Draft(Record):
    answer: _Sentences
    sections: Annotated[list[Section], Field(max_length=30)] = []
    conflicts: _Sentences = []
    gaps: _Texts = []


ANSWERS: dict[str, type[Record]] = {
    "plan": Plan,
    "research": Reading,
    "cross_check": CrossCheck,
    "write": Draft,
}
# What a model is offered. Without an end to a list, a small one repeats itself until cut off.
_MOST_ITEMS = {"gaps": 4, "queries": 8, "answer": 4, "sections": 8, "sentences": 10, "conflicts": 5}


def check_answer(role: str, given: object) -> Answer:
    """Only its shape. What is not borne out is dropped and listed, and not sent back."""
    return validated(ANSWERS[role], given).to_json()


def schema_for(
    role: str, passages: Sequence[str] = (), claims: Sequence[str] = ()
) -> dict[str, Any]:
    """With the ids that may be cited, so that a model that follows it can cite no other."""
    schema: dict[str, Any] = trimmed(ANSWERS[role].model_json_schema())
    for record in (schema, *schema["$defs"].values()):
        keys = record["properties"]
        record["required"] = list(keys)
        for name in keys.keys() & _MOST_ITEMS:
            keys[name]["maxItems"] = _MOST_ITEMS[name]
        if "passage" in keys:
            keys["passage"]["enum"] = list(passages)
            schema["properties"]["claims"]["maxItems"] = MOST_CLAIMS
        if "of" in keys:
            keys["of"]["enum"] = [*claims, "none"]
        if "text" in keys:
            keys["claims"] |= {"minItems": 1, "maxItems": 6}
            keys["claims"]["items"]["enum"] = list(claims)
    return schema
