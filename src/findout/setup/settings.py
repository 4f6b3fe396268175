"""Listing, reading and changing settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from findout.setup import policy, values
from findout.setup.config_data import (
    cause_of,
    is_about,
    keys_in,
    problems_in,
    read_config,
    setting_in,
    unknown_key,
)
from findout.setup.config_file import ConfigFile
from findout.setup.keys import POLICY, Key, all_keys, config_keys, key_named, names_a_program
from findout.setup.results import Setting, Settings
from findout.store import overrides
from findout.store.config import checked_config
from findout.store.errors import FindoutError
from findout.store.records import Problem
from findout.store.workspace import Store


def list_settings(store: Store, block: str | None = None) -> Settings:
    data = read_config(store)
    found = problems_in(data)
    given = dict(keys_in(data))
    keys = [
        each
        for key in all_keys()
        for each in [replace(key, path=path) for path in given if given[path] == key] or [key]
    ]
    unknown = [unknown_key(data, path) for path in given if given[path] is None]
    if block:
        keys = [key for key in keys if f"{key.name}.".startswith(f"{block}.")] or [key_named(block)]
        unknown = [each for each in unknown if each.key.startswith(f"{block}.")]
    evidence, beneath = policy.read(store), {}
    try:
        beneath = _overrides(store)
    except FindoutError as error:
        found.append(Problem((), error.message.removesuffix(".")))
    found += [Problem(POLICY.path, evidence.problem)] if evidence.problem else []
    return Settings(
        path=str(store.config_path),
        settings=[
            evidence if key == POLICY else _overridden(setting_in(key, data, found), beneath)
            for key in keys
        ],
        unknown=unknown,
        problems=[str(problem) for problem in found],
    )


def get_setting(store: Store, key: str) -> Setting:
    if key_named(key) == POLICY:
        return policy.read(store)
    data = read_config(store)
    return _overridden(setting_in(key_named(key), data, problems_in(data)), _overrides(store))


def set_setting(store: Store, key: str, value: Any, *, by_person: bool) -> Setting:
    """Text is read as a person would type it: `off` for false, `a,b` for a list."""
    return change_settings(store, {key: value}, by_person=by_person)[0]


def change_settings(
    store: Store, changes: Mapping[str, Any], *, by_person: bool, dry_run: bool = False
) -> list[Setting]:
    """All of them, or none."""
    typed = [
        (key, values.parsed(key, changes[name])) for name in changes for key in [key_named(name)]
    ]
    for key, value in typed:
        _require_person(key.name, key.persons_alone or names_a_program(value), by_person)
    in_config = [(key, value) for key, value in typed if key != POLICY]
    file = _with_changes(store, in_config) if in_config else None
    if file and not dry_run:
        file.require_writable()
    saved = [policy.change(store, value, dry_run=dry_run) for key, value in typed if key == POLICY]
    if file is None:
        return saved
    if not dry_run:
        with store.lock("config"):
            file = _with_changes(store, in_config)
            file.save()
    return [*(setting_in(key, file.data, problems_in(file.data)) for key, _ in in_config), *saved]


def unset_setting(store: Store, key: str, *, by_person: bool) -> Settings:
    """Also removes a whole block, or an unknown key. Gives what is left of the settings there."""
    paths = [path for path, _ in keys_in(read_config(store))]
    stored = (path[:end] for path in paths for end in range(1, len(path) + 1))
    path = next((each for each in stored if ".".join(each) == key), None) or key_named(key).path
    below = [each for each in config_keys() if each.is_at_or_under(path)]
    named = [replace(each, path=(*path, *each.path[len(path) :])) for each in below]
    _require_person(key, not named or any(each.persons_alone for each in named), by_person)
    if path == POLICY.path and path not in paths:
        raise FindoutError(
            "bad_value",
            f"{key} cannot be unset: a project that names none is the less strict kind.",
            f"Set it to {values.accepted(POLICY)}.",
        )
    if store.config_path.exists():
        with store.lock("config"):
            file = ConfigFile.read(store.config_path)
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


def _require_person(name: str, needed: bool, by_person: bool) -> None:
    if needed and not by_person:
        raise FindoutError(
            "persons_alone",
            f"Only a person can make that change to {name}.",
            "Ask the user to make it with `findout settings`.",
        )


def _with_changes(store: Store, typed: list[tuple[Key, Any]]) -> ConfigFile:
    """Other keys may stay wrong, so that a config can be mended one key at a time."""
    before = problems_in(read_config(store))
    file = ConfigFile.read(store.config_path)
    for key, value in typed:
        file = file.put(key.path, value)
    for problem in problems_in(file.data):
        about = next((key for key, _ in typed if is_about(problem, key)), None)
        if about or problem not in before:
            raise values.refusal(
                about or typed[0][0], cause_of(problem, about) if about else str(problem)
            )
    return file
