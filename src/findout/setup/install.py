"""Adding findout's server to agents' configs, and taking it out."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Literal

from findout.setup import jsonc
from findout.setup.config_file import ConfigFile
from findout.setup.harnesses import HARNESSES, Harness, Scope, harness_named
from findout.setup.launcher import launcher, own_arguments
from findout.setup.variables import passed_variables
from findout.store.errors import FindoutError
from findout.store.locks import locked
from findout.store.records import Record
from findout.store.workspace import Store, per_user_folder

SERVER = "findout"
ALL = "all"

Action = Literal["added", "updated", "removed", "unchanged"]


class Change(Record):
    """`entry` has only the keys that findout writes: the user's own may hold secrets."""

    harness: str
    path: str
    action: Action
    entry: dict[str, Any] | None = None
    notes: list[str] = []


class Changes(Record):
    scope: Scope
    dry_run: bool
    changes: list[Change]


class Registration(Record):
    harness: str
    scope: Scope
    path: str
    installed: bool
    problem: str | None = None
    fix: str | None = None


class Registrations(Record):
    harnesses: list[Registration]


def install(
    store: Store,
    harnesses: Sequence[str],
    *,
    scope: Scope = "user",
    dry_run: bool = False,
    every_tool: bool = False,
) -> Changes:
    """`all` stands for each harness that is on this machine. `every_tool` is for new entries."""
    chosen = _chosen(harnesses, scope, [each for each in HARNESSES.values() if each.is_present()])
    with _lock(dry_run):
        planned = [_adding(harness, scope, store.root, every_tool) for harness in chosen]
        done = _apply(planned, scope, dry_run)
    if scope == "project" and not dry_run:
        with store.lock("config"):  # makes the folder a workspace, which the server then finds
            pass
    return done


def uninstall(
    store: Store, harnesses: Sequence[str], *, scope: Scope = "user", dry_run: bool = False
) -> Changes:
    chosen = _chosen(harnesses, scope, list(HARNESSES.values()))
    with _lock(dry_run):
        planned = [step for harness in chosen for step in _removing(harness, scope, store.root)]
        return _apply(planned, scope, dry_run)


def registrations(store: Store) -> Registrations:
    scopes: tuple[Scope, ...] = ("user", "project")
    return Registrations(
        harnesses=[
            _registration(harness, scope, store.root)
            for harness in HARNESSES.values()
            for scope in scopes
            if harness.files(scope, store.root)
        ]
    )


def _chosen(names: Sequence[str], scope: Scope, every: list[Harness]) -> list[Harness]:
    named = [harness_named(name) for name in names if name != ALL]
    for harness in named:
        if scope == "project" and not harness.project_file:
            raise FindoutError(
                "usage", f"{harness.title} has no config for a project.", "Use --scope user."
            )
    if ALL in names:
        named += [harness for harness in every if scope == "user" or harness.project_file]
    if not named:
        raise FindoutError(
            "not_found" if names else "usage",
            "No agent was found on this machine." if names else "No harness was named.",
            f"Name one of: {', '.join(HARNESSES)}.",
        )
    return list({harness.name: harness for harness in named}.values())


def _lock(dry_run: bool) -> AbstractContextManager[None]:
    busy = FindoutError("busy", "Another findout is installing.", "Try again in a moment.")
    path = per_user_folder() / "install.lock"
    return nullcontext() if dry_run else locked(path, wait_seconds=30, busy=busy)


def _apply(planned: list[tuple[Change, ConfigFile]], scope: Scope, dry_run: bool) -> Changes:
    """Every file is checked before any is written."""
    edits = [(change, file) for change, file in planned if change.action != "unchanged"]
    for _, file in edits:
        file.require_writable()
    for change, file in [] if dry_run else edits:
        if change.action == "removed" and _holds_nothing(file, HARNESSES[change.harness]):
            file.path.unlink()
            continue
        file.save()
        if file.original is None and scope == "user":
            file.path.chmod(0o600)  # the agent will keep keys in it
    return Changes(scope=scope, dry_run=dry_run, changes=[change for change, _ in planned])


def _holds_nothing(file: ConfigFile, harness: Harness) -> bool:
    empty = ("", f'{{"{harness.servers_key}":{{}}}}')
    return re.sub(r"\s", "", file.text) in empty and not file.path.is_symlink()


def _key(harness: Harness) -> tuple[str, str]:
    return harness.servers_key, SERVER


def _config(harness: Harness, scope: Scope, root: Path) -> ConfigFile:
    """Of a harness's files: the last that has the entry, else the last that exists."""
    files = [ConfigFile.read(path) for path in harness.files(scope, root)]
    existing = [file for file in files if file.original is not None]
    return ([file for file in existing if file.has(_key(harness))] or existing or files[:1])[-1]


def _argv(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return []
    parts = (entry.get("command", []), entry.get("args", []))
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


def _adding(
    harness: Harness, scope: Scope, root: Path, every_tool: bool
) -> tuple[Change, ConfigFile]:
    before = file = _config(harness, scope, root)
    key = _key(harness)
    existing = file.get(key)
    if "trailing commas" in harness.rejects and "trailing commas" in jsonc.extras_in(file.text):
        raise file.refusal(
            f"has trailing commas, which {harness.title} does not accept", "Remove them."
        )
    serve = ["mcp", "--toolsets", "all"] if every_tool else ["mcp"]
    arguments: list[str] | None = serve
    if existing:
        arguments = own_arguments(_argv(existing))
    elif scope == "project" and harness.project_variable:
        arguments = ["-C", harness.project_variable, *serve]
    if arguments is None:
        raise file.refusal(
            f"has a server named {SERVER} that does not run `findout mcp`",
            f"Rename it, or remove it with `findout uninstall {harness.name} --scope {scope}`.",
        )
    program = launcher(shared=scope == "project")
    entry = harness.entry([*program, *arguments])
    if existing is None:
        entry |= passed_variables(harness.name)
        file = file.put(key, entry)
    else:
        for name, value in entry.items():
            file = file.put((*key, name), value)
    action: Action = "unchanged" if file is before else "updated" if existing else "added"
    notes = [f"{problem} {fix}" for problem, fix in _obstacles(harness, file)]
    if action == "updated" and (was := _argv(existing)[:1]) != program[:1]:
        notes.append(f"It was started by {''.join(was)}, and now by this findout.")
    if scope == "project" and program != ["findout"]:
        notes.append("The entry names a path on this machine, so do not commit it.")
    notes += [harness.trust] if scope == "project" and harness.trust else []
    notes += [harness.check] if action != "unchanged" else []
    path = str(file.path)
    return Change(harness=harness.name, path=path, action=action, entry=entry, notes=notes), file


def _removing(harness: Harness, scope: Scope, root: Path) -> list[tuple[Change, ConfigFile]]:
    key = _key(harness)
    files = [ConfigFile.read(path) for path in harness.files(scope, root)]
    holding = [file for file in files if file.has(key)]
    action: Action = "removed" if holding else "unchanged"
    return [
        (Change(harness=harness.name, path=str(file.path), action=action), file.remove(key))
        for file in holding or files[:1]
    ]


def _obstacles(harness: Harness, file: ConfigFile) -> Iterator[tuple[str, str]]:
    """What would keep the harness from starting the entry, each with its fix."""
    extras = jsonc.extras_in(file.text) if harness.rejects else []
    for extra in [*extras, *(["byte order mark"] if file.mark else [])]:
        if extra in harness.rejects:
            problem = f"{harness.title} does not accept the {extra} in {file.path}."
            yield problem, "Save it as plain JSON, in UTF-8."
    allowed, excluded = (file.get(("mcp", name)) for name in ("allowed", "excluded"))
    if harness.name == "gemini" and (
        (isinstance(allowed, list) and allowed and SERVER not in allowed)
        or (isinstance(excluded, list) and SERVER in excluded)
    ):
        yield "Gemini's mcp.allowed or mcp.excluded blocks it.", f"Allow {SERVER} there."
    entry = file.get(_key(harness))
    if isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False):
        yield "The entry is switched off.", f"Switch it on in {harness.title}."


def _registration(harness: Harness, scope: Scope, root: Path) -> Registration:
    path, installed = harness.files(scope, root)[0], False
    problems: list[tuple[str, str]] = []
    try:
        file = _config(harness, scope, root)
        path, installed = file.path, file.has(_key(harness))
        if installed:
            problems += _obstacles(harness, file)
            program = next(iter(_argv(file.get(_key(harness)))), "")
            if program and "$" not in program and not shutil.which(program):
                again = f"Run `findout install {harness.name} --scope {scope}`."
                problems.append((f"Its command, {program}, is not there.", again))
    except FindoutError as error:
        problems.append((error.message, error.next))
    except OSError as error:
        problems.append((f"{path} cannot be read: {error.strerror}.", "Check its permissions."))
    problem, fix = problems[0] if problems else (None, None)
    return Registration(
        harness=harness.name,
        scope=scope,
        path=str(path),
        installed=installed,
        problem=problem,
        fix=fix,
    )
