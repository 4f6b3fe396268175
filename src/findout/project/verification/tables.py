"""Results, as the reports show them."""

from collections.abc import Iterable, Sequence

from findout.project.checks.outcome import Outcome
from findout.project.files import pages
from findout.store.markdown import fenced, inline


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
