"""What works on this machine, and the fix for what does not. Nothing remote is contacted."""

import os
import shutil
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from typing import Literal

from findout.agents.choose import configured_backend
from findout.agents.embeddings import choose_embedder
from findout.agents.states import backend_states, default_in_words
from findout.lab import sandbox
from findout.lab.container import ENGINES, find_engine
from findout.lab.place import Place, choose_place, sandbox_in_words
from findout.setup import grd_settings
from findout.setup.install import registrations
from findout.setup.settings import list_settings
from findout.store import git
from findout.store.config import Config
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.records import Record
from findout.store.text import count, shorten
from findout.store.workspace import Store
from findout.web.search.choice import provider_states

# `off`: optional, and not set up. `broken`: asked for, and it cannot work.
State = Literal["ok", "off", "warning", "broken"]

_MOST_NAMED = 20


class Check(Record):
    area: str = ""
    name: str
    state: State
    detail: str
    fix: str | None = None


class Diagnosis(Record):
    ok: bool
    version: str
    workspace: str
    checks: list[Check]


def diagnose(store: Store) -> Diagnosis:
    checks = _examine("config", _config, store)
    for area, examination in (("back ends", _backends), ("sandbox", _sandbox), ("search", _search)):
        if _has_usable_config(store):
            checks += _examine(area, examination, store)
        else:
            why, fix = "Not checked, since it depends on the config.", "Mend the config first."
            checks.append(Check(area=area, name=area, state="warning", detail=why, fix=fix))
    checks += _examine("harnesses", _harnesses, store)
    return Diagnosis(
        ok=all(check.state != "broken" for check in checks),
        version=version("findout"),
        workspace=str(store.root),
        checks=checks,
    )


def _has_usable_config(store: Store) -> bool:
    try:
        store.config()
    except (FindoutError, OSError):
        return False
    return True


def _examine(area: str, examine: Callable[[Store], Iterator[Check]], store: Store) -> list[Check]:
    """A failure in one area is a result, and does not hide the others."""
    found: list[Check] = []
    try:
        with plain_os_errors():
            for check in examine(store):
                found.append(check)
    except FindoutError as error:
        found.append(_broken("config.json" if area == "config" else area, error))
    return [check.model_copy(update={"area": area}) for check in found]


def _broken(name: str, error: FindoutError) -> Check:
    return Check(name=name, state="broken", detail=error.message, fix=error.next)


def _attempt(name: str, check: Callable[[Config], Check], config: Config) -> Check:
    try:
        return check(config)
    except FindoutError as error:
        return _broken(name, error)


def _config(store: Store) -> Iterator[Check]:
    nearest = next(filter(os.path.exists, (store.planning, store.root, *store.root.parents)))
    if not os.access(nearest, os.W_OK):
        fix = "Change its permissions, or choose another workspace with -C."
        yield Check(name="workspace", state="broken", detail=f"{nearest} is read-only.", fix=fix)
    listed = list_settings(store)
    for problem in listed.problems[:_MOST_NAMED]:
        fix = "Set or unset that key with `findout settings`."
        yield Check(name="setting", state="broken", detail=problem, fix=fix)
    for each in [each for each in listed.unknown if each.nearest][:_MOST_NAMED]:
        detail = f"{shorten(each.key, 80)} is not a known key: {each.advice}"
        fix = f"Set {each.nearest}, and unset the other, with `findout settings`."
        yield Check(name="unknown key", state="warning", detail=detail, fix=fix)
    for each in listed.unknown:
        if each.instead:
            detail = f"{each.key} has no effect: {each.why}."
            yield Check(name="GRD's key", state="warning", detail=detail, fix=each.instead)
    for name, unused in grd_settings.VARIABLES.items():
        if (value := os.environ.get(name)) and value not in unused.harmless:
            detail = f"{name} has no effect: {unused.why}."
            yield Check(name="GRD's variable", state="warning", detail=detail, fix=unused.instead)
    if listed.problems:
        return
    changed = sum(each.is_set for each in listed.settings)
    detail = f"{count(changed, 'key')} set" if changed else "the defaults"
    if others := [each.key for each in listed.unknown if not (each.nearest or each.instead)]:
        detail += f"; left alone: {shorten(', '.join(others), 200)}"
    yield Check(name="config.json", state="ok", detail=detail)
    if store.config().research_gates.before_running:
        yield Check(name="gate", state="ok", detail="a person approves code before it runs")
    else:
        detail, fix = (
            "Code runs without approval.",
            "findout settings set research_gates.execute on",
        )
        yield Check(name="gate", state="warning", detail=detail, fix=fix)


def _backends(store: Store) -> Iterator[Check]:
    states = backend_states(store)
    can_run = any(each.used and each.ready for each in states)
    fix = (
        "Mend one below, or set research_backend. A plan file needs none, and nor does findout "
        "inside an agent."
    )
    yield Check(
        name="default",
        state="ok" if can_run else "warning",
        detail=default_in_words(store),
        fix=None if can_run else fix,
    )
    was_chosen = configured_backend(store.config()) is not None
    for each in states:
        state: State = "ok" if each.ready else "warning" if each.used else "off"
        if state == "warning" and was_chosen and not each.cooling_until:
            state = "broken"
        yield Check(name=each.name, state=state, detail=each.detail, fix=each.fix)


def _sandbox(store: Store) -> Iterator[Check]:
    def python(config: Config) -> Check:
        try:
            place = choose_place(config)
        except FindoutError:  # which another check reports
            place = Place("subprocess", None, None)
        found = place.python(config.research_python, store.root, store.root)
        return Check(name="python", state="ok", detail=str(found))

    try:
        sandbox.choose_sandbox("subprocess")
    except FindoutError as error:  # on Windows, where the rest of findout is none the worse
        yield Check(name="isolation", state="off", detail=error.message, fix=error.next)
        yield _git()
        return
    yield _attempt("isolation", _isolation, store.config())
    yield _attempt("engine", _engine, store.config())
    yield _attempt("executor", _executor, store.config())
    yield _attempt("python", python, store.config())
    yield _git()


def _git() -> Check:
    try:
        return Check(
            name="git", state="ok", detail=f"{git.require_recent()}, {shutil.which('git')}"
        )
    except FindoutError as error:
        detail = f"{error.message} Change searches and projects need it, and results name commits."
        return Check(name="git", state="warning", detail=detail, fix=error.next)


def _isolation(config: Config) -> Check:
    place = choose_place(config)
    detail = sandbox_in_words(place)
    if place.sandbox != "subprocess":
        return Check(name="isolation", state="ok", detail=detail)
    fix = "findout settings set research_sandbox auto"
    if not place.scheduler and sandbox.choose_sandbox("auto", config) == "subprocess":
        problem = sandbox.bubblewrap_problem()
        if problem and shutil.which("bwrap"):
            detail += f". bwrap is installed, but {problem}"
        fix = sandbox.how_to_mend(problem or "")
    return Check(name="isolation", state="warning", detail=detail, fix=fix)


def _engine(config: Config) -> Check:
    if config.research_executor not in (None, "local"):
        return Check(
            name="engine", state="off", detail="none is needed here: the workers run trials"
        )
    if config.research_sandbox != "docker" and choose_place(config, "auto").sandbox == "bubblewrap":
        found = [name for name in ENGINES if shutil.which(name)]
        detail = f"not in use; installed: {' and '.join(found) or 'neither Docker nor Podman'}"
        return Check(name="engine", state="off", detail=detail)
    try:
        engine = find_engine(sandbox.container_of(config))
    except FindoutError as error:
        if config.research_sandbox == "docker":
            raise
        return Check(name="engine", state="off", detail=error.message, fix=error.next)
    detail = f"{engine.name} ({engine.program}) runs {config.research_sandbox_image}"
    return Check(name="engine", state="ok", detail=detail)


def _executor(config: Config) -> Check:
    scheduler = choose_place(config, "subprocess").scheduler
    if scheduler is None:
        return Check(name="executor", state="ok", detail="trials run on this machine")
    detail = f"trials run on the workers of {scheduler}, which was not contacted"
    if scheduler.startswith("tls"):
        return Check(name="executor", state="ok", detail=detail)
    fix = "On a network that you do not trust, use a tls:// address."
    return Check(
        name="executor", state="warning", detail=f"{detail}; code and data go unencrypted.", fix=fix
    )


def _search(store: Store) -> Iterator[Check]:
    yield _attempt("semantic", _semantic, store.config())
    for each in provider_states(store.config().search):
        state: State = "ok" if each.ready else "broken"
        yield Check(name=each.name, state=state, detail=each.detail, fix=each.fix)


def _semantic(config: Config) -> Check:
    extra = "Install findout again, with its extra `semantic`."
    if config.research_semantic == "local":  # loading the model could download it
        if all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            return Check(name="semantic", state="ok", detail="a local model")
        return Check(name="semantic", state="broken", detail="Its packages are missing.", fix=extra)
    if choose_embedder(config):
        return Check(name="semantic", state="ok", detail="passages are sent to an embeddings API")
    detail, fix = "the library is searched by words", "findout settings set research_semantic local"
    return Check(name="semantic", state="off", detail=detail, fix=fix)


def _harnesses(store: Store) -> Iterator[Check]:
    found = [each for each in registrations(store).harnesses if each.installed or each.problem]
    for each in found:
        state: State = "ok" if not each.problem else "broken" if each.installed else "warning"
        yield Check(name=each.harness, state=state, detail=each.problem or each.path, fix=each.fix)
    if not any(each.installed for each in found):
        detail = "no agent's config has findout's server (the plugin needs none)"
        yield Check(name="server", state="off", detail=detail, fix="findout install HARNESS")
