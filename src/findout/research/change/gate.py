"""The one approval of a change search: its paths, commands, grants and budget."""

from collections.abc import Iterator
from pathlib import Path

from findout.agents.budget import limit_in_words
from findout.lab.rig import Rig
from findout.research import gates
from findout.research.brief import Brief, Settings
from findout.research.change import duration
from findout.research.change.paths import within
from findout.research.change.search import SCREENING_WINS, Search
from findout.research.pending import Gate
from findout.store import digests
from findout.store.budgets import Budget
from findout.store.text import count, one_line, shorten
from findout.store.workspace import Store

_MOST_PATCH_BYTES_SHOWN = 30_000
_NOT_COVERED = {"patches", "guide", "frame", "scorer_exposed", "metric_assumed"}


def search_gate(store: Store, brief: Brief, settings: Settings, search: Search, rig: Rig) -> Gate:
    """The budget that it covers is the first one: only a person can give another."""
    covers = {
        **search.model_dump(mode="json", exclude=_NOT_COVERED),
        "patches": digests.of_value([patch.text for patch in search.patches]),
        "max_iterations": brief.max_iterations,
        "budget": brief.settings.budget.to_json(),
    }
    timed = duration.last_run_seconds(store, search)
    opening = [
        *_about(brief, settings, search),
        *_starting_point(store, search),
        *(f"Command ({name}): {one_line(line)}" for name, line in search.commands.items()),
    ]
    closing = [
        f"Budget: {_in_words(settings.budget)}",
        *_default_note(settings),
        duration.estimate_in_words(search, brief.max_iterations, timed),
        *duration.fit_in_words(search, brief.max_iterations, timed, settings.budget),
    ]
    return gates.gate_to_run(store, rig, covers, opening, closing=closing)


def _about(brief: Brief, settings: Settings, search: Search) -> Iterator[str]:
    many = count(brief.max_iterations, "change")
    if brief.plan:
        yield f"findout is about to run this plan's {many}. This one approval covers them all."
    else:
        yield (
            f"findout is about to run up to {many} that an agent will write "
            f"({one_line(settings.backend or '')}). This one approval covers them all, unseen."
        )
    yield f"Goal: {one_line(brief.question)}"
    yield f"Contract: {one_line(search.frame.contract.in_words('compare'))}"
    yield from assumption_note(search)
    if search.screen:
        yield f"Screening: {SCREENING_WINS} wins stack a change; the stack is tested at the end."
    yield ""
    is_little = sum(len(patch.text) for patch in search.patches) <= _MOST_PATCH_BYTES_SHOWN
    for planned, patch in zip(
        brief.plan.hypothesis if brief.plan else (), search.patches, strict=True
    ):
        yield f"--- {one_line(patch.name)}: {one_line(planned.statement)}"
        yield from gates.numbered(patch.content) if is_little else ["(covered, too long to show)"]
    yield from ["---"] if search.patches else []
    yield f"Editable: {one_line(', '.join(search.edit))}"
    if inside := [path for path in search.protected if within(path, search.edit)]:
        yield f"But for the evaluator's own, unless named exactly: {one_line(', '.join(inside))}"
    if search.self_scored:
        yield "Note: the script that is measured is editable, so a change could game it."
    elif search.scorer_exposed:
        yield (
            "Note: the evaluator's folder is editable, so a change could rewrite a module that it "
            "scores with. Verdicts will be labelled self_scored; narrow --edit to avoid that."
        )
    if not search.check and not search.frame.contract.same:
        yield "Note: with no --check and no --same, a change can win by skipping the work."


def _starting_point(store: Store, search: Search) -> Iterator[str]:
    repository = search.repository_in(store)
    where = Path(repository.top, search.folder)
    yield f"Starts from: commit {search.base[:12]} of {where}. Your files are not touched."
    yield from uncommitted_note(store, search)


def assumption_note(search: Search) -> list[str]:
    said = (
        "Note: with no --metric, this minimizes wall_seconds, the time that the whole eval "
        "command takes. Nothing that it prints is judged."
    )
    return [said] if search.metric_assumed else []


def uncommitted_note(store: Store, search: Search) -> list[str]:
    names = search.repository_in(store).uncommitted()
    listed = shorten(one_line(", ".join(names)), 200)
    return [f"Note: uncommitted edits are no part of the search: {listed}"] if names else []


def _default_note(settings: Settings) -> list[str]:
    said = f"It stops to ask for more at the default budget: {_in_words(settings.default_budget)}"
    return [said] if settings.default_budget != Budget() else []


def _in_words(budget: Budget) -> str:
    units = (unit for unit in ("seconds", "calls", "tokens", "usd") if getattr(budget, unit))
    return ", ".join(limit_in_words(budget, unit) for unit in units) or "none"
