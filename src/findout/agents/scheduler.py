"""Giving each call to the best route that can take it, and waiting when none can."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event

from findout.agents import choose
from findout.agents.backend import Answerer, Editor, Question, Reply, Task
from findout.agents.budget import span_in_words
from findout.agents.ledger import FIRST_COOLDOWN, Cooldown, Ledger
from findout.agents.process import cancellation
from findout.agents.refusals import IN_WORDS, Unavailable
from findout.agents.roster import Roster, all_of
from findout.agents.routes import Route
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.scheduler_config import Limits
from findout.store.workspace import Store

_PATIENT_MINUTES, _HASTY_MINUTES, _HASTY_TRIES = 90, 1, 3
_PATIENT_TRIES = {"unreachable": 8}  # enough for a network that drops for a minute


def giving_up(run_id: str) -> str:
    """The lock that another process holds to end a run's wait. A crash cannot leave it held."""
    return f"giving-up-{run_id}"


class Cancelled(Event):
    """A wait on it also ends when another process gives the run up."""

    def __init__(self, store: Store, run_id: str) -> None:
        super().__init__()
        self._store, self._lock_name = store, giving_up(run_id)

    def wait(self, timeout: float | None = None) -> bool:
        return super().wait(timeout) or self._store.is_locked(self._lock_name)


class Observer:
    """The run that a call is made for."""

    def before_trying(self) -> None:
        """May raise, to stop the call."""

    def failed(self, call: Data) -> None: ...

    def waits(self, wait: Data) -> None: ...

    def seconds_left(self) -> float | None:
        return None


@dataclass
class _Call:
    work: Question | Task
    observer: Observer
    errors: dict[Route, Unavailable] = field(default_factory=dict)
    tries: Counter[Route] = field(default_factory=Counter)
    given_up: set[Route] = field(default_factory=set)


class Scheduler:
    """Threads may share it."""

    def __init__(self, roster: Roster) -> None:
        self.roster, self._config, self._watcher = roster, roster.config, roster.watcher
        self._ledger = Ledger(self._config.scheduler.prediction, roster.watcher)
        # Routes whose login failed or that hung. Not saved: logging in mends it at once.
        self._set_aside: dict[Route, float] = {}
        self._outage_began: dict[bool, float] = {}  # by is_fallback
        minutes = self._config.scheduler.max_wait_minutes
        self._patient = minutes is not None or choose.split(roster.name)[0] not in choose.APIS
        if minutes is None:
            minutes = _PATIENT_MINUTES if self._patient else _HASTY_MINUTES
        self._longest_wait = minutes * 60

    def run(self, work: Question | Task, observer: Observer) -> tuple[Reply, Data]:
        """The reply, and the journal's record of who gave it and what it used."""
        call, routes = (
            _Call(work, observer),
            self.roster.usable(work.role, edit=isinstance(work, Task)),
        )
        while True:
            route = self._pick(call, routes)
            observer.before_trying()
            started = time.monotonic()
            try:
                reply = self._try(route, work)
            except Unavailable as error:
                record = self.roster.record(route, work.role, error.used or Reply(""), started)
                observer.failed(record | {"cause": error.cause, "message": error.message})
                self._after_failure(call, route, error, alone=len(routes) == 1)
            else:
                self._after_success(route, work.role, reply)
                return reply, self.roster.record(route, work.role, reply, started)

    def _pick(self, call: _Call, routes: list[Route]) -> Route:
        for is_fallback in (False, True):
            tier = [route for route in routes if route.is_fallback == is_fallback]
            if route := self._first_free(call, tier):
                if is_fallback:
                    self.roster.say_once(
                        f"No other back end can take the work: falling back to {route}."
                    )
                return route
        # What was learned earlier never stops a run by itself: the limit may have been lifted.
        if untried := next((route for route in routes if route not in call.errors), None):
            return untried
        raise self._exhausted(call)

    def _first_free(self, call: _Call, tier: list[Route]) -> Route | None:
        """After a wait, if one that is allowed will free a route."""
        while True:
            waits, cooling = [], []
            for route in tier:
                if route in call.given_up or time.monotonic() < self._set_aside.get(route, 0):
                    continue
                cooldown = self._cooldown(route, call.work.role)
                if cooldown and (seconds := cooldown.until - time.time()) > 0:
                    cooling.append(route)
                    reason = f"{route} {IN_WORDS[cooldown.cause]}"
                    waits += [(seconds, reason)] if seconds <= self._patience(call, route) else []
                    if route not in call.errors:
                        self.roster.say_once(
                            f"{reason} until {clock(cooldown.until)}. If that has been lifted, "
                            "run `findout doctor --clear-cooldowns`."
                        )
                elif seconds := self._ledger.take_turn(self._login(route), self._limits(route)):
                    waits.append((seconds, f"{route} is at its backend_limits"))
                else:
                    return route
            if not waits:
                return None
            self._wait(call, cooling, *min(waits))

    def _patience(self, call: _Call, route: Route) -> float:
        """One allowance for a whole outage, or each call would wait it out afresh."""
        began = self._outage_began.setdefault(route.is_fallback, time.monotonic())
        left = call.observer.seconds_left()
        patience = self._longest_wait - (time.monotonic() - began)
        return patience if left is None else min(patience, left)

    def _wait(self, call: _Call, cooling: list[Route], seconds: float, reason: str) -> None:
        until = time.time() + seconds
        call.observer.waits({"reason": reason, "until": stamp(until)})
        try:
            # By the wall clock, which goes on while a laptop sleeps.
            while (left := until - time.time()) > 0:
                self._watcher.waiting(reason, left)
                if self.roster.cancelled.wait(min(1, left)):
                    raise cancellation()
                if not all(self._cooldown(route, call.work.role) for route in cooling):
                    return  # cleared by a person, or by another run's success
        finally:
            self._watcher.waiting(reason, 0)

    def _try(self, route: Route, work: Question | Task) -> Reply:
        if self.roster.cancelled.is_set():
            raise cancellation()
        model = route.model(self._config, work.role)
        named = f" ({model})" if model and model != choose.split(route.name)[1] else ""
        self._watcher.note(f"Asking {route}{named} to {work.role}.")
        backend = self.roster.open(route, model)
        if isinstance(work, Task):
            assert isinstance(backend, Editor)
            return backend.edit(work)
        assert isinstance(backend, Answerer)
        return backend.reply(work)

    def _after_success(self, route: Route, role: str, reply: Reply) -> None:
        self._set_aside.pop(route, None)
        self._outage_began.pop(route.is_fallback, None)
        self._ledger.succeeded(
            self._login(route),
            route.model(self._config, role) or "",
            (reply.input_tokens or 0) + (reply.output_tokens or 0),
            paced=self._limits(route) is not None,
        )

    def _after_failure(self, call: _Call, route: Route, error: Unavailable, *, alone: bool) -> None:
        call.errors[route] = error
        call.tries[route] += 1
        passes = error.cause in FIRST_COOLDOWN
        if passes:
            model = route.model(self._config, call.work.role) or ""
            self._ledger.cool(self._login(route), model, error)
        tries = _PATIENT_TRIES.get(error.cause, math.inf) if self._patient else _HASTY_TRIES
        if not passes or call.tries[route] >= tries or self._patience(call, route) <= 0:
            call.given_up.add(route)
            if error.cause in ("auth", "timeout", "unreachable"):
                window = self._config.scheduler.prediction.window_minutes * 60
                self._set_aside[route] = time.monotonic() + window
        if not alone:
            mend = f" {error.next}" if error.cause == "auth" else ""
            self._watcher.note(f"{_about(route, error)}{mend}")

    def _exhausted(self, call: _Call) -> FindoutError:
        errors = []
        for route, error in call.errors.items():
            message, cooldown = _about(route, error), self._cooldown(route, call.work.role)
            if cooldown and error.cause.endswith("limit") and cooldown.until > time.time():
                left = span_in_words(cooldown.until - time.time())
                message += f" It is cooling down for {left}, until {clock(cooldown.until)}."
            errors.append(FindoutError(error.code, message, error.next))
        return all_of(errors)

    def _login(self, route: Route) -> str:
        return route.login(self.roster.root)

    def _cooldown(self, route: Route, role: str) -> Cooldown | None:
        return self._ledger.cooldowns(self._login(route)).get(route.model(self._config, role) or "")

    def _limits(self, route: Route) -> Limits | None:
        limits = self._config.scheduler.backend_limits
        return limits.get(route.name) or limits.get(route.kind)


def clock(epoch: float) -> str:
    then = datetime.fromtimestamp(epoch)
    return f"{then:%H:%M:%S}" if then.date() == datetime.now().date() else f"{then:%Y-%m-%d %H:%M}"


def stamp(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _about(route: Route, error: Unavailable) -> str:
    return f"On the account {route.account}, {error.message}" if route.account else error.message
