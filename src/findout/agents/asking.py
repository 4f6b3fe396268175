"""Getting a valid answer out of a model's reply."""

import json
import re
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import ValidationError

from findout.agents.backend import Question, Reply
from findout.store.records import Record, describe
from findout.store.text import shorten

Answer = dict[str, Any]
Shape = TypeVar("Shape", bound=Record)

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?</\1>", re.DOTALL | re.IGNORECASE)
_MOST_STARTS = 200


class InvalidAnswer(Exception):
    """Its message goes back to whoever answered, so it says what to change."""


def validated(record: type[Shape], given: object) -> Shape:
    try:
        return record.model_validate(given)
    except ValidationError as error:
        raise InvalidAnswer(f"{describe(error, record)}.") from None


def for_repair(question: Question, reply: Reply, problem: str) -> Question:
    return replace(
        question,
        prompt=f"{question.prompt}\n\nYour last reply was:\n{shorten(reply.text, 3000)}\n\n"
        f"It was rejected: {problem}\nReply again in full, with that corrected.",
    )


def json_in(reply: Reply, schema: dict[str, Any]) -> object:
    """The reply's last JSON object with a key of the schema, among fences, prose or thinking."""
    decoder = json.JSONDecoder(strict=False)  # models put raw line ends in strings
    text = reply.text.strip()
    if not text.startswith("{"):
        text = _THINKING.sub("", text)
    found: list[Answer] = []
    error, end = None, 0
    for start in [match.start() for match in re.finditer(r'\{\s*["}]', text)][:_MOST_STARTS]:
        if start < end:
            continue
        try:
            value, end = decoder.raw_decode(text, start)
            found.append(value)
        except (ValueError, RecursionError) as cause:
            error = error or cause
    fitting = [value for value in found if value.keys() & schema.get("properties", {}).keys()]
    if fitting or (found and not error):
        return (fitting or found)[-1]
    if reply.cut_short:
        raise InvalidAnswer("the reply was cut off at the length limit; make it shorter.")
    if error:
        raise InvalidAnswer(f"the reply is not valid JSON ({error}).")
    raise InvalidAnswer("the reply holds no JSON object." if text else "the reply is empty.")
