"""Reading ROADMAP.md, which people edit by hand."""

import heapq
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from findout.project.files import pages
from findout.project.files.layout import NUMBER, Layout, in_order, padded, phase_number
from findout.project.files.naming import name_key, phases_named
from findout.store.authored import file_slug
from findout.store.errors import FindoutError
from findout.store.markdown import unescape

_TITLE = rf"[^\w\n]*Phase[^\S\n]*(?P<number>{NUMBER})(?![\w.]\w|\w)[*_]*(?P<rest>.*)$"
HEADING = re.compile(rf"^ {{0,3}}(?P<level>#{{2,6}}){_TITLE}", re.I | re.M)
CHECKBOX = re.compile(rf"^{pages.BULLET}\[(?P<mark>[ xX]?)\]{_TITLE}", re.I | re.M)
_DETAILS = re.compile(r"<details\b(?:(?!<details\b).)*?</details>", re.S | re.I)
_ANY_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]", re.M)
_FIELDS = (
    "Goal|Depends[ _-]on|Dependencies|Type|Requirements?|Verification Level|Success Criteria"
    "|Duration"
)
_SEPARATOR = r"(?:\s*\([^)]*\))?\s*[-:.\u2013\u2014\uff1a]\s*"


@dataclass(frozen=True)
class Phase:
    """`ticked` is what the checklist claims. `text` is its section, with the heading."""

    number: str
    name: str
    goal: str = ""
    depends_on: tuple[str, ...] = ()
    type: str = ""
    requirements: tuple[str, ...] = ()
    verification_level: str = ""
    success_criteria: tuple[str, ...] = ()
    duration: str = ""
    ticked: bool = False
    text: str = ""
    line: int = 0


@dataclass(frozen=True)
class Roadmap:
    """A phase's `depends_on` leaves out the phases that have shipped."""

    path: Path
    phases: tuple[Phase, ...]
    warnings: tuple[str, ...] = ()

    def phase(self, given: str | int) -> Phase:
        number = phase_number(given)
        if found := next((each for each in self.phases if each.number == number), None):
            return found
        known = [each.number for each in self.phases]
        listed = ", ".join(known if len(known) < 12 else [known[0], "...", known[-1]])
        raise FindoutError(
            "no_such_phase",
            f"{self.path} has no phase {number}.",
            f"Name one of its phases ({listed})." if known else "Run `findout roadmap`.",
        )

    def in_dependency_order(self) -> list[Phase]:
        """And otherwise by number."""
        by_number = {each.number: each for each in self.phases}
        sorter = TopologicalSorter({each.number: each.depends_on for each in self.phases})
        sorter.prepare()
        ordered: list[Phase] = []
        ready: list[tuple[tuple[int, ...], str]] = []
        while sorter.is_active():
            for number in sorter.get_ready():
                heapq.heappush(ready, (in_order(number), number))
            ordered.append(by_number[heapq.heappop(ready)[1]])
            sorter.done(ordered[-1].number)
        return ordered


def read_roadmap(layout: Layout) -> Roadmap:
    if not layout.roadmap.exists():
        step = "roadmap" if layout.project.exists() else "init"
        raise FindoutError(
            "no_roadmap", f"{layout.roadmap} does not exist.", f"Run `findout {step}`."
        )
    roadmap = parse_roadmap(pages.read_whole(layout.roadmap), layout.roadmap, layout.elsewhere)
    return replace(roadmap, warnings=(*roadmap.warnings, *_against_folders(roadmap, layout)))


def current_part(text: str) -> str:
    """Without comments, fenced code and shipped milestones. Every position stays."""
    return pages.blanked(pages.blanked(text), _DETAILS)


def sections(shown: str) -> list[tuple[re.Match[str], int]]:
    """Each phase's heading, and where its section ends. `Phase 1 notes` is not a second one."""
    headings = list(HEADING.finditer(shown))
    titled = {phase_number(h["number"]) for h in headings if re.match(_SEPARATOR, h["rest"])}
    headings = [
        each
        for each in headings
        if re.match(_SEPARATOR, each["rest"]) or phase_number(each["number"]) not in titled
    ]
    found = []
    for at, heading in enumerate(headings):
        limit = headings[at + 1].start() if at + 1 < len(headings) else len(shown)
        later = _ANY_HEADING.finditer(shown, heading.end(), limit)
        ends = (each.start() for each in later if len(each[1]) <= len(heading["level"]))
        found.append((heading, next(ends, limit)))
    return found


def parse_roadmap(text: str, path: Path, shipped: Collection[str] = ()) -> Roadmap:
    shown = current_part(text)
    if conflict := re.search(r"(?m)^<{7} ", shown):
        line = shown.count("\n", 0, conflict.start()) + 1
        raise _refusal(path, line, "git has left a conflict here", "Resolve the conflict.")
    phases: dict[str, Phase] = {}
    for heading, end in sections(shown):
        section = text[heading.start() : end].rstrip()
        _add(phases, _detailed(heading, shown[heading.end() : end], section), path)
    listed: dict[str, Phase] = {}
    for box in CHECKBOX.finditer(shown):
        if re.match(_SEPARATOR, box["rest"]) or "**" in box[0][: box.start("rest") - box.start()]:
            _add(listed, _listed(box), path)
    warnings = _merge(phases, listed, path) + _unread(shown, phases, path)
    old = "\n".join(_DETAILS.findall(text))
    past = {*shipped, *map(phase_number, re.findall(rf"(?i)\bPhase +({NUMBER})", old))}
    names = {number: each.name for number, each in phases.items()}
    resolved = (_resolved(phases[n], names, past, path) for n in sorted(phases, key=in_order))
    roadmap = Roadmap(path, tuple(resolved), tuple(warnings))
    try:
        roadmap.in_dependency_order()
    except CycleError as error:
        cycle = error.args[1][::-1]
        cause = f"phases wait for each other in a circle ({' needs '.join(cycle)})"
        raise _refusal(path, phases[cycle[0]].line, cause, "Remove one dependency.") from None
    return roadmap


def _titled(match: re.Match[str], name: str) -> Phase:
    name = re.sub(rf"^{_SEPARATOR}", "", name).strip().rstrip("# ")
    name = re.sub(r"^[*_]{2}|[*_]{2}$|(?<!\s)\s*+\(INSERTED\)|(?<!\s)\s++`\w+`$", "", name).strip()
    line = match.string.count("\n", 0, match.start()) + 1
    return Phase(phase_number(match["number"]), unescape(name), line=line)


def _detailed(heading: re.Match[str], body: str, text: str) -> Phase:
    def value(label: str) -> str:
        """With the lines that continue it, up to a blank one or the next label."""
        if not (found := pages.label_pattern(label).search(body)):
            return ""
        stop = rf"\n(?:\s*\n|#|(?:{pages.BULLET}|\s*)\*\*|\w[\w ]{{0,24}}:(?:\s|$))"
        if bullet := re.match(pages.BULLET, found[0]):  # or the next field of its own list
            stop += rf"|\n{re.escape(bullet[0])}(?i:{_FIELDS}) *:"
        return (found["value"] + re.split(stop, body[found.end() :], maxsplit=1)[0]).strip()

    def line(label: str) -> str:
        return unescape(" ".join(value(label).split()))

    criteria = value("Success Criteria") or pages.under(body, "Success Criteria")
    return replace(
        _titled(heading, heading["rest"]),
        goal=line("Goal"),
        depends_on=(value("Depends[ _-]on|Dependencies"),),
        type=line("Type").strip("`").lower(),
        requirements=tuple(re.findall(r"\b[A-Z][A-Z0-9]*-\d+\b", value("Requirements?"))),
        verification_level=line("Verification Level").strip("`").lower(),
        success_criteria=pages.items(criteria) or ((unescape(criteria),) if criteria else ()),
        duration=line("Duration"),
        text=text,
    )


def _listed(box: re.Match[str]) -> Phase:
    rest = re.sub(rf"^{_SEPARATOR}(?:\*\* )?", "", box["rest"])
    closed = r"(?<!\\)\*\*[\s:\u2013\u2014-]*" if "**" in rest else r" [-\u2013\u2014] "
    name, goal = (*re.split(closed, rest.removeprefix("**"), maxsplit=1), "")[:2]
    goal = unescape(re.sub(r"`\w+`\s*$", "", goal).strip())
    return replace(_titled(box, name), goal=goal, ticked=box["mark"] in ("x", "X"), text=box[0])


def _add(phases: dict[str, Phase], phase: Phase, path: Path) -> None:
    if first := phases.get(phase.number):
        cause = f"phase {phase.number} is here a second time (first at line {first.line})"
        advice = f"Give one another number, such as {phase.number}.1, or remove it."
        raise _refusal(path, phase.line, cause, advice)
    phases[phase.number] = phase


def _merge(phases: dict[str, Phase], listed: dict[str, Phase], path: Path) -> list[str]:
    """A section wins over the checklist, unless they give one name two numbers."""
    warnings, numbers = [], {name_key(each.name): each.number for each in phases.values()}
    for number, entry in listed.items():
        section, other = phases.get(number), numbers.get(name_key(entry.name))
        agree = section and name_key(section.name) == name_key(entry.name)
        if not agree and other and name_key(entry.name):
            cause = (
                f"the checklist makes {entry.name!r} phase {number}, and its section "
                f"(line {phases[other].line}) makes it phase {other}"
            )
            raise _refusal(path, entry.line, cause, "Give it the same number in both.")
        base = section or entry
        phases[number] = replace(base, ticked=entry.ticked, goal=base.goal or entry.goal)
        if section and not agree:
            said = f"phase {number} is {entry.name!r} here and {section.name!r} in its section"
            warnings.append(f"{pages.where(path, entry.line)}: {said}, which is used.")
        elif not section and numbers:
            warnings.append(f"{pages.where(path, entry.line)}: phase {number} has no section.")
    for each in phases.values():
        if listed and each.number not in listed:
            said = f"phase {each.number} is not in the checklist"
            warnings.append(f"{pages.where(path, each.line)}: {said}.")
    return warnings


def _unread(shown: str, phases: dict[str, Phase], path: Path) -> list[str]:
    """What looks like a phase, such as `Phase 2a`, must not go missing without a word."""
    form = "A phase starts with a heading such as `### Phase 2.1: Name`."
    start = rf"(?im)^(?: *#|{pages.BULLET}\[.?\])[^\w\n]*Phase +(\d[\w.]*|[A-Z]+(?=:))"
    lines = [
        shown.count("\n", 0, found.start()) + 1
        for found in re.finditer(start, shown)
        if not re.fullmatch(NUMBER, number := found[1].rstrip("."))
        or phase_number(number) not in phases
    ]
    unread = [f"{pages.where(path, line)}: this is not read as a phase. {form}" for line in lines]
    return unread if unread or phases else [f"{path} has no phases. {form}"]


def _resolved(phase: Phase, names: dict[str, str], past: set[str], path: Path) -> Phase:
    said = " ".join("".join(phase.depends_on).split())
    wanted = phases_named(said, names)
    unknown = [f"phase {n}" for n in wanted or () if n not in names and n not in past]
    if unknown or wanted is None:
        what = unknown[0] if unknown else repr(said)
        cause = f"phase {phase.number} depends on {what}, which the roadmap does not have"
        raise _refusal(path, phase.line, cause, "Write `Depends on: Phase N`, or `Nothing`.")
    return replace(phase, depends_on=tuple(n for n in dict.fromkeys(wanted) if n in names))


def _against_folders(roadmap: Roadmap, layout: Layout) -> list[str]:
    """After a renumbering, one phase's plans must not pass for another's."""
    by_name = {
        file_slug(each.name[:60], ""): each for each in roadmap.phases if name_key(each.name)
    }
    names = {each.number: file_slug(each.name[:60], "") for each in roadmap.phases}
    warnings = []
    for number, folder in layout.folders.items():
        label = file_slug(folder.path.name.partition("-")[2], "")
        if label and label != names.get(number) and (moved := by_name.get(label)):
            cause = f"{moved.name!r} is phase {moved.number} here, but its folder is {folder.path}"
            advice = f"Rename the folder to {padded(moved.number)}-{label}, or restore the number."
            raise _refusal(roadmap.path, moved.line, cause, advice)
        if number not in names:
            warnings.append(f"{folder.path} belongs to no phase of the roadmap.")
    return warnings + [
        f"Phase {number} has a folder in another milestone than {layout.milestone}: {path}."
        for number, path in layout.elsewhere.items()
        if number not in layout.folders
        and file_slug(path.name.partition("-")[2], "") == names.get(number)
    ]


def _refusal(path: Path, line: int, cause: str, advice: str) -> FindoutError:
    return FindoutError("bad_roadmap", f"{pages.where(path, line)}: {cause}.", advice)
