"""A decision's `research.json`: its identity, its phase and its seals. Also a root of several."""

import re
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

from findout.evidence.calls import Spell, as_tool
from findout.evidence.policy import Policy, read_settings, settings_path
from findout.store import formats
from findout.store.authored import LONGEST_LINE, given_text, one_of, write_all
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.files import json_text
from findout.store.front_matter import as_text
from findout.store.locks import folder_locked
from findout.store.records import Record

PHASES = ("research", "criteria", "locked", "reviewed", "scored", "decided", "superseded")

_ORIGINAL_FORMAT = "0.1.0"


class Known(Record):
    """A project or a root. `notes` are for whoever asked."""

    id: str
    path: str
    name: str
    kind: Literal["project", "root"]
    question: str | None = None
    context: str | None = None
    subprojects: list["Known"] = []
    notes: list[str] = []


class Initialised(Known):
    is_new: bool


@dataclass(frozen=True)
class Project:
    root: Path
    settings: dict[str, Any]

    @classmethod
    def open(cls, root: Path, spell: Spell = as_tool) -> Self:
        settings = _settings_at(root, spell)
        if is_root(settings):
            raise FindoutError(
                "is_root",
                f"{root} is a root of several projects, and not one itself.",
                f"Use one of its subprojects: {', '.join(map(str, settings['projects']))}.",
            )
        project = cls(root, settings)
        if project.phase not in PHASES:
            raise FindoutError(
                "damaged_file",
                f"{settings_path(root)} has the phase {project.phase!r}.",
                f"Set it to one of: {', '.join(PHASES)}.",
            )
        return project

    @property
    def folder(self) -> Path:
        return self.root / ".research"

    @property
    def name(self) -> str:
        return self.get("projectName") or self.root.name

    @property
    def phase(self) -> str:
        return self.get("phase") or PHASES[0]

    @property
    def file(self) -> dict[Path, str]:
        return _file(self.root, self.settings)

    def get(self, key: str) -> str:
        return as_text(self.settings.get(key))

    def listed(self, key: str) -> list[dict[str, Any]]:
        found = self.settings.get(key)
        return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []

    def has_reached(self, phase: str) -> bool:
        return PHASES.index(self.phase) >= PHASES.index(phase)

    def changed(self, **changes: object) -> Self:
        """None removes a key."""
        removed = {key for key, value in changes.items() if value is None}
        merged = self.settings | changes
        return replace(self, settings={k: v for k, v in merged.items() if k not in removed})

    def advanced(self, phase: str, note: str) -> Self:
        """Phases only move forward."""
        if self.has_reached(phase):
            return self
        transition = {"phase": phase, "date": today(), "note": note}
        return self.changed(phase=phase, transitions=[*self.listed("transitions"), transition])


def is_root(settings: dict[str, Any] | None) -> bool:
    return settings is not None and isinstance(settings.get("projects"), list)


def describe(root: Path, spell: Spell = as_tool) -> Known:
    """One subproject that cannot be read does not hide the others."""
    settings, found, notes = _settings_at(root, spell), [], []
    for name in settings["projects"] if is_root(settings) else ():
        try:
            folder = _subfolder(root, str(name))
            found.append(_known(folder, _settings_at(folder, spell)))
        except FindoutError as error:
            notes.append(f"The subproject {name!r} was left out. {error.message}")
    return _known(root, settings).model_copy(update={"subprojects": found, "notes": notes})


def initialise(
    path: Path,
    policy: Policy,
    *,
    name: str = "",
    root: bool = False,
    subproject: str = "",
    question: str = "",
    context: str = "",
) -> Initialised:
    """What is there already is left as it is."""
    name = given_text(name, "name", limit=LONGEST_LINE)
    about = {
        "question": given_text(question, "question"),
        "context": given_text(context, "context"),
    }
    subproject = "" if root else subproject
    folder = _subfolder(path, subproject) if subproject else path
    parent = read_settings(path) if subproject else None
    folder.mkdir(parents=True, exist_ok=True)
    with folder_locked(folder):
        settings = existing = read_settings(folder)
        if settings is None:
            settings = {"id": str(uuid.uuid4()), "version": _ORIGINAL_FORMAT}
            if root:
                settings |= {"projects": [], "created": today()}
            else:
                settings |= {"projectName": subproject or name or folder.name, "created": today()}
                first = {"phase": PHASES[0], "date": today()}
                settings |= {"phase": PHASES[0], "transitions": [first]}
                settings |= {key: text for key, text in about.items() if text}
                for inner in ("findings", "candidates", "evaluations"):
                    (folder / ".research" / inner).mkdir(parents=True, exist_ok=True)
            if (parent or {}).get("evidence_policy") == "strict":
                policy = "strict"
            settings["evidence_policy"] = policy
            write_all(folder, _file(folder, settings))
    notes = [
        f"No {key} was given, so a later reader will not know the {what}."
        for key, what in (("question", "aim"), ("context", "background"))
        if existing is None and not root and not about[key]
    ]
    if subproject and not _list_in_root(path, subproject):
        notes.append(f"{path} is not a root, so it does not list this project.")
    known = dict(_known(folder, settings)) | {"notes": notes}
    return Initialised(**known, is_new=existing is None)


def set_policy(root: Path, policy: str) -> None:
    policy = one_of(policy, get_args(Policy), "evidence policy")
    _settings_at(root, as_tool)
    with folder_locked(root):
        write_all(root, _file(root, _settings_at(root, as_tool) | {"evidence_policy": policy}))


def _list_in_root(root: Path, subproject: str) -> bool:
    with folder_locked(root):
        settings = read_settings(root)
        if settings is None or not is_root(settings):
            return False
        if subproject not in settings["projects"]:
            write_all(
                root, _file(root, settings | {"projects": [*settings["projects"], subproject]})
            )
        return True


def _subfolder(root: Path, name: str) -> Path:
    is_plain = name.strip(". ") and not re.search(
        r"[/\\\0]|^[A-Za-z]:|^\.(research|planning)$", name
    )
    if not is_plain or not (root / name).resolve().is_relative_to(root):
        raise FindoutError(
            "outside_project",
            f"The subproject {name!r} is not the name of a folder inside {root}.",
            "Use a plain name, with no slash.",
        )
    return root / name


def _settings_at(root: Path, spell: Spell) -> dict[str, Any]:
    settings = read_settings(root)
    if settings is None:
        raise FindoutError(
            "no_project",
            f"There is no .research/research.json in {root}.",
            f"Start a decision there: {spell('project_init', path=str(root), question='QUESTION')}",
        )
    return settings


def _known(root: Path, settings: dict[str, Any]) -> Known:
    project = Project(root, settings)
    return Known(
        id=settings["id"],
        path=str(root),
        name=project.name,
        kind="root" if is_root(settings) else "project",
        question=project.get("question") or None,
        context=project.get("context") or None,
    )


def _file(root: Path, settings: dict[str, Any]) -> dict[Path, str]:
    return {settings_path(root): json_text(settings | {"findout_format": formats.DECISION})}
