"""Where a project's files are."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from findout.store.authored import file_slug
from findout.store.errors import FindoutError
from findout.store.milestones import current_milestone
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

NUMBER = r"[0-9]{1,6}(?:\.[0-9]{1,6})*"
_PLAN = re.compile(rf"(?:{NUMBER}-(?:([0-9]{{1,6}}[a-z]?)-)?)?PLAN\.md", re.I)


def phase_number(given: str | int) -> str:
    """`2.1` from `02.1`, `Phase 2.1` or `02.1-block-index`."""
    found = re.fullmatch(rf"(?i)\s*(?:phase[ -]*)?({NUMBER})(?:-[^\W\d].*)?\s*", str(given))
    if not found:
        raise FindoutError(
            "usage",
            f"{shorten(one_line(str(given)), 40)!r} is not a phase's number.",
            "Give one such as 2 or 2.1.",
        )
    return ".".join(map(str, in_order(found[1])))


def in_order(number: str) -> tuple[int, ...]:
    return tuple(map(int, number.split(".")))


def padded(number: str) -> str:
    whole, dot, rest = number.partition(".")
    return f"{whole:0>2}{dot}{rest}"


def plan_id(phase: str, plan: str | int) -> str:
    return f"{padded(phase_number(phase))}-{str(plan).lower().lstrip('0'):0>2}"


@dataclass(frozen=True)
class PhaseFolder:
    """`names` are its files when it was opened."""

    path: Path
    number: str
    names: tuple[str, ...]

    @classmethod
    def at(cls, path: Path, number: str) -> "PhaseFolder":
        return cls(path, number, tuple(name for name in _names(path) if name[0] != "."))

    @cached_property
    def plans(self) -> dict[str, Path]:
        """`PLAN.md` is plan 1, as is a lone `02-PLAN.md`. Beside others, that is plan 2."""
        found: dict[str, Path] = {}
        matches = list(filter(None, map(_PLAN.fullmatch, self.names)))
        for match in matches:
            first = match[0].partition("-")[0]
            own = first if first.isdecimal() and len(matches) > 1 else 1
            name = plan_id(self.number, match[1] or own)
            if name in found:
                raise FindoutError(
                    "bad_plan",
                    f"{found[name]} and {match[0]} are both plan {name}.",
                    "Give one of them the next free number, or remove it.",
                )
            found[name] = self.path / match[0]
        return dict(sorted(found.items(), key=lambda item: (len(item[0]), item[0])))

    def plan_path(self, plan: str) -> Path:
        return self.plans.get(plan) or self.path / f"{plan}-PLAN.md"

    def summary_name(self, plan: str) -> str:
        stem = self.plans[plan].name[: -len("PLAN.md")] if plan in self.plans else f"{plan}-"
        known = [f"{stem}SUMMARY.md", f"{plan}-SUMMARY.md"]
        known += ["SUMMARY.md"] * (len(self.plans) == 1)
        return next((name for name in known if name in self.names), known[0])

    def summary_path(self, plan: str) -> Path:
        return self.path / self.summary_name(plan)

    def documents(self, kind: str) -> list[Path]:
        """Such as every SUMMARY, or each wave's REVIEW."""
        return [self.path / name for name in self.names if f"-{name}".endswith(f"-{kind}.md")]

    def document(self, kind: str) -> Path:
        usual = f"{padded(self.number)}-{kind}.md"
        others = [] if usual in self.names else self.documents(kind)
        return others[-1] if others else self.path / usual

    def has(self, kind: str) -> bool:
        return any(f"-{name}".endswith(f"-{kind}.md") for name in self.names)


@dataclass(frozen=True)
class Layout:
    """What it has listed it keeps, so open another after a write."""

    store: Store
    milestone: str

    @classmethod
    def of(cls, store: Store) -> "Layout":
        return cls(store, current_milestone(store))

    @property
    def project(self) -> Path:
        return self.store.planning / "PROJECT.md"

    @property
    def roadmap(self) -> Path:
        return self.store.planning / "ROADMAP.md"

    @property
    def state(self) -> Path:
        return self.store.planning / "STATE.md"

    @property
    def requirements(self) -> Path:
        return self.store.planning / "REQUIREMENTS.md"

    @property
    def genome(self) -> Path:
        return self.store.planning / "GENOME.md"

    @property
    def runs(self) -> Path:
        return self.store.planning / "runs"

    @property
    def home(self) -> Path:
        return self.store.planning / "milestones" / self.milestone

    @property
    def research(self) -> Path:
        return self.home / "research"

    @property
    def quick(self) -> Path:
        return self.home / "quick"

    @cached_property
    def folders(self) -> dict[str, PhaseFolder]:
        found: dict[str, PhaseFolder] = {}
        for number, path in _phase_paths(self.home.parent, self.milestone):
            if number in found:
                raise FindoutError(
                    "bad_layout",
                    f"{found[number].path} and {path} are both phase {number}.",
                    "Move their files into one, or give one the number that the roadmap has.",
                )
            found[number] = PhaseFolder.at(path, number)
        return {number: found[number] for number in sorted(found, key=in_order)}

    @cached_property
    def elsewhere(self) -> dict[str, Path]:
        """The phase folders of other milestones."""
        others = {name.removesuffix("-phases") for name in _names(self.home.parent)}
        return {
            number: path
            for name in sorted(others - {self.milestone})
            for number, path in _phase_paths(self.home.parent, name)
        }

    def folder(self, number: str, name: str = "") -> PhaseFolder:
        label = file_slug(name[:60], "phase")
        path = self.home / "phases" / f"{padded(number)}-{label}"
        return self.folders.get(number) or PhaseFolder(path, number, ())


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _phase_paths(milestones: Path, name: str) -> list[tuple[str, Path]]:
    return [
        (phase_number(match[1]), parent / match[0])
        for parent in (milestones / name / "phases", milestones / f"{name}-phases")
        for match in (re.fullmatch(rf"({NUMBER})(?:[-_ ].*)?", each) for each in _names(parent))
        if match and (parent / match[0]).is_dir()
    ]
