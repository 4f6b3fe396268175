"""GENOME.md: the heuristics that a project has learnt, and dated snapshots. It only grows."""

import re

from findout.project.files import pages
from findout.project.files.layout import Layout
from findout.project.monitoring.notes import project_in
from findout.project.monitoring.progress import Situation
from findout.project.monitoring.reflections import all_reflections, tally
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.clock import today
from findout.store.records import Record
from findout.store.text import one_line
from findout.store.workspace import Store

_HEURISTICS = "Heuristics in use"
_KEPT_BY_HAND = (_HEURISTICS, "Agent preferences", "Verdict thresholds")
_NEW = "# Strategy Genome\n" + "".join(f"\n## {each}\n" for each in (*_KEPT_BY_HAND, "Snapshots"))
_SNAPSHOT = re.compile(r"(?ms)^#{2,3} +Snapshot +(\d\S*)[^\n]*(.*?)(?=^#{1,3} |\Z)")
_MOST_FOR_THE_PLANNER = 12_000


class Snapshot(Record):
    date: str
    values: dict[str, str]


class Genome(Record):
    """`changed`: this call wrote to it."""

    path: str
    exists: bool
    changed: bool = False
    heuristics: tuple[str, ...]
    preferences: tuple[str, ...]
    thresholds: tuple[str, ...]
    snapshots: list[Snapshot]

    @property
    def lines(self) -> list[str]:
        if not self.exists:
            return ["There is no genome yet. `findout genome init` starts one."]
        kept = zip(_KEPT_BY_HAND, (self.heuristics, self.preferences, self.thresholds), strict=True)
        lines = []
        for heading, items in kept:
            lines += [f"{heading}:{'' if items else ' none'}", *(f"  - {each}" for each in items)]
        return [*lines, f"Snapshots: {len(self.snapshots)}", *self.latest_lines]

    @property
    def latest_lines(self) -> list[str]:
        return [
            line
            for each in self.snapshots[-1:]
            for line in (f"Snapshot {each.date}", *(f"  {k}: {v}" for k, v in each.values.items()))
        ]


def show(store: Store) -> Genome:
    path = Layout.of(store).genome
    text = pages.read_if_there(path)
    heuristics, preferences, thresholds = (pages.items(pages.under(text, h)) for h in _KEPT_BY_HAND)
    snapshots = [
        Snapshot(
            date=date,
            values={r["field"]: r.get("value", "") for r in pages.table_rows(body) if "field" in r},
        )
        for date, body in _SNAPSHOT.findall(pages.blanked(text))
    ]
    return Genome(
        path=str(path),
        exists=path.exists(),
        heuristics=heuristics,
        preferences=preferences,
        thresholds=thresholds,
        snapshots=snapshots,
    )


def init(store: Store) -> Genome:
    """One that exists is left as it is."""
    layout = project_in(store)
    with store.lock("genome"):
        is_new = not pages.read_if_there(layout.genome).strip()
        if is_new:
            pages.edit(layout.genome, lambda _: _NEW)
        return show(store).model_copy(update={"changed": is_new})


def add_heuristic(store: Store, heuristic: str) -> Genome:
    said = one_line(given_text(heuristic, "heuristic", limit=LONGEST_LINE, required=True))
    line, layout = pages.bulleted([said]), project_in(store)
    init(store)
    with store.lock("genome"):
        is_new = said.casefold() not in map(str.casefold, show(store).heuristics)
        if is_new:
            pages.edit(
                layout.genome,
                lambda text: pages.with_added(text, _HEURISTICS, line, title=_HEURISTICS),
            )
        return show(store).model_copy(update={"changed": is_new})


def snapshot(store: Store, *, once_a_day: bool = True) -> Genome:
    """Figures that are the last snapshot's are not appended again that day, or else ever."""
    from findout.memory.dead_ends import read_entries  # these two load the stemmer
    from findout.project.monitoring.drift import drift_in

    project = Situation(project_in(store))
    drifted = drift_in(project.layout, project.roadmap)
    values = {
        "completed_phases": str(sum(each.state == "done" for each in project.phases)),
        "claimed_phases": str(sum(each.state == "claimed" for each in project.phases)),
        "drift_weighted": f"{drifted.weighted:.3f}" + " (exceeds threshold)" * drifted.exceeded,
        "dead_ends_registered": str(len(read_entries(store))),
        **{f"verdicts.{k}": str(n) for k, n in tally(all_reflections(project.layout)).items()},
    }
    written = f"\n## Snapshot {today()}\n\n{pages.table(('Field', 'Value'), values.items())}\n"
    init(store)
    with store.lock("genome"):
        is_new = not any(
            last.values == values and (last.date == today() or not once_a_day)
            for last in show(store).snapshots[-1:]
        )
        if is_new:
            pages.edit(project.layout.genome, lambda text: text.removesuffix("\n") + "\n" + written)
        return show(store).model_copy(update={"changed": is_new})


def for_planner(store: Store) -> str:
    """All that people wrote in it, and the last snapshot. Empty if that is nothing."""
    text = _SNAPSHOT.sub("", pages.read_if_there(Layout.of(store).genome))
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    text = re.sub(r"(?m)^#{1,2} .*\s*(?=^#{1,2} |\Z)", "", text).strip()
    if len(text) > _MOST_FOR_THE_PLANNER:
        text = text[:_MOST_FOR_THE_PLANNER].rpartition("\n")[0] + "\n(The rest is left out.)"
    return "\n\n".join(filter(None, (text, "\n".join(show(store).latest_lines))))
