"""A proposed patch, and the fence that judges it by what it touches."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from findout.agents.choose import check_backend_name, runs_a_program
from findout.library.readers.secrets import redact
from findout.library.scan.patterns import find
from findout.store import digests, overrides
from findout.store.errors import FindoutError
from findout.store.harness_config import Target
from findout.store.records import KeyProblem, Record, Words
from findout.store.text import one_line, shorten

# Roles and skills that propose. One that judges, or sets what is judged, is a person's to advise,
# and so is any that is not named here.
OPEN_ROLES = {
    "hypothesize": "proposes a thread's next hypothesis",
    "design": "writes an experiment's scripts",
    "learn": "says what an experiment taught",
    "change": "edits code in a change search",
    "extract": "picks claims and quotes for a synthesis",
    "synthesize": "writes a synthesis",
    "plan": "splits a survey into aspects",
    "research": "picks claims and quotes in a survey",
    "write": "writes a survey's report",
    "research_phase": "researches a project's phase",
    "plan_phase": "writes a phase's plans",
    "execute": "edits code to carry out a plan",
}
OPEN_SKILLS = ("ingest", "research", "retrieve", "survey", "synthesize", "web-research")
OPEN_PATHS: dict[str, Target] = {
    **{overrides.advice_path("prompts", role): "markdown" for role in OPEN_ROLES},
    **{overrides.advice_path("skills", name): "markdown" for name in OPEN_SKILLS},
    overrides.SETTINGS: "config",
}
# Advice reaches agents that have a shell, so it may not name the ways round a gate.
_PERSONS_ALONE = re.compile(
    r"no[-_]gates|research_gates|research_sandbox|may_change|config\.json|DEAD-ENDS\.md"
    r"|dead-end\s+retire|(?:findout|gd|grd-tools)\s+(?:settings|config-set|harness|\w+\s+resume)",
    re.IGNORECASE,
)


class Entry(Record):
    path: str = Field(max_length=300)
    kind: str = Field(default="", max_length=20, description="markdown or config.")
    op: Literal["create", "modify", "delete"]
    content: str | None = Field(default=None, max_length=20_000, description="The whole file.")
    rationale: str = Field(default="", max_length=2000)
    evidence_refs: list[str] = Field(max_length=50, description="Ids of lessons.")

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.op != "delete" and not (self.content or "").strip():
            raise KeyProblem("must hold the whole file, unless op is delete", "content")
        return self

    @property
    def text(self) -> str | None:
        return None if self.op == "delete" else f"{(self.content or '').strip()}\n"


class Patch(Record):
    summary: Words
    confidence: float = Field(ge=0, le=1)
    entries: list[Entry] = Field(max_length=5, description="Empty if nothing would help.")

    @property
    def hash(self) -> str:
        """Of what it leaves in the files, so that a new summary does not make a new patch."""
        return digests.of_value({each.path: (each.text or "").split() for each in self.entries})

    @property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.entries for name in each.evidence_refs))


def faults(
    patch: Patch, lessons: Collection[str], present: Mapping[str, str], targets: Collection[Target]
) -> Iterator[str]:
    """`present` holds the overrides as they are, by path."""
    paths = [each.path for each in patch.entries]
    if len(set(paths)) < len(paths):
        yield "it names a file twice"
    yield from (f"its summary {fault}" for fault in _text_faults(patch.summary))
    for entry in patch.entries:
        name = shorten(one_line(entry.path), 100)
        yield from (f"{name} {fault}" for fault in _entry_faults(entry, lessons, present, targets))


def _entry_faults(
    entry: Entry, lessons: Collection[str], present: Mapping[str, str], targets: Collection[Target]
) -> Iterator[str]:
    target = OPEN_PATHS.get(entry.path)
    if target is None:
        yield "is not a file that the harness may change"
        return
    if target not in targets:
        yield f"is {target}, which harness.allowed_targets leaves out"
    if not entry.evidence_refs:
        yield "cites no lesson"
    if unknown := [name for name in entry.evidence_refs if name not in lessons]:
        yield f"cites {shorten(one_line(unknown[0]), 60)!r}, which is no lesson of this round"
    text, before = entry.text, present.get(entry.path)
    if entry.op == "create" and before is not None:
        yield "is there already, so it cannot be created"
    if (text or "").split() == (before or "").split():
        yield "would not change"
    if text:
        yield from _text_faults(text)
        if target == "config":
            yield from _settings_faults(text)
        elif named := set(_PERSONS_ALONE.findall(text)) - set(_PERSONS_ALONE.findall(before or "")):
            yield f"speaks of `{one_line(min(named))}`, which is a person's alone"


def _text_faults(text: str) -> Iterator[str]:
    for hit in find(text)[:1]:
        yield f"fails the injection scan ({hit.category})"
    if redact(text) != text:
        yield "holds what looks like a secret"
    if not "".join(text.split()).isprintable():
        yield "holds an invisible character"


def _settings_faults(text: str) -> Iterator[str]:
    try:
        backend = overrides.parse_settings(text, "it").get("research_backend")
        if isinstance(backend, str):
            if runs_a_program(backend):
                yield "names a program as the back end"
            check_backend_name(backend)
    except FindoutError as error:
        yield f"is refused: {error.message.removesuffix('.')}"
