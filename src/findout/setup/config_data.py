"""What the config holds, read before validation so that a wrong one can be shown and mended."""

import difflib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from findout.agents.choose import check_backend_name
from findout.setup import grd_settings
from findout.setup.jsonc import KeyPath
from findout.setup.keys import Key, all_keys, config_keys, nearest
from findout.setup.results import Setting, UnknownKey
from findout.store.config import Config, Gates, unchecked_config
from findout.store.errors import FindoutError
from findout.store.records import Problem, problems
from findout.store.workspace import Store

_GATE_SPELLINGS = ("research_gates.execute", "research_gates.experiment_execution")
_NAMING_BACKENDS = (
    "research_backend",
    "scheduler.backend_priority",
    "scheduler.free_fallback.backend",
    "superpowers.default_backend",
    "research_gates.interactive.panel",
    "harness.backend",
)


def read_config(store: Store) -> dict[str, Any]:
    data = unchecked_config(path := store.config_path)
    if not isinstance(data, dict):
        raise FindoutError(
            "bad_config", f"{path} does not hold keys and values.", "Correct or remove the file."
        )
    return data


def keys_in(data: dict[str, Any], above: KeyPath = ()) -> Iterator[tuple[KeyPath, Key | None]]:
    """Each key in the file, with the known key that it is. A block that is empty is its own key."""
    for name, value in data.items():
        path = (*above, name)
        known = [key for key in config_keys() if key.is_at_or_under(path)]
        if path == grd_settings.OWN_BLOCK and isinstance(value, dict) and value:
            yield from keys_in(value, path)
        elif not known or len(known[0].path) == len(path):
            yield path, known[0] if known else None
        elif isinstance(value, dict) and value:
            yield from keys_in(value, path)
        else:
            yield path, replace(known[0], path=path)


def problems_in(data: dict[str, Any]) -> list[Problem]:
    found = []
    try:
        Config.model_validate(data)
    except ValidationError as error:
        found = problems(error, Config)
    for path in (tuple(name.split(".")) for name in _NAMING_BACKENDS):
        value = _parent(data, path).get(path[-1])
        for name in value if isinstance(value, list) else [value]:
            # In GRD's list, `superpowers` stands for that block's back end.
            if not isinstance(name, str) or (name, path[-1]) == ("superpowers", "backend_priority"):
                continue
            try:
                check_backend_name(name)
            except FindoutError as error:
                found.append(Problem(path, error.message.removesuffix(".")))
    return found


def setting_in(key: Key, data: dict[str, Any], found: list[Problem]) -> Setting:
    parent = _parent(data, key.path)
    is_set = key.path[-1] in parent
    value = parent[key.path[-1]] if is_set else key.default
    problem = next((cause_of(each, key) for each in found if is_about(each, key)), None)
    note = None
    if key.name in _GATE_SPELLINGS and not any(each.location[:1] == key.path[:1] for each in found):
        is_on = Gates.model_validate(parent).before_running
        if value is False and is_on:
            note = "The gate stays on while its other spelling is true."
        value = is_on if value is None else value
    return Setting.of(key, value, is_set, problem, note)


def unknown_key(data: dict[str, Any], path: KeyPath) -> UnknownKey:
    name = ".".join(path)
    if grds := grd_settings.unused(name):
        instead = None if _parent(data, path)[path[-1]] in grds.harmless else grds.instead
        return UnknownKey(key=name, nearest=None, why=grds.why, instead=instead)
    return UnknownKey(key=name, nearest=_nearest(name))


def is_about(problem: Problem, key: Key) -> bool:
    return problem.location[: len(key.path)] == key.path


def cause_of(problem: Problem, key: Key) -> str:
    below = problem.location[len(key.path) :]
    places = (f"item {part + 1}" if isinstance(part, int) else part for part in below)
    return ": ".join((*places, problem.message))


def _nearest(name: str) -> str | None:
    """For a key in the file, which may be a whole block."""
    blocks = {key.path[0] for key in all_keys() if len(key.path) > 1} - {name}
    close = difflib.get_close_matches(name, blocks, n=1, cutoff=0.85)
    return close[0] if close else nearest(name)


def _parent(data: Any, path: KeyPath) -> dict[str, Any]:
    for part in path[:-1]:
        data = data.get(part) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
