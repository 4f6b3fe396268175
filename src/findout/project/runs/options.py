"""A run's settings, from the config and from what a door was given."""

from dataclasses import dataclass
from pathlib import Path

from findout.agents.choose import (
    configured_backend,
    default_backend,
    require_agent_may_choose,
)
from findout.agents.watcher import Watcher
from findout.project.runs.history import History, Settings
from findout.project.runs.steps import Step, find_step
from findout.store.config import SandboxChoice
from findout.store.errors import FindoutError
from findout.store.workspace import Store

NO_MODEL = "none"


@dataclass(frozen=True)
class Options:
    """`by_agent`: they came through a tool call, so they may not do what only a person may."""

    backend: str | None = None
    budget: str | None = None
    gates: bool = True
    sandbox: SandboxChoice | None = None
    unattended: bool = False
    by_agent: bool = False


def first_settings(store: Store, step: Step, options: Options, watcher: Watcher) -> Settings:
    config = store.config()
    backend = options.backend
    if not backend and step.needs != "nothing":
        backend = step.backend(config) or configured_backend(config, by_agent=options.by_agent)
        if not backend and step.needs != "optional":
            backend = default_backend(config, watcher, edit=step.needs == "edits")
    settings = Settings(
        backend=backend,
        backend_folder=store.portable(Path.cwd()) if options.backend else ".",
        execute_gate=config.research_gates.before_running,
        memory_gate=config.research_gates.kg_write,
        unattended=config.autonomous_mode,
        default_budget=config.scheduler.default_for(edit=step.needs == "edits"),
    )
    return _usable(store, step, _with(store, settings, options))


def change_settings(history: History, options: Options) -> None:
    store, was = history.store, history.settings
    if not history.ending and (settings := _with(store, was, options)) != was:
        _usable(store, find_step(history.start["step"]), settings)
        history.journal.note("settings", settings.to_json())


def _with(store: Store, settings: Settings, options: Options) -> Settings:
    if options.by_agent:
        require_agent_may_choose(options.backend, store.config())
    changes: dict[str, object] = {}
    if not options.gates:
        changes |= {"execute_gate": False, "memory_gate": False, "unattended": True}
    if options.unattended:
        changes["unattended"] = True
    if options.sandbox:
        changes["sandbox"] = options.sandbox
    if options.backend:
        backend = None if options.backend == NO_MODEL else options.backend
        changes |= {"backend": backend, "backend_folder": store.portable(Path.cwd())}
    if options.budget is not None:
        settings = settings.with_budget(options.budget, by_agent=options.by_agent)
    return settings.model_copy(update=changes)


def _usable(store: Store, step: Step, settings: Settings) -> Settings:
    if settings.backend:
        settings.open_backend(store, edit=step.needs == "edits")
    elif step.needs in ("answers", "edits"):
        raise FindoutError(
            "no_backend", f"{step.name} needs a model.", "Give another --backend; host is you."
        )
    return settings
