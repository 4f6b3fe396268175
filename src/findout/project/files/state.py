"""STATE.md: a note of where work stands, with its decisions and blockers."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from findout.project.files import pages
from findout.project.files.layout import NUMBER, Layout, phase_number
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.markdown import inline

_NEW = "# Project State\n\n## Current Position\n"
_LABELS = {
    "milestone": ("Milestone", "(?:Current )?Milestone"),
    "phase": ("Active phase", "(?:Active |Current )?Phase"),
    "plan": ("Current plan", "(?:Current )?Plan"),
    "status": ("Status", "Status"),
    "progress": ("Progress", "Progress"),
    "last_activity": ("Last Activity", "Last Activity"),
}
_NOTHING = r"\W*(?:none|nothing|no blockers)(?: yet| so far| currently)?\W*"


@dataclass(frozen=True)
class State:
    """As the file claims it. `progress` is a percentage."""

    milestone: str
    phase: str
    total_phases: int | None
    plan: str
    status: str
    progress: int | None
    last_activity: str
    decisions: tuple[dict[str, str], ...]
    blockers: tuple[str, ...]


def read_state(layout: Layout) -> State:
    text = pages.blanked(pages.read_if_there(layout.state))
    said = {key: pages.labelled(text, pattern) for key, (_, pattern) in _LABELS.items()}
    phase = re.match(
        rf"(?i)\W*(?:phase\s*)?({NUMBER})(?:\s*(?:of|/)\s*(\d{{1,6}}))?", said["phase"]
    )
    percent = re.search(r"(\d{1,3})(?:[.,]\d+)?\s*%", said["progress"])
    blockers = pages.items(pages.under(text, "Blockers"))
    return State(
        milestone=said["milestone"],
        phase=phase_number(phase[1]) if phase else "",
        total_phases=int(phase[2]) if phase and phase[2] else None,
        plan=said["plan"],
        status=said["status"],
        progress=int(percent[1]) if percent else None,
        last_activity=said["last_activity"],
        decisions=tuple(pages.table_rows(pages.under(text, "(?:Key )?Decisions"))),
        blockers=tuple(each for each in blockers if not re.fullmatch(_NOTHING, each, re.I)),
    )


def update_state(
    layout: Layout,
    *,
    milestone: str | None = None,
    phase: str | None = None,
    plan: str | None = None,
    status: str | None = None,
    progress: int | None = None,
) -> None:
    """`phase` is its number, or a text such as `Phase 2 of 3 (Index)`."""
    percent = None if progress is None else f"{progress}%"
    values = dict(zip(_LABELS, (milestone, phase, plan, status, percent, today()), strict=True))

    def updated(text: str) -> str:
        for key, value in values.items():
            if value is None:
                continue
            label, pattern = _LABELS[key]
            if found := pages.label_pattern(pattern).search(pages.blanked(text)):
                start = found.start() + len(text[found.start() : found.start("value")].rstrip())
                end = found.start("value") + len(found["value"].rstrip())
                text = f"{text[:start]} {inline(value)}{text[end:]}"
            else:
                line = f"- **{label}:** {inline(value)}"
                text = pages.with_added(text, "Current Position", line, title="Current Position")
        return text

    _edit(layout, updated)


def add_row(layout: Layout, heading: str, values: dict[str, str]) -> None:
    """To the table under that heading, unless it is there already."""
    _edit(layout, lambda text: pages.with_row(text, re.escape(heading), values, title=heading))


def add_decision(layout: Layout, phase: str, decision: str, rationale: str) -> None:
    values = {"Phase": phase, "Decision": decision, "Rationale": rationale}
    heading, title = "(?:Key )?Decisions", "Decisions Made"
    _edit(layout, lambda text: pages.with_row(text, heading, values, title=title))


def add_blocker(layout: Layout, blocker: str) -> None:
    def added(text: str) -> str:
        start, end = pages.span_under(text, "Blockers") or (0, 0)
        if re.fullmatch(_NOTHING, text[start:end], re.I):
            text = f"{text[:start]}\n\n{text[end:]}"
        return pages.with_added(text, "Blockers", pages.bulleted([blocker]), title="Blockers")

    if " ".join(blocker.split()) not in read_state(layout).blockers:
        _edit(layout, added)


def resolve_blocker(layout: Layout, words: str) -> str:
    """Removes the one blocker that holds these words, and returns it."""
    blockers, wanted = read_state(layout).blockers, " ".join(words.casefold().split())
    found = [each for each in blockers if each.casefold() == wanted][:1]
    found = found or [each for each in blockers if wanted and wanted in each.casefold()]
    if len(found) != 1:
        raise FindoutError(
            "ambiguous_blocker" if found else "no_such_blocker",
            f"{len(found) or 'No'} blockers in {layout.state} hold {words!r}.",
            "Give words that only one holds. `findout state` lists them.",
        )

    def removed(text: str) -> str:
        start, end = pages.span_under(text, "Blockers") or (0, 0)
        item = rf"(?m)^{pages.BULLET}.*(?:\n(?!{pages.BULLET})[ \t]+\S.*)*\n?"
        kept = re.sub(item, lambda m: m[0] * (pages.items(m[0]) != (found[0],)), text[start:end])
        return text[:start] + kept + text[end:]

    _edit(layout, removed)
    return found[0]


def _edit(layout: Layout, change: Callable[[str], str]) -> None:
    pages.edit(layout.state, lambda text: change(text if text.strip() else _NEW))
