"""How long a search may take, and how much of its budget to keep for the final tests."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from findout.agents.budget import span_in_words
from findout.lab.judge import rule_for
from findout.lab.output import Run
from findout.research.change.search import CONFIRMING_PAIRS, SCREENING_WINS, Search
from findout.store import digests
from findout.store.budgets import Budget
from findout.store.files import write_atomic
from findout.store.text import count
from findout.store.workspace import Store

_EXAMPLE_SECONDS = (1, 300)
_MARGIN = 1.25
_FEW_PATCHES = 10
_SECONDS_TO_START_A_TEST = 2


def pairs_in_a_test(search: Search) -> tuple[int, int]:
    """The fewest and the most."""
    contract = search.frame.contract
    rule = rule_for(contract.on_values_of("compare"), search.frame.experiments)
    return rule.most_trials if contract.assume else rule.fewest_trials(), rule.most_trials


def runs_in_all(search: Search, patches: int) -> tuple[int, int]:
    """The fewest and the most, if no patch is refused."""
    fewest, most = pairs_in_a_test(search)
    each = (1, SCREENING_WINS) if search.screen else (fewest, most)
    finals = search.screen + bool(search.holdout)
    once = len(search.commands) + patches * bool(search.check)
    return once + 2 * patches * each[0], once + 2 * (patches * each[1] + finals * most)


def estimate_in_words(search: Search, patches: int, run_seconds: float | None) -> str:
    fewest, most = runs_in_all(search, patches)

    def span(seconds: float) -> str:
        return f"{span_in_words(fewest * seconds)} to {span_in_words(most * seconds)}"

    if run_seconds is None:
        examples = (f"{span(each)} at {span_in_words(each)} a run" for each in _EXAMPLE_SECONDS)
        time = f"{', or '.join(examples)} (this command has not been timed yet)"
    else:
        time = f"{span(run_seconds)}, at the {run_seconds:.2f} seconds that a run took"
    agent = "" if search.patches else ", plus the agent's time"
    return f"Estimated duration: {fewest:,} to {most:,} runs, so {time}{agent}."


def fit_in_words(
    search: Search, patches: int, run_seconds: float | None, budget: Budget
) -> Iterator[str]:
    """How many patches the budget has room for, if each takes the runs that a win does."""
    if budget.calls and not search.patches and budget.calls < patches:
        yield f"The budget's calls allow at most {count(budget.calls, 'change')}."
    if not budget.seconds:
        return
    pairs = SCREENING_WINS if search.screen else pairs_in_a_test(search)[0]
    finals = (search.screen + bool(search.holdout)) * _MARGIN * 2 * _final_pairs(search)
    fits = {}
    for seconds in (run_seconds,) if run_seconds else _EXAMPLE_SECONDS:
        runs = budget.seconds / seconds - len(search.commands) - finals
        fits[seconds] = min(patches, max(0, int(runs / (2 * pairs + bool(search.check)))))
    rates = ", or ".join(f"{fit} at {seconds:.3g} s a run" for seconds, fit in fits.items())
    agent = "" if search.patches else ", before the agent's time"
    yield f"Of {count(patches, 'change')}, the budget fits about {rates}{agent}."
    if pairs > SCREENING_WINS and min(fits.values()) < min(patches, _FEW_PATCHES):
        yield (
            f"To fit more, start with --screen: a change then takes at most {2 * SCREENING_WINS} "
            f"runs, not {2 * pairs} or more, and only the stack is tested in full."
        )


def _final_pairs(search: Search) -> int:
    fewest, most = pairs_in_a_test(search)
    return min(most, max(CONFIRMING_PAIRS, fewest))


def reserved_seconds(search: Search, original: Mapping[str, Run]) -> float:
    """For the confirmation and the held-out evaluation."""
    pairs = _final_pairs(search)
    finals = [original["eval"]] * search.screen + [original.get("holdout")]
    return sum(
        _MARGIN * 2 * pairs * run.wall_seconds + _SECONDS_TO_START_A_TEST for run in finals if run
    )


def last_run_seconds(store: Store, search: Search) -> float | None:
    """Nothing may run before the gate, so its estimate comes from an earlier thread."""
    with suppress(OSError, ValueError):
        seconds = float(_timing_file(store, search).read_text("ascii"))
        return seconds if 0 < seconds < 1e9 else None
    return None


def remember_run_seconds(store: Store, search: Search, seconds: float) -> None:
    write_atomic(_timing_file(store, search), repr(seconds))


def _timing_file(store: Store, search: Search) -> Path:
    key = digests.of_value([search.repository, search.folder, search.eval])
    return store.cache / "timings" / key[:24]
