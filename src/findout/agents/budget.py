"""Limits on a whole run. They are read off its journal, so they survive a resume."""

import math
import re
import threading
import time
from datetime import datetime
from itertools import pairwise
from typing import Self

from pydantic import Field, ValidationError

from findout.agents.usage import Usage, dollars, total
from findout.store.errors import FindoutError
from findout.store.journal import Entry, Journal
from findout.store.records import Authored, Record
from findout.store.text import count, shorten

_NUMBER = r"(\d+(?:\.\d+)?)"
_SECONDS = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hr": 3600, "d": 86_400}
_SECONDS |= {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
_SPAN = rf"{_NUMBER}({'|'.join(sorted(_SECONDS, key=len, reverse=True))})s?"
_TIMES = {"": 1, "k": 10**3, "m": 10**6}
_RESULTS = ("answer", "task")
_IDLE_AFTER = ("pause", "stop")
_IDLE_BEFORE = ("resumed", "settings", "request")
_FORMS = "Write it as 40calls, 500k-tokens, 2.50usd or 1h30m, joined by commas; or none."


class Budget(Authored):
    """With no limit set, nothing is limited. `seconds` are those in which the run was running."""

    calls: int | None = Field(default=None, gt=0)
    tokens: int | None = Field(default=None, gt=0)
    usd: float | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0)

    def allows_more_than(self, other: "Budget") -> bool:
        return any(limit and (getattr(self, unit) or math.inf) > limit for unit, limit in other)


class Budgeted(Record):
    """A run's budget, and whose it is to raise."""

    budget: Budget = Field(default_factory=Budget)
    budget_by_agent: bool = False

    @property
    def has_persons_budget(self) -> bool:
        return self.budget != Budget() and not self.budget_by_agent

    def with_budget(self, text: str, *, by_agent: bool) -> Self:
        """An agent may lower a person's budget, which stays theirs."""
        budget, is_theirs = parse_budget(text), self.has_persons_budget
        if by_agent and is_theirs and budget.allows_more_than(self.budget):
            raise FindoutError(
                "person_only",
                "A person set or approved this budget, so only a person can raise it.",
                "Ask them to go on from the command line, with --budget. Do not do it for them.",
            )
        changes = {"budget": budget, "budget_by_agent": by_agent and not is_theirs}
        return self.model_copy(update=changes)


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


def span_in_words(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    parts = zip((*divmod(minutes, 60), rest), "hms", strict=True)
    return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or f"{seconds:.1g}s"


class Meter:
    """Holds one run to its budget. Make one for each sitting, and share it between threads."""

    def __init__(self, journal: Journal, budget: Budget) -> None:
        self._journal, self.budget = journal, budget
        self._lock, self._since = threading.Lock(), time.time()
        self._admitted: set[object] = set()
        last = journal.entries[-1]
        if budget.seconds and last.kind not in _IDLE_AFTER and self._since - _at(last) > 1:
            journal.note("resumed", {})  # else the time since a crash would count as running

    @property
    def seconds_left(self) -> float | None:
        if self.budget.seconds is None:
            return None
        entries = list(self._journal.entries)
        ran = sum(_at(b) - _at(a) for a, b in pairwise(entries) if not _was_idle(a, b))
        return self.budget.seconds - ran - (time.time() - max(_at(entries[-1]), self._since))

    def require_time(self) -> None:
        if self.budget.seconds and (self.seconds_left or 0) <= 0:
            raise spent(span_in_words(self.budget.seconds))

    def admit(self, ask: str) -> None:
        """Before each call. Until its result is in the journal, `ask` holds a call's place."""
        self.require_time()
        with self._lock:
            entries = [(entry.kind, entry.data) for entry in list(self._journal.entries)]
            self._admitted -= {data.get("ask") for kind, data in entries if kind in _RESULTS}
            self._require_room(total(entries), len(self._admitted - {ask}))
            self._admitted.add(ask)

    def release(self, ask: str) -> None:
        with self._lock:
            self._admitted.discard(ask)

    def _require_room(self, used: Usage, in_flight: int) -> None:
        budget = self.budget
        if budget.calls and used.calls + in_flight >= budget.calls:
            raise spent(count(budget.calls, "call"))
        if budget.tokens:
            if used.tokens is None:
                raise unmeasured("An earlier call", "tokens")
            if used.tokens >= budget.tokens:
                raise spent(f"{budget.tokens:,} tokens", f"{used.tokens:,}")
        if budget.usd:
            if used.cost_usd is None:
                raise unmeasured("An earlier call", "cost")
            if used.cost_usd >= budget.usd:
                raise spent(dollars(budget.usd), dollars(used.cost_usd))


def spent(limit: str, used: str | None = None) -> FindoutError:
    return FindoutError(
        "budget_spent",
        f"The budget of {limit} is spent{f' ({used} used)' if used else ''}. Nothing is lost.",
        "Add --budget with a larger total, or --budget none.",
    )


def unmeasured(who: str, what: str) -> FindoutError:
    price = ", or start with the model's price in scheduler.prices" if what == "cost" else ""
    return FindoutError(
        "budget_unmeasured",
        f"{who} reports no {what}, so the budget cannot be kept.",
        f"Give --budget in calls or time{price}.",
    )


def _was_idle(before: Entry, after: Entry) -> bool:
    by_host = after.kind in _RESULTS and after.data.get("backend") == "host"
    return before.kind in _IDLE_AFTER or after.kind in _IDLE_BEFORE or by_host


def _at(entry: Entry) -> float:
    return datetime.fromisoformat(entry.at).timestamp()
