"""Listing, reading and changing settings."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from findout.agents.choose import AGENT_CLIS, APIS, check_backend_name, split
from findout.setup import grd_settings, policy, values
from findout.setup.config_file import ConfigFile
from findout.setup.jsonc import KeyPath
from findout.setup.keys import (
    ANY_NAME,
    POLICY,
    Key,
    all_keys,
    config_keys,
    names_a_program,
    nearest,
)
from findout.setup.setting import Setting, Settings, UnknownKey
from findout.store import overrides
from findout.store.config import Config, Gates, checked_config
from findout.store.errors import FindoutError
from findout.store.records import Problem, did_you_mean, problems
from findout.store.text import parse_json, read_text, shorten
from findout.store.workspace import Store

_LONGEST_KEY = 200
_PACKAGE = Path(__file__).parents[1]
_LONGEST_VALUE = 10_000
_GATE_SPELLINGS = ("research_gates.execute", "research_gates.experiment_execution")
_NAMING_BACKENDS = (
    "research_backend",
    "scheduler.backend_priority",
    "scheduler.free_fallback.backend",
    "superpowers.default_backend",
    "research_gates.interactive.panel",
)


def list_settings(store: Store, block: str | None = None) -> Settings:
    data = _read(store)
    found = _problems(data)
    given = dict(_given(data))
    keys = [
        each
        for key in all_keys()
        for each in [replace(key, path=path) for path in given if given[path] == key] or [key]
    ]
    unknown = [_unknown(data, path) for path in given if given[path] is None]
    if block:
        keys = [key for key in keys if f"{key.name}.".startswith(f"{block}.")] or [_key(block)]
        unknown = [each for each in unknown if each.key.startswith(f"{block}.")]
    evidence, beneath = policy.read(store), {}
    try:
        beneath = _overrides(store)
    except FindoutError as error:
        found.append(Problem((), error.message.removesuffix(".")))
    found += [Problem(POLICY.path, evidence.problem)] if evidence.problem else []
    return Settings(
        path=str(_path(store)),
        settings=[
            evidence if key == POLICY else _overridden(_setting(key, data, found), beneath)
            for key in keys
        ],
        unknown=unknown,
        problems=[str(problem) for problem in found],
    )


def get_setting(store: Store, key: str) -> Setting:
    if _key(key) == POLICY:
        return policy.read(store)
    data = _read(store)
    return _overridden(_setting(_key(key), data, _problems(data)), _overrides(store))


def set_setting(store: Store, key: str, value: Any, *, by_person: bool) -> Setting:
    """Text is read as a person would type it: `off` for false, `a,b` for a list."""
    return change_settings(store, {key: value}, by_person=by_person)[0]


def change_settings(
    store: Store, changes: Mapping[str, Any], *, by_person: bool, dry_run: bool = False
) -> list[Setting]:
    """All of them, or none."""
    typed = [(key, _typed(key, changes[name])) for name in changes for key in [_key(name)]]
    for key, value in typed:
        _require_person(key.name, key.persons_alone or names_a_program(value), by_person)
    in_config = [(key, value) for key, value in typed if key != POLICY]
    file = _with_changes(store, in_config) if in_config else None
    saved = [policy.change(store, value, dry_run=dry_run) for key, value in typed if key == POLICY]
    if file is None:
        return saved
    if not dry_run:
        with store.lock("config"):
            file = _with_changes(store, in_config)
            file.save()
    return [*(_setting(key, file.data, _problems(file.data)) for key, _ in in_config), *saved]


def unset_setting(store: Store, key: str, *, by_person: bool) -> Settings:
    """Also removes a whole block, or an unknown key. Gives what is left of the settings there."""
    paths = [path for path, _ in _given(_read(store))]
    stored = (path[:end] for path in paths for end in range(1, len(path) + 1))
    path = next((each for each in stored if ".".join(each) == key), None) or _key(key).path
    below = [each for each in config_keys() if each.is_at_or_under(path)]
    named = [replace(each, path=(*path, *each.path[len(path) :])) for each in below]
    _require_person(key, not named or any(each.persons_alone for each in named), by_person)
    if path == POLICY.path and path not in paths:
        raise FindoutError(
            "bad_value",
            f"{key} cannot be unset: a project that names none is the less strict kind.",
            f"Set it to {values.accepted(POLICY)}.",
        )
    if _path(store).exists():
        with store.lock("config"):
            file = ConfigFile.read(_path(store))
            if (without := file.remove(path)) is not file:
                without.save()
    left = list_settings(store, ".".join(path) if below else None)
    return left if below else left.model_copy(update={"settings": []})


def _overrides(store: Store) -> dict[str, Any]:
    if settings := overrides.read_settings(store.root):
        checked_config(settings, str(store.root / overrides.SETTINGS))
    return {".".join(path): value for path, value in overrides.leaves(settings)}


def _overridden(setting: Setting, beneath: dict[str, Any]) -> Setting:
    if setting.is_set or setting.key not in beneath:
        return setting
    note = f"From {overrides.SETTINGS}."
    return setting.model_copy(update={"value": beneath[setting.key], "is_set": True, "note": note})


def _unknown(data: dict[str, Any], path: KeyPath) -> UnknownKey:
    name = ".".join(path)
    if grds := grd_settings.unused(name):
        instead = None if _parent(data, path)[path[-1]] in grds.harmless else grds.instead
        return UnknownKey(key=name, nearest=None, why=grds.why, instead=instead)
    return UnknownKey(key=name, nearest=_nearest(name))


def _nearest(name: str) -> str | None:
    """For a key in the file, which may be a whole block."""
    blocks = {key.path[0] for key in all_keys() if len(key.path) > 1} - {name}
    close = difflib.get_close_matches(name, blocks, n=1, cutoff=0.85)
    return close[0] if close else nearest(name, all_keys())


def _path(store: Store) -> Path:
    return store.planning / "config.json"


def _read(store: Store) -> dict[str, Any]:
    """As the rest of findout reads it, but before validation, so that it can be mended."""
    path = _path(store)
    text = read_text(path) if path.exists() else ""
    data = parse_json(text, str(path)) if text.strip() else {}
    if not isinstance(data, dict):
        raise FindoutError(
            "bad_config", f"{path} does not hold keys and values.", "Correct or remove the file."
        )
    return data


def _key(name: str) -> Key:
    name = name.strip()
    if len(name) <= _LONGEST_KEY:
        for key in all_keys():
            if found := key.named(name):
                return found
    name = shorten(name, _LONGEST_KEY)
    grd_settings.refuse_if_unused(name)
    if any(key.is_at_or_under(tuple(name.split("."))) for key in config_keys()):
        raise FindoutError(
            "unknown_key",
            f"{name} is a block of keys.",
            f"Name one of them: `findout settings list {name}`.",
        )
    close = nearest(name, all_keys())
    raise FindoutError(
        "unknown_key",
        f"There is no setting {name!r}" + (f" (did you mean {close!r}?)." if close else "."),
        "`findout settings list` shows them all.",
    )


def _given(data: dict[str, Any], above: KeyPath = ()) -> Iterator[tuple[KeyPath, Key | None]]:
    """Each key in the file, with the known key that it is. A block that is empty is its own key."""
    for name, value in data.items():
        path = (*above, name)
        known = [key for key in config_keys() if key.is_at_or_under(path)]
        if path == grd_settings.OWN_BLOCK and isinstance(value, dict) and value:
            yield from _given(value, path)
        elif not known or len(known[0].path) == len(path):
            yield path, known[0] if known else None
        elif isinstance(value, dict) and value:
            yield from _given(value, path)
        else:
            yield path, replace(known[0], path=path)


def _problems(data: dict[str, Any]) -> list[Problem]:
    found = []
    try:
        Config.model_validate(data)
    except ValidationError as error:
        found = problems(error, Config)
    for path in (tuple(name.split(".")) for name in _NAMING_BACKENDS):
        value = _parent(data, path).get(path[-1])
        for name in value if isinstance(value, list) else [value]:
            try:
                # In GRD's list, `superpowers` stands for that block's back end.
                if isinstance(name, str) and (name, path[-1]) != (
                    "superpowers",
                    "backend_priority",
                ):
                    check_backend_name(name)
            except FindoutError as error:
                found.append(Problem(path, error.message.removesuffix(".")))
    return found


def _parent(data: Any, path: KeyPath) -> dict[str, Any]:
    for part in path[:-1]:
        data = data.get(part) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _is_about(problem: Problem, key: Key) -> bool:
    return problem.location[: len(key.path)] == key.path


def _cause(problem: Problem, key: Key) -> str:
    below = problem.location[len(key.path) :]
    places = (f"item {part + 1}" if isinstance(part, int) else part for part in below)
    return ": ".join((*places, problem.message))


def _setting(key: Key, data: dict[str, Any], found: list[Problem]) -> Setting:
    parent = _parent(data, key.path)
    is_set = key.path[-1] in parent
    value = parent[key.path[-1]] if is_set else key.default
    problem = next((_cause(each, key) for each in found if _is_about(each, key)), None)
    note = None
    if key.name in _GATE_SPELLINGS and not any(each.location[:1] == key.path[:1] for each in found):
        is_on = Gates.model_validate(parent).before_running
        if value is False and is_on:
            note = "The gate stays on while its other spelling is true."
        value = is_on if value is None else value
    return Setting.of(key, value, is_set, problem, note)


def _typed(key: Key, value: Any) -> Any:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if ANY_NAME in key.path:
        raise _refusal(key, f"{ANY_NAME} stands for a name of your choice")
    if key.path[:2] in (("scheduler", "models"), ("scheduler", "backend_limits")):
        _require_known_names(key)
    if len(written) > _LONGEST_VALUE:
        raise _refusal(key, f"the value is over the limit of {_LONGEST_VALUE:,} characters")
    if value is None or not written.strip():
        raise _refusal(key, "the value is empty")
    if not written.replace("\n", "").replace("\t", "").isprintable():
        raise _refusal(key, "the value holds an invisible character")
    return values.from_text(key, written)


def _require_known_names(key: Key) -> None:
    """A back end and a role stand in the key itself, where a slip would go unnoticed."""
    roles = {"default", *(path.stem for path in _PACKAGE.glob("**/prompts/[a-z]*.md"))}
    named = [(split(key.path[2])[0], {*AGENT_CLIS, *APIS, "command", "overstory"}, "back end")]
    named += [(key.path[3], roles, "role")] if key.path[1] == "models" else []
    for name, known, kind in named:
        if name not in known:
            raise FindoutError(
                "bad_value",
                f"{key.name}: {name!r} is not a {kind}{did_you_mean(name, known)}.",
                f"Use one of: {', '.join(sorted(known))}.",
            )


def _refusal(key: Key, cause: str) -> FindoutError:
    return FindoutError(
        "bad_value",
        f"{key.name}: {cause.rstrip('.')}. Nothing was changed.",
        f"Give {values.accepted(key)}. `findout settings unset {key.name}` restores the default.",
    )


def _require_person(name: str, needed: bool, by_person: bool) -> None:
    if needed and not by_person:
        raise FindoutError(
            "persons_alone",
            f"Only a person can make that change to {name}.",
            "Ask the user to make it with `findout settings`.",
        )


def _with_changes(store: Store, typed: list[tuple[Key, Any]]) -> ConfigFile:
    """Other keys may stay wrong, so that a config can be mended one key at a time."""
    before = _problems(_read(store))
    file = ConfigFile.read(_path(store))
    for key, value in typed:
        file = file.put(key.path, value)
    for problem in _problems(file.data):
        about = next((key for key, _ in typed if _is_about(problem, key)), None)
        if about or problem not in before:
            raise _refusal(about or typed[0][0], _cause(problem, about) if about else str(problem))
    return file
