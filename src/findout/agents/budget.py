"""Limits on a whole run. They are read off its journal, so they survive a resume."""

import threading
import time
from datetime import datetime
from itertools import pairwise
from typing import Self

from pydantic import Field

from findout.agents.usage import Usage, dollars, reported, total
from findout.store.budgets import Budget, parse_budget
from findout.store.errors import FindoutError
from findout.store.journal import Entry, Journal
from findout.store.records import Record

_RESULTS = ("answer", "task")
_IDLE_AFTER = ("pause", "stop")
_IDLE_BEFORE = ("resumed", "settings", "request")
# Time lost to a crash that is too little to matter to a default limit, and so needs no entry.
_SLACK_SECONDS = 60


class Budgeted(Record):
    """A run's budget, and whose it is to raise.

    `default_budget` is the config's, as the run began. It holds until a person gives a budget.
    """

    budget: Budget = Field(default_factory=Budget)
    budget_by_agent: bool = False
    default_budget: Budget = Field(default_factory=Budget)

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
        changes = {
            "budget": budget,
            "budget_by_agent": by_agent and not is_theirs,
            "default_budget": self.default_budget if by_agent else Budget(),
        }
        return self.model_copy(update=changes)

    def with_budgets_of(self, other: "Budgeted") -> Self:
        return self.model_copy(update={key: getattr(other, key) for key in Budgeted.model_fields})


class Spent(FindoutError):
    """`unit` is the key of the limit that was reached."""

    def __init__(
        self, budget: Budget, unit: str, used: str | None = None, *, is_default: bool = False
    ) -> None:
        self.unit, self.is_default = unit, is_default
        name = f"{'default ' * is_default}budget of {limit_in_words(budget, unit)}"
        how = "Add --budget with a larger total, or --budget none."
        if is_default:
            how += " Only a person can. For later runs, see `findout settings list scheduler`."
        said = f"The {name} is spent{f' ({used} used)' if used else ''}. Nothing is lost."
        super().__init__("budget_spent", said, how)


def limit_in_words(budget: Budget, unit: str) -> str:
    amount = getattr(budget, unit)
    if unit in ("calls", "tokens"):
        return f"{amount:,} {unit.removesuffix('s') if amount == 1 else unit}"
    return dollars(amount) if unit == "usd" else span_in_words(amount)


def span_in_words(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    parts = zip((*divmod(minutes, 60), rest), "hms", strict=True)
    return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or f"{seconds:.1g}s"


class Meter:
    """Holds one run to its budget. Make one for each sitting, and share it between threads."""

    def __init__(self, journal: Journal, budget: Budget, default: Budget | None = None) -> None:
        self._journal, self.budget, self._default = journal, budget, default or Budget()
        self._lock, self._since = threading.Lock(), time.time()
        self._admitted: set[object] = set()
        last = journal.entries[-1]
        slack = 1 if budget.seconds else _SLACK_SECONDS if self._default.seconds else None
        if slack and last.kind not in _IDLE_AFTER and self._since - _at(last) > slack:
            journal.note("resumed", {})  # else the time since a crash would count as running

    def follow(self, settings: Budgeted) -> None:
        """After a person may have changed them, within a sitting."""
        self.budget, self._default = settings.budget, settings.default_budget

    @property
    def seconds_left(self) -> float | None:
        """Of the budget that was given. The default one cuts nothing short, and only bars calls."""
        return None if self.budget.seconds is None else self.budget.seconds - self._seconds_run()

    def require_time(self) -> None:
        if self.budget.seconds and (self.seconds_left or 0) <= 0:
            raise Spent(self.budget, "seconds")

    def admit(self, ask: str) -> None:
        """Before each call. Until its result is in the journal, `ask` holds a call's place."""
        self.require_time()
        if self._default.seconds and self._seconds_run() >= self._default.seconds:
            raise Spent(self._default, "seconds", is_default=True)
        with self._lock:
            entries = [(entry.kind, entry.data) for entry in list(self._journal.entries)]
            self._admitted -= {data.get("ask") for kind, data in entries if kind in _RESULTS}
            in_flight = len(self._admitted - {ask})
            _require_room(self.budget, total(entries), in_flight)
            _require_room(self._default, reported(entries), in_flight, is_default=True)
            self._admitted.add(ask)

    def release(self, ask: str) -> None:
        with self._lock:
            self._admitted.discard(ask)

    def _seconds_run(self) -> float:
        entries = list(self._journal.entries)
        ran = sum(_at(b) - _at(a) for a, b in pairwise(entries) if not _was_idle(a, b))
        return ran + time.time() - max(_at(entries[-1]), self._since)


def _require_room(budget: Budget, used: Usage, in_flight: int, *, is_default: bool = False) -> None:
    if budget.calls and used.calls + in_flight >= budget.calls:
        raise Spent(budget, "calls", is_default=is_default)
    if budget.tokens:
        if used.tokens is None:
            raise unmeasured("An earlier call", "tokens")
        if used.tokens >= budget.tokens:
            raise Spent(budget, "tokens", f"{used.tokens:,}", is_default=is_default)
    if budget.usd:
        if used.cost_usd is None:
            raise unmeasured("An earlier call", "cost")
        if used.cost_usd >= budget.usd:
            raise Spent(budget, "usd", dollars(used.cost_usd), is_default=is_default)


def unmeasured(who: str, what: str) -> FindoutError:
    price = ", or start with the model's price in scheduler.prices" if what == "cost" else ""
    return FindoutError(
        "budget_unmeasured",
        f"{who} reports no {what}, so the budget cannot be kept.",
        f"Give --budget in calls or time{price}.",
    )


def _was_idle(before: Entry, after: Entry) -> bool:
    by_host = after.kind in _RESULTS and after.data.get("backend") == "host"
    by_person = after.data.get("how") == "terminal"  # its pause may lie several entries back
    return before.kind in _IDLE_AFTER or after.kind in _IDLE_BEFORE or by_host or by_person


def _at(entry: Entry) -> float:
    return datetime.fromisoformat(entry.at).timestamp()
