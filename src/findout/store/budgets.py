"""A budget, as people write it in a flag or in the config."""

import math
import re

from pydantic import Field, ValidationError

from findout.store.errors import FindoutError
from findout.store.records import Authored
from findout.store.text import shorten

_NUMBER = r"(\d+(?:\.\d+)?)"
_SECONDS = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hr": 3600, "d": 86_400}
_SECONDS |= {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
_SPAN = rf"{_NUMBER}({'|'.join(sorted(_SECONDS, key=len, reverse=True))})s?"
_TIMES = {"": 1, "k": 10**3, "m": 10**6}
_FORMS = "Write it as 40calls, 500k-tokens, 2.50usd or 1h30m, joined by commas; or none."


class Budget(Authored):
    """With no limit set, nothing is limited. `seconds` are those in which the run was running."""

    calls: int | None = Field(default=None, gt=0)
    tokens: int | None = Field(default=None, gt=0)
    usd: float | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0)

    def allows_more_than(self, other: "Budget") -> bool:
        return any(limit and (getattr(self, unit) or math.inf) > limit for unit, limit in other)


def parse_budget(text: str) -> Budget:
    if text.strip().lower() == "none":
        return Budget()
    limits: dict[str, float] = {}
    for part in re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text[:200].lower()).split(","):
        kind, amount = _limit(re.sub(r"[\s_]|(?<=\w)-(?=[a-z])", "", part))
        if kind is None or kind in limits or len(text) > 200:
            cause = f"gives {kind} twice" if kind in limits else "cannot be read"
            raise FindoutError("usage", f"The budget {shorten(text, 60)!r} {cause}.", _FORMS)
        limits[kind] = amount
    try:
        return Budget.model_validate(limits)
    except ValidationError:
        raise FindoutError(
            "usage", f"The budget {text!r} must be above zero, and in whole calls.", _FORMS
        ) from None


def _limit(word: str) -> tuple[str | None, float]:
    if match := re.fullmatch(rf"{_NUMBER}([km]?)(call|token)s?", word):
        return f"{match[3]}s", round(float(match[1]) * _TIMES[match[2]], 6)
    if match := re.fullmatch(rf"\${_NUMBER}|{_NUMBER}(?:usd|\$|dollars?)", word):
        return "usd", float(match[1] or match[2])
    if re.fullmatch(f"(?:{_SPAN})+", word):
        return "seconds", sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_SPAN, word))
    return None, 0
