"""Writing ROADMAP.md. Whatever else a person has put there stays."""

import re
from collections.abc import Mapping, Sequence

from findout.project.files import pages
from findout.project.files.layout import NUMBER, Layout, in_order, phase_number
from findout.project.files.roadmap import (
    CHECKBOX,
    Phase,
    current_part,
    parse_roadmap,
    sections,
)
from findout.store.markdown import inline

_PROGRESS = ("Phase", "Plans Complete", "Status", "Completed")
_ROW = re.compile(rf"^\|[ *]*(?:Phase *)?(?P<number>{NUMBER}).*$", re.I | re.M)


def roadmap_text(project: str, milestone: str, phases: Sequence[Phase]) -> str:
    parts = [
        f"# Roadmap: {inline(project)}",
        f"## Milestones\n\n- {inline(milestone)} (in progress)",
        "## Phases\n\n" + "\n".join(map(_checkbox, phases)),
        "## Phase Details",
        *map(_section, phases),
        "## Progress\n\n" + pages.table(_PROGRESS, map(_progress_row, phases)),
    ]
    return "\n\n".join(parts) + "\n"


def add_phases(layout: Layout, phases: Sequence[Phase]) -> None:
    """Each goes after the last phase with a lower number."""

    def extended(text: str) -> str:
        for phase in phases:
            text = _with_progress_row(_with_checkbox(_with_section(text, phase), phase), phase)
        parse_roadmap(text, layout.roadmap, layout.elsewhere)
        return text.rstrip() + "\n"

    pages.edit(layout.roadmap, extended)


def _place(phase: Phase, entries: Sequence[tuple[str, int, int]]) -> int:
    """Each entry is a phase's number, and where its lines start and end."""
    lower = [end for number, _, end in entries if in_order(number) < in_order(phase.number)]
    return lower[-1] if lower else entries[0][1]


def _with_section(text: str, phase: Phase) -> str:
    if not (found := sections(current_part(text))):
        return pages.with_added(text, "Phase Details", _section(phase), title="Phase Details")
    at = _place(phase, [(heading["number"], heading.start(), end) for heading, end in found])
    return f"{text[:at].rstrip()}\n\n{_section(phase, found[-1][0]['level'])}\n\n{text[at:]}"


def _with_line(text: str, phase: Phase, line: str, others: Sequence[re.Match[str]]) -> str:
    at = _place(phase, [(each["number"], each.start(), each.end() + 1) for each in others])
    text = text.removesuffix("\n") + "\n"
    return f"{text[:at]}{line}\n{text[at:]}"


def _with_checkbox(text: str, phase: Phase) -> str:
    boxes = list(CHECKBOX.finditer(current_part(text)))
    return _with_line(text, phase, _checkbox(phase), boxes) if boxes else text


def _with_progress_row(text: str, phase: Phase) -> str:
    if not (span := pages.span_under(text, "Progress")):
        return text
    values = dict(zip(_PROGRESS, _progress_row(phase), strict=True))
    added = pages.with_row(text, "Progress", values, title="Progress")
    rows = list(_ROW.finditer(current_part(text), *span))
    new = list(set(added.split("\n")) - set(text.split("\n")))  # more, if it began a table
    return _with_line(text, phase, new[0], rows) if rows and len(new) == 1 else added


def mark_phase(
    layout: Layout,
    number: str,
    *,
    done: bool,
    plans: Mapping[str, tuple[str, bool]] | None = None,
    date: str = "",
) -> None:
    """`plans` gives each one's title, and whether it is done."""
    finished = sum(is_done for _, is_done in (plans or {}).values())

    def progress(row: dict[str, str]) -> dict[str, str]:
        found = re.match(rf"(?i)\W*(?:phase\s*)?({NUMBER})", row.get("phase", ""))
        if not found or phase_number(found[1]) != number or "plans complete" not in row:
            return {}
        status = "Complete" if done else "In progress" if finished else "Planned"
        dated = row.get("completed", "").strip("- ")
        values = {"status": status, "completed": (dated or date or "-") if done else "-"}
        return values | ({"plans complete": f"{finished}/{len(plans)}"} if plans else {})

    def marked(text: str) -> str:
        for box in reversed(list(CHECKBOX.finditer(current_part(text)))):
            if phase_number(box["number"]) == number:
                text = text[: box.start("mark")] + " x"[done] + text[box.end("mark") :]
        for heading, end in reversed(sections(current_part(text))):
            if plans and phase_number(heading["number"]) == number:
                section = _with_plans(text[heading.start() : end], plans)
                text = text[: heading.start()] + section + text[end:]
        return pages.with_cells(text, progress)

    pages.edit(layout.roadmap, marked)


def _with_plans(section: str, plans: Mapping[str, tuple[str, bool]]) -> str:
    body = section.rstrip()
    gap = section[len(body) :]
    body = re.sub(
        r"(?im)^(\*\*Plans[*:]+ *)(?:TBD|\d+ plans?)$",
        rf"\g<1>{len(plans)} plan{'s' * (len(plans) != 1)}",
        body,
    )
    for name, (title, done) in plans.items():
        box = rf"(?m)^({pages.BULLET}\[)[ xX]?(\] +\W*{re.escape(name)}(?!\w))"
        body, found = re.subn(box, rf"\g<1>{' x'[done]}\2", body)
        if not found:
            listed = list(re.finditer(rf"(?m)^{pages.BULLET}\[.?\] +\W*{NUMBER}-\d.*", body))
            end, opening = (listed[-1].end(), "") if listed else (len(body), "\n\nPlans:")
            body = f"{body[:end]}{opening}\n- [{' x'[done]}] {name}: {inline(title)}{body[end:]}"
    return body + gap


def _checkbox(phase: Phase) -> str:
    return f"- [{' x'[phase.ticked]}] **Phase {phase.number}: {inline(phase.name)}**"


def _progress_row(phase: Phase) -> tuple[str, ...]:
    return f"{phase.number}. {phase.name}", "0/0", "Not started", "-"


def _section(phase: Phase, level: str = "###") -> str:
    values = {
        "Goal": phase.goal,
        "Type": phase.type,
        "Depends on": ", ".join(f"Phase {each}" for each in phase.depends_on) or "Nothing",
        "Requirements": ", ".join(phase.requirements),
        "Verification Level": phase.verification_level,
        "Duration": phase.duration,
    }
    lines = [f"{level} Phase {phase.number}: {inline(phase.name)}"]
    lines += [f"**{label}**: {inline(value)}" for label, value in values.items() if value]
    if phase.success_criteria:
        lines.append("**Success Criteria**:")
        lines += [f"  {n}. {inline(each)}" for n, each in enumerate(phase.success_criteria, 1)]
    return "\n".join(lines)
