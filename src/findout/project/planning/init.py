"""Starting a project, in new code or old. No model is asked, and no file is overwritten."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from findout.project.checks import shell
from findout.project.files import pages
from findout.project.files.charter import Requirement, requirements_text
from findout.project.files.layout import Layout
from findout.project.files.state import update_state
from findout.project.monitoring import genome
from findout.project.planning.codebase import Codebase
from findout.store import git
from findout.store.authored import LONGEST_LINE, given_text, write_all
from findout.store.config import unchecked_config
from findout.store.errors import FindoutError
from findout.store.files import all_or_none, json_text
from findout.store.markdown import inline, unescape
from findout.store.records import Record
from findout.store.text import one_line, read_text, shorten
from findout.store.workspace import Store
from findout.survey.markup import block

_LONGEST_DOCUMENT = 100_000
_FIRST_MILESTONE = "v0.1"


@dataclass(frozen=True)
class Brief:
    """`test` is None to have code look for the command, and empty for none."""

    goal: str = ""
    name: str = ""
    requirements: Sequence[str] = ()
    constraints: Sequence[str] = ()
    out_of_scope: Sequence[str] = ()
    document: str = ""
    test: str | None = None
    autonomous: bool = False


class Initialised(Record):
    """`kept` were there already. `standing_checks` are those that were added to the config."""

    root: str
    written: list[str]
    kept: list[str]
    facts: list[str]
    standing_checks: list[str]
    warnings: list[str]
    next: str

    def lines(self) -> list[str]:
        checks = (
            f"Standing check: all work must pass `{one_line(each)}`. To change that, edit "
            "verification.commands in .planning/config.json."
            for each in self.standing_checks
        )
        return [
            *self.facts,
            *(f"Wrote {each}" for each in self.written),
            *(f"Kept {each} as it is" for each in self.kept),
            *checks,
            *self.warnings,
            f"Next: {self.next}",
        ]


def from_document(path: Path, given: Brief) -> Brief:
    """Its title, its first paragraph or Goal, and the lists under the usual headings."""
    text = given_text(read_text(path), f"document {path.name}", limit=_LONGEST_DOCUMENT)
    shown = pages.blanked(re.sub(r"(?s)\A---\n.*?\n---\n", "", text))
    title = re.search(r"(?m)^# +(.*\S)", shown)
    prose = re.sub(r"(?m)^#.*", "", pages.under(shown, "Goals?|Purpose|Objectives?") or shown)
    if not (goal := given.goal or unescape(re.split(r"\n\s*\n", prose.strip())[0])):
        raise FindoutError("no_goal", f"{path} holds no text.", "Write the project's goal in it.")

    def listed(heading: str) -> tuple[str, ...]:
        return pages.items(pages.under(shown, heading))

    return replace(
        given,
        goal=shorten(" ".join(goal.split()), LONGEST_LINE),
        name=given.name or (unescape(title[1]) if title else ""),
        requirements=(*given.requirements, *listed(r"(?:\w+ )?Requirements|Features")),
        constraints=(*given.constraints, *listed("Constraints")),
        out_of_scope=listed("Out of Scope|Non-?goals"),
        document=text,
    )


def needs_goal(store: Store) -> bool:
    return not Layout.of(store).project.exists()


def initialise(store: Store, brief: Brief) -> Initialised:
    if needs_goal(store) and not brief.goal.strip():
        raise FindoutError(
            "no_goal",
            "A project needs a goal.",
            'Give it, as in `findout init "GOAL"`, or name a document with --from FILE.',
        )
    for text in (brief.goal, brief.name, brief.test or "", *brief.requirements, *brief.constraints):
        given_text(text, "goal, name, command, requirement or constraint", limit=LONGEST_LINE)
    if brief.test and (shell.is_prose(brief.test) or shell.cannot_fail(brief.test)):
        said = f"{one_line(brief.test)!r} is no check, since it is prose or cannot fail."
        raise FindoutError("usage", said, "Give a command that exits with 0 only if tests pass.")
    store.config()
    codebase = Codebase(store.root)
    facts = (
        [each.text for each in codebase.facts()]
        if codebase.languages or codebase.test_commands
        else []
    )
    tests = (
        codebase.test_commands if brief.test is None else [brief.test] * bool(brief.test.strip())
    )
    with store.lock("project"), all_or_none():
        layout = Layout.of(store)
        texts = {
            layout.project: _project_text(brief, brief.name.strip() or store.root.name),
            layout.requirements: requirements_text(_requirements(brief)),
        }
        if facts:
            texts[store.planning / "codebase" / "MAP.md"] = _map_text(facts)
        kept = [path for path in (*texts, layout.state, layout.genome) if path.exists()]
        written = [path for path in (*texts, layout.state, layout.genome) if path not in kept]
        config_path = store.planning / "config.json"
        config, added = _config(config_path, tests, brief.autonomous)
        (kept if config is None else written).append(config_path)
        new = {path: text for path, text in texts.items() if path in written}
        write_all(store.root, new | ({config_path: config} if config else {}))
        if layout.state in written:
            is_first = layout.milestone == "anonymous" and not layout.home.exists()
            milestone = _FIRST_MILESTONE if is_first else layout.milestone
            update_state(layout, milestone=milestone, status="Not planned yet", progress=0)
        if layout.genome in written:
            genome.init(store)
    warnings = _git_warnings(store.root)
    if layout.project in kept and brief.goal:
        warnings.append("The goal that you gave was not used: edit PROJECT.md to change it.")
    if facts and not store.config().verification.commands:
        warnings.append("There is no standing check. Add your tests to verification.commands.")
    step = "progress" if layout.roadmap.exists() else "product-plan"
    return Initialised(
        root=str(store.root),
        written=list(map(store.portable, written)),
        kept=list(map(store.portable, kept)),
        facts=facts,
        standing_checks=added,
        warnings=warnings,
        next=store.command(step),
    )


def _project_text(brief: Brief, name: str) -> str:
    sections = {
        "What This Is": block(brief.goal),
        "Constraints": pages.bulleted(brief.constraints),
        "Out of Scope": pages.bulleted(brief.out_of_scope),
        "Brief": "\n".join(f"> {line}".rstrip() for line in brief.document.strip().splitlines()),
    }
    parts = (f"## {heading}\n\n{text}" for heading, text in sections.items() if text)
    return "\n\n".join([f"# {inline(name)}", *parts]) + "\n"


def _requirements(brief: Brief) -> list[Requirement]:
    said = (re.sub(r"^\W*REQ-\d+\W+", "", one_line(each)) for each in brief.requirements)
    return [
        Requirement(f"REQ-{number:02}", shorten(text, 100), text=text * (len(text) > 100))
        for number, text in enumerate(dict.fromkeys(filter(None, said)), 1)
    ]


def _map_text(facts: list[str]) -> str:
    about = "What `findout init` read from the repository. Planning reads it afresh each time."
    return f"# The codebase\n\n{about}\n\n{pages.bulleted(facts)}\n"


def _config(path: Path, tests: list[str], autonomous: bool) -> tuple[str | None, list[str]]:
    """Its new text, if that changes, and the checks added. A key that is set stays as it is."""
    old = unchecked_config(path)
    new, added = dict(old), [] if "commands" in old.get("verification", {}) else tests
    if added:
        new["verification"] = {"commands": added, **old.get("verification", {})}
    if autonomous:
        new.setdefault("autonomous_mode", True)
    return json_text(new) if new != old or not path.exists() else None, added


def _git_warnings(root: Path) -> list[str]:
    """Committing is left to the person, who knows what must stay out of the history."""
    commit = 'git add --all && git commit -m "Start"'
    if git.top_level(root) is None:
        return [f"This is no git repository. Before executing a phase: git init && {commit}"]
    try:
        git.commit_of(root, "HEAD")
    except FindoutError:
        return [f"This repository has no commit. Before executing a phase: {commit}"]
    return []
