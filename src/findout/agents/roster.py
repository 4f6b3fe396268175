"""The routes that a run may use: which are fit for a call, and what a call on one cost."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from findout.agents.backend import Answerer, Deadlines, Editor, Reply
from findout.agents.budget import unmeasured
from findout.agents.routes import Route, misnamed, routes_for
from findout.agents.watcher import Watcher
from findout.store.budgets import Budget
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.workspace import Store


class Roster:
    """`folder` is where a `command:` runs."""

    def __init__(
        self,
        store: Store,
        name: str,
        folder: Path,
        budget: Budget,
        watcher: Watcher,
        cancelled: threading.Event,
    ) -> None:
        self.root, self.config, self.watcher, self.cancelled = (
            store.root,
            store.config(),
            watcher,
            cancelled,
        )
        self.name, self._folder, self._budget = name, folder, budget
        self._routes = routes_for(self.config, name)
        self._opened: dict[tuple[Route, str | None], Answerer | Editor] = {}
        self._said: set[str] = set()

    def usable(self, role: str = "default", *, edit: bool) -> list[Route]:
        """Raises if there is none."""
        routes, refusals = [], []
        for route in self._routes:
            try:
                self._require_fit(route, role, edit)
                routes.append(route)
            except FindoutError as error:
                refusals.append((route, error))
        if not routes:
            raise all_of([refusal for _, refusal in refusals])
        for key in misnamed(self.config):
            self.say_once(f"The config's {key} names no back end, and is ignored.")
        for route, refusal in refusals:
            self.say_once(f"Leaving out {route}: {refusal.message}")
        return routes

    def record(self, route: Route, role: str, reply: Reply, started: float) -> Data:
        model = route.model(self.config, role)
        price = route.price(self.config, model)
        cost, read, written = reply.cost_usd, reply.input_tokens, reply.output_tokens
        source = None if cost is None else "backend"
        if cost is None and price and read is not None and written is not None:
            cached = min(reply.cached_tokens or 0, read)
            if cached and price.cached_input is None:
                self.say_once(
                    f"{route.name}'s cached input is priced in full: its entry in "
                    "scheduler.prices has no cached_input."
                )
            for_cached = price.input if price.cached_input is None else price.cached_input
            micros = (read - cached) * price.input + cached * for_cached + written * price.output
            cost, source = round(micros / 1e6, 9), "prices"
        return {
            "backend": route.name,
            "account": route.account,
            "model": reply.model or model,
            "input_tokens": read,
            "output_tokens": written,
            "cost_usd": cost,
            "cost_from": source,
            "seconds": round(time.monotonic() - started, 3),
            "note": reply.note,
        }

    def _require_fit(self, route: Route, role: str, edit: bool) -> None:
        if not route.can(edit=edit):
            lacks = "cannot edit files" if edit else "only edits files, and answers no questions"
            raise FindoutError(
                "no_backend", f"{route} {lacks}.", "Use an agent's CLI, host or command:CMD."
            )
        self.open(route, route.model(self.config, role))
        for what, limit in (("tokens", self._budget.tokens), ("cost", self._budget.usd)):
            if limit and not route.measures(self.config, role, what):
                raise unmeasured(route.name, what)

    def open(self, route: Route, model: str | None) -> Answerer | Editor:
        with suppress(KeyError):
            return self._opened[route, model]
        config, scheduling = self.config, self.config.scheduler
        deadlines = Deadlines(
            config.research_backend_timeout_seconds,
            config.research_task_timeout_seconds,
            scheduling.idle_timeout_seconds_by_backend.get(route.kind)
            or scheduling.idle_timeout_seconds,
            self.cancelled,
        )
        opened = route.open(config, self.root, self._folder, model, deadlines)
        return self._opened.setdefault((route, model), opened)

    def say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self.watcher.note(text)


def all_of(errors: list[FindoutError]) -> FindoutError:
    if len(errors) == 1:
        return errors[0]
    codes = {error.code for error in errors}
    return FindoutError(
        codes.pop() if len(codes) == 1 else "backend_failed",
        " ".join(["No back end can take the work.", *(error.message for error in errors)]),
        " ".join(dict.fromkeys(error.next for error in errors)),
    )
