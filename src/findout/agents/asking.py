"""Getting a valid answer out of a model's reply, with a bounded number of repairs."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from findout.agents.backend import Backend, Question, Reply
from findout.store.errors import FindoutError
from findout.store.text import shorten

Answer = dict[str, Any]

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?</\1>", re.DOTALL | re.IGNORECASE)
_MOST_STARTS = 200


class InvalidAnswer(Exception):
    """Its message goes back to whoever answered, so it says what to change."""


def ask(
    backend: Backend,
    question: Question,
    check: Callable[[object], Answer],
    *,
    retries: int,
    on_rejected: Callable[[Reply, str], None],
) -> tuple[Answer, Reply]:
    asked = question
    for _ in range(retries + 1):
        reply = backend.reply(asked)
        try:
            return check(json_in(reply, question.schema)), reply
        except InvalidAnswer as invalid:
            problem = str(invalid)
        on_rejected(reply, problem)
        asked = replace(
            question,
            prompt=f"{question.prompt}\n\nYour last reply was:\n{shorten(reply.text, 3000)}\n\n"
            f"It was rejected: {problem}\nReply again in full, with that corrected.",
        )
    raise FindoutError(
        "invalid_answer",
        f"The model gave no valid {question.role} answer in {retries + 1} tries: {problem}",
        "Ask it again, or choose another --backend.",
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
