"""Results, as the reports show them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from findout.project.checks.outcome import Outcome
from findout.project.files import pages
from findout.project.files.done import Kind
from findout.project.files.reports import write_report
from findout.project.runs.run import Run
from findout.store.markdown import fenced, inline


def publish(
    run: Run,
    about: tuple[Kind, str],
    path: Path,
    fields: Mapping[str, object],
    title: str,
    sections: Mapping[str, str | None],
) -> None:
    """The report names its run, whose journal keeps the rows of its tables for an audit."""
    with run.store.lock("project"):
        write_report(path, {**fields, "run": run.id}, title, sections)
    rows = {name: found for name in sections if (found := pages.table_rows(sections[name] or ""))}
    kept = {"about": list(about), "rows": rows}
    if [each for each in run.journal.all("tables") if each["about"] == list(about)][-1:] != [kept]:
        run.journal.note("tables", kept)


def results_table(outcomes: Sequence[Outcome]) -> str:
    rows = [
        (outcome.subject, each.check.tier, each.check.title, each.status, each.why)
        for outcome in outcomes
        for each in outcome.results
    ]
    return pages.table(("For", "Tier", "Check", "Result", "Why"), rows) if rows else "None ran."


def failures(outcomes: Sequence[Outcome]) -> str | None:
    shown = (
        f"- {inline(outcome.subject)}, {inline(each.check.title)}:\n\n{fenced(each.output[-1200:])}"
        for outcome in outcomes
        for each in outcome.results
        if each.blocks and each.output
    )
    return "\n\n".join(shown) or None


def gaps_in(outcomes: Iterable[Outcome]) -> list[str]:
    return [
        f"{outcome.subject}: {each.in_words()}"
        for outcome in outcomes
        for each in outcome.results
        if each.blocks
    ]


def listed(texts: Iterable[str]) -> str | None:
    return pages.bulleted(texts) or None


def score(outcomes: Sequence[Outcome]) -> str:
    statuses = [each.status for outcome in outcomes for each in outcome.results]
    return f"{statuses.count('passed')}/{len(statuses)} checks passed"
