"""Cooldowns and recent calls, kept per user: a limit belongs to a login, not to a project."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ConfigDict

from findout.agents.refusals import Cause, Unavailable
from findout.agents.watcher import Watcher
from findout.store import formats
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_atomic
from findout.store.locks import locked
from findout.store.scheduler_config import Limits, Prediction
from findout.store.workspace import per_user_folder

FORMAT = 1
# The first cooldown, in seconds, where a service names none. It doubles with each one in a row.
FIRST_COOLDOWN: dict[Cause, float] = {
    "usage_limit": float("inf"),
    "rate_limit": 15,
    "overload": 2,
    "unreachable": 0.5,
}

_MINUTE = 60
_TRUSTED_STRIKES = 3
_LONGEST_COOLDOWN = 31 * 86_400


class _Saved(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Cooldown(_Saved):
    until: float
    cause: Cause
    strikes: int


class _Login(_Saved):
    """`cooldowns` are by model. `calls` and `tokens` are the last minute's, with their times."""

    cooldowns: dict[str, Cooldown] = {}
    calls: list[float] = []
    tokens: list[tuple[float, int]] = []
    mean_tokens: float = 0
    samples: int = 0


class _Logins(_Saved):
    format: int = FORMAT
    logins: dict[str, _Login] = {}


class Ledger:
    def __init__(self, prediction: Prediction, watcher: Watcher) -> None:
        self.path = per_user_folder() / "scheduler.json"
        self._prediction, self._watcher, self._said_damaged = prediction, watcher, False

    def cooldowns(self, login: str) -> dict[str, Cooldown]:
        """Those that are over too, until a call succeeds."""
        return self._read().logins.get(login, _Login()).cooldowns

    def take_turn(self, login: str, limits: Limits | None) -> float:
        """0 if a call may start, and then it is counted. Else the seconds until one may."""
        if limits is None or not (limits.rpm or limits.tpm):
            return 0
        with self._changing(login) as state:
            now, ready = time.time(), [0.0]
            if limits.rpm and len(state.calls) >= limits.rpm:
                ready.append(state.calls[-limits.rpm] + _MINUTE)
            if limits.tpm:
                predicts = state.samples >= self._prediction.min_samples
                mean = state.mean_tokens if predicts else 0
                in_flight = max(0, len(state.calls) - len(state.tokens))
                load = mean * (self._prediction.safety_margin_tasks + in_flight)
                load += sum(tokens for _, tokens in state.tokens)
                for at, tokens in [*state.tokens, *((at, mean) for at in state.calls)]:
                    ready += [at + _MINUTE] if load >= limits.tpm else []
                    load -= tokens
            if max(ready) > now:
                return max(ready) - now
            state.calls.append(now)
            return 0

    def succeeded(self, login: str, model: str, tokens: int | None, *, paced: bool) -> None:
        if not paced and model not in self.cooldowns(login):
            return
        with self._changing(login) as state:
            state.cooldowns.pop(model, None)
            if paced and tokens:
                weight = self._prediction.ewma_alpha if state.samples else 1
                state.mean_tokens += weight * (tokens - state.mean_tokens)
                state.samples += 1
                state.tokens.append((time.time(), tokens))

    def cool(self, login: str, model: str, error: Unavailable) -> None:
        window, now = self._prediction.window_minutes * _MINUTE, time.time()
        with self._changing(login) as state:
            last = state.cooldowns.get(model)
            # Calls that were under way together are one strike, and old strikes are forgotten.
            strikes = (
                last.strikes + (last.until <= now) if last and now < last.until + window else 1
            )
            seconds = min(window, FIRST_COOLDOWN[error.cause] * 2 ** min(strikes - 1, 20))
            if error.wait is not None:  # a service that keeps naming too short a wait is not obeyed
                asked = min(error.wait, _LONGEST_COOLDOWN)
                seconds = asked if strikes <= _TRUSTED_STRIKES else max(asked, seconds)
            state.cooldowns[model] = Cooldown(
                until=now + seconds, cause=error.cause, strikes=strikes
            )

    def clear_cooldowns(self) -> int:
        """Of every login. Returns how many were still running."""
        running = 0
        for login in self._read().logins:
            with self._changing(login) as state:
                running += sum(each.until > time.time() for each in state.cooldowns.values())
                state.cooldowns.clear()
        return running

    @contextmanager
    def _changing(self, login: str) -> Iterator[_Login]:
        busy = FindoutError("busy", f"Another process is holding {self.path}.", "Try again.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with locked(self.path.with_suffix(".lock"), wait_seconds=60, busy=busy):
            saved, now = self._read(), time.time()
            state = saved.logins.setdefault(login, _Login())
            before = state.model_copy(deep=True)
            state.calls = [at for at in state.calls if 0 <= now - at < _MINUTE]
            state.tokens = [each for each in state.tokens if 0 <= now - each[0] < _MINUTE]
            yield state
            if state != before:
                write_atomic(self.path, json_text(saved.model_dump()))

    def _read(self) -> _Logins:
        try:
            saved = json.loads(self.path.read_bytes())
            if type(saved["format"]) is int:
                formats.require_readable(saved["format"], FORMAT, self.path)
            return _Logins.model_validate(saved)
        except FileNotFoundError:
            return _Logins()
        except (KeyError, TypeError, ValueError):
            if not self._said_damaged:
                self._said_damaged = True
                self._watcher.note(f"{self.path} is damaged, so its cooldowns are forgotten.")
            return _Logins()
