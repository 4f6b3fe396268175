"""Writing ROADMAP.md. Whatever else a person has put there stays."""

import re
from collections.abc import Mapping, Sequence

from findout.project.files import pages
from findout.project.files.layout import NUMBER, Layout, phase_number
from findout.project.files.roadmap import (
    CHECKBOX,
    Phase,
    current_part,
    parse_roadmap,
    sections,
)
from findout.store.markdown import inline

_PROGRESS = ("Phase", "Plans Complete", "Status", "Completed")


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
    def extended(text: str) -> str:
        for phase in phases:
            shown = current_part(text)
            if found := sections(shown):
                end, level = found[-1][1], found[-1][0]["level"]
                text = f"{text[:end].rstrip()}\n\n{_section(phase, level)}\n\n{text[end:]}"
            else:
                text = pages.with_added(
                    text, "Phase Details", _section(phase), title="Phase Details"
                )
            if boxes := list(CHECKBOX.finditer(current_part(text))):
                end = boxes[-1].end()
                text = f"{text[:end]}\n{_checkbox(phase)}{text[end:]}"
            if pages.span_under(text, "Progress"):
                values = dict(zip(_PROGRESS, _progress_row(phase), strict=True))
                text = pages.with_row(text, "Progress", values, title="Progress")
        parse_roadmap(text, layout.roadmap, layout.elsewhere)
        return text.rstrip() + "\n"

    pages.edit(layout.roadmap, extended)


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
