"""A run's back end and budget. Reading them, as every view of a run does, loads no back end."""

from threading import Event
from typing import TYPE_CHECKING

from findout.agents.budget import Budgeted, unmeasured
from findout.agents.choose import HOST, split
from findout.agents.watcher import Watcher
from findout.store.errors import FindoutError
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.agents.scheduler import Scheduler


class ModelSettings(Budgeted):
    """Who answers a run, and how much it may use. A person may change these on resuming."""

    backend: str | None = None
    backend_folder: str = "."

    @property
    def takes_short_prompts(self) -> bool:
        """The host's come in a tool's reply, and a local model's context is small."""
        return split(self.backend or "")[0] in (HOST, "ollama")

    def open_backend(self, store: Store, *, edit: bool = False) -> "Scheduler | None":
        """None for `host`. Contacts nothing, so call it to refuse bad settings before a run."""
        scheduler = self.scheduler(store, Watcher())
        if scheduler:
            scheduler.roster.usable(edit=edit)
        return scheduler

    def scheduler(
        self, store: Store, watcher: Watcher, cancelled: Event | None = None
    ) -> "Scheduler | None":
        if not self.backend:
            raise FindoutError("no_backend", "This run has no back end.", "Give --backend.")
        if self.backend != HOST:
            from findout.agents.roster import Roster
            from findout.agents.scheduler import Scheduler

            folder = store.root / self.backend_folder
            stop = cancelled or Event()
            return Scheduler(Roster(store, self.backend, folder, self.budget, watcher, stop))
        if self.budget.tokens or self.budget.usd:
            raise unmeasured("The host", "tokens or cost")
        return None
