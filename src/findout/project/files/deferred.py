"""Checks that were put off. Each is open until a journal records that it passed."""

import re
from dataclasses import dataclass
from pathlib import Path

from findout.project.files import pages
from findout.project.files.done import Ledger
from findout.project.files.front import parse_page
from findout.project.files.layout import NUMBER, Layout, PhaseFolder, padded, phase_number
from findout.project.files.plan import Plan
from findout.project.files.reports import read_eval
from findout.store import digests
from findout.store.front_matter import as_text


@dataclass(frozen=True)
class Deferred:
    """`run` is empty for a check that only a person can make."""

    id: str
    phase: str
    description: str
    run: str
    path: Path
    digest: str
    open: bool


@dataclass(frozen=True)
class Declared:
    id: str
    phase: str
    description: str
    run: str
    path: str

    def resolved(self, ledger: Ledger) -> Deferred:
        digest = digests.of_value(self.run or self.description)
        is_open = not ledger.passed("deferred", self.id, digest)
        path = Path(self.path)
        return Deferred(self.id, self.phase, self.description, self.run, path, digest, is_open)


def deferred_checks(layout: Layout, ledger: Ledger) -> list[Deferred]:
    declared = [each for folder in layout.folders.values() for each in of_phase(folder)]
    return with_those_of_state(layout, ledger, declared)


def with_those_of_state(layout: Layout, ledger: Ledger, declared: list[Declared]) -> list[Deferred]:
    """STATE may list a phase's own again, by its id."""
    known = {each.id for each in declared}
    more = [each for each in _of_state(layout) if each.id not in known]
    return [each.resolved(ledger) for each in (*declared, *more)]


def of_phase(folder: PhaseFolder) -> list[Declared]:
    found = []
    for name, path in folder.plans.items():
        text = pages.read_whole(path)
        if "deferred" in text.lower() or "person" in text:  # much quicker than parsing each
            found += _of_plan(name, path, parse_page(text, path).fields, folder.number)
    if not folder.has("EVAL"):
        return found
    path = folder.document("EVAL")
    known = {word for each in found for word in (each.id, each.run, each.description) if word}
    for check in read_eval(path):
        name = check.id
        if name.startswith("D") and name[1:].isdecimal():
            name = f"DEFER-{padded(folder.number)}-{name[1:]:0>2}"
        if check.tier == "deferred" and known.isdisjoint((name, check.command, check.title)):
            found.append(Declared(name, folder.number, check.title, check.command, str(path)))
    return found


def of_plan(plan: Plan, phase: str) -> list[Declared]:
    return _of_plan(plan.id, plan.path, plan.fields, phase)


def _of_plan(name: str, path: Path, fields: dict[str, object], phase: str) -> list[Declared]:
    given, found = fields.get("verification_commands"), []
    for each in given if isinstance(given, list) else [given]:
        said = {k: as_text(v).strip() for k, v in each.items()} if isinstance(each, dict) else {}
        if said.get("person") or said.get("tier", "").lower() == "deferred":
            run = said.get("run", "")
            found.append((said.get("person") or said.get("name") or run, run))
    return [
        Declared(f"DEFER-{name}-{n}", phase, description, run, str(path))
        for n, (description, run) in enumerate(found, 1)
    ]


def _of_state(layout: Layout) -> list[Declared]:
    section = pages.under(pages.read_if_there(layout.state), "Deferred Validations?")
    rows = [list(row.values()) for row in pages.table_rows(section)]
    found = []
    for values in rows or [[item] for item in pages.items(section)]:
        whole = " ".join(values)
        if re.fullmatch(r"\W*(?:none(?: yet)?\W*)?", whole, re.I):
            continue
        named = re.search(rf"DEFER-({NUMBER})-[\d-]*\d", whole)
        phase = named or re.search(rf"(?i)phase ({NUMBER})", whole)
        said = max((value.replace(named[0], "") if named else value for value in values), key=len)
        name = named[0] if named else f"DEFER-{digests.of_value(said)[:6]}"
        number = phase_number(phase[1]) if phase else ""
        found.append(Declared(name, number, said.strip(" :-*"), "", str(layout.state)))
    return found
