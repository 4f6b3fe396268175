import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from findout import Contract, FindoutError, judge
from findout.lab.contract import MOST_TRIALS
from findout.lab.rules.sign import _chance_of_crossing, _log_evidence


def above(target=0, **terms):
    return Contract(metric="x", comparator=">", target=target, **terms)


def test_it_draws_only_what_it_needs():
    values = itertools.count(1)
    verdict = judge(values, above(), experiments=5)
    assert (verdict.verdict, verdict.trials, next(values)) == ("supported", 8, 9)
    assert (verdict.estimate, verdict.interval, verdict.level) == (4.5, (1, 8), 0.98)


@pytest.mark.parametrize(("wins", "trials"), [(8, 8), (11, 12), (3, 10), (30, 40)])
def test_the_evidence_is_the_mixed_likelihood_ratio(wins, trials):
    mixed, _ = integrate.quad(
        lambda p: 2 * (2 * p) ** wins * (2 - 2 * p) ** (trials - wins), 0.5, 1
    )
    assert math.exp(_log_evidence(trials, wins)) == pytest.approx(mixed)


def test_the_chance_of_crossing_holds_at_the_most_trials():
    needed = (*(min(trials + 1, 1050) for trials in range(MOST_TRIALS)), 1050)
    assert _chance_of_crossing(needed) == pytest.approx(stats.binom.sf(1049, MOST_TRIALS, 0.5))


def test_over_every_path_of_a_fair_coin_the_error_is_within_alpha():
    contract = above(max_trials=12)
    paths = list(itertools.product((1, -1), repeat=12))
    verdicts = [judge(path, contract, experiments=2).verdict for path in paths]
    for outcome in ("supported", "refuted"):
        assert 0.015 < verdicts.count(outcome) / len(paths) <= 0.025


@pytest.mark.parametrize(
    ("comparator", "expected"),
    [(">=", "supported"), ("<=", "supported"), (">", "refuted"), ("<", "refuted")],
)
def test_a_constant_at_the_target_is_taken_literally(comparator, expected):
    contract = Contract(metric="x", comparator=comparator, target=0.1)
    assert judge(itertools.repeat(0.1), contract, experiments=3).verdict == expected


def test_rare_disasters_withhold_a_verdict_that_the_signs_would_give():
    verdict = judge(itertools.cycle([-100, *[1] * 9]), above())
    assert (verdict.verdict, verdict.cause, verdict.details["worst"]) == (
        "inconclusive",
        "mean_disagrees",
        -100,
    )


@pytest.mark.parametrize("failure", [None, math.nan, math.inf])
@pytest.mark.parametrize("value", [1, -1])
def test_a_failure_counts_and_wins_for_neither_side(failure, value):
    verdict = judge(itertools.cycle([value, failure]), above())
    assert verdict.verdict == "inconclusive"
    assert verdict.details["failed"] == verdict.trials // 2


def test_only_failures_or_no_values_are_inconclusive():
    assert judge(itertools.repeat(None), above()).trials == 3
    for too_few in ([], [1, 1]):
        verdict = judge(too_few, above())
        assert (verdict.verdict, verdict.cause) == ("inconclusive", "too_few_trials")
        assert "max_trials" not in verdict.reason


def test_an_inconclusive_verdict_says_how_many_trials_would_do():
    def values():
        return itertools.cycle([1, -1, 1])

    verdict = judge(values(), above(max_trials=20), experiments=5)
    needed = verdict.details["max_trials_needed"]
    assert f"max_trials = {needed}" in verdict.reason
    assert judge(values(), above(max_trials=needed), experiments=5).verdict == "supported"


def test_a_contract_that_cannot_be_decided_is_refused():
    with pytest.raises(FindoutError, match="at least 7"):
        judge(itertools.repeat(1), above(max_trials=6), experiments=5)
    assert judge(itertools.repeat(1), above(max_trials=7), experiments=5).verdict == "supported"


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"comparator": "=="}, "comparator"),
        ({"target": math.nan}, "finite"),
        ({"target": True}, "not true or false"),
        ({"alpah": 0.1}, "did you mean 'alpha'"),
        ({"range": [0, 1], "deterministic": True}, "keep one"),
        ({"effect": "ratio", "target": 0}, "above 0"),
        ({"pattern": "loss"}, "one group"),
    ],
)
def test_a_bad_contract_names_its_key(terms, cause):
    with pytest.raises(FindoutError, match=cause):
        Contract(**{"metric": "x", "comparator": ">", "target": 1, **terms})


values = st.lists(st.integers(-20, 60).map(float) | st.none(), min_size=5, max_size=40)


@given(values)
def test_the_interval_agrees_with_the_verdict(values):
    verdict = judge(values, above(0.5))
    if verdict.verdict == "supported":
        assert verdict.interval[0] > 0.5
    elif verdict.verdict == "refuted":
        assert verdict.interval[1] < 0.5
    elif verdict.interval and verdict.cause == "too_close":
        assert verdict.interval[0] < 0.5 < verdict.interval[1]


@given(values)
def test_mirrored_values_and_comparator_give_the_same_verdict(values):
    mirrored = [value and -value for value in values]
    first, second = (
        judge(values, above()),
        judge(mirrored, Contract(metric="x", comparator="<", target=0)),
    )
    assert (first.verdict, first.trials) == (second.verdict, second.trials)


def test_the_bounded_mean_judges_a_rate_that_the_median_cannot_see():
    def nine_in_ten():
        return itertools.cycle([1] * 9 + [0])

    contract = above(0.98, range=[0, 1], max_trials=200)
    assert judge(nine_in_ten(), contract).verdict == "refuted"
    verdict = judge(nine_in_ten(), above(0.7, range=[0, 1], max_trials=200))
    assert (verdict.verdict, verdict.labels) == ("supported", ("bounded_mean",))
    assert 0.7 < verdict.interval[0] < 0.9 < verdict.interval[1]


def test_the_bounded_mean_keeps_its_error_at_the_target():
    draw, contract = random.Random(1), above(0.8, range=[0, 1])
    verdicts = [
        judge((draw.random() < 0.8 for _ in range(40)), contract).verdict for _ in range(300)
    ]
    assert verdicts.count("supported") <= 15
    assert verdicts.count("refuted") <= 15


def test_the_bounded_mean_neither_drops_failures_nor_accepts_strays():
    contract = above(0.5, range=[0, 1])
    assert judge(itertools.cycle([1, None]), contract).verdict == "inconclusive"
    assert judge(itertools.cycle([0, None]), contract).verdict == "inconclusive"
    assert judge([1, 93, *[1] * 30], contract).cause == "out_of_range"


def test_the_t_test_matches_scipy_and_never_stops_early():
    sample = np.random.default_rng(2).normal(5, 1, 12)
    verdict = judge(sample, above(assume="normal", max_trials=12), experiments=2)
    assert (verdict.verdict, verdict.trials, verdict.labels) == (
        "supported",
        12,
        ("assumes_normal",),
    )
    assert verdict.interval == pytest.approx(
        tuple(stats.ttest_1samp(sample, 0).confidence_interval(0.95))
    )
    assert (
        judge([*sample[:5], None, *sample], above(assume="normal", max_trials=12)).verdict
        == "inconclusive"
    )


def test_deterministic_needs_three_runs_that_agree():
    contract = above(deterministic=True)
    assert (judge([2] * 9, contract).verdict, judge([2] * 9, contract).trials) == ("supported", 3)
    assert judge([-2] * 9, contract).verdict == "refuted"
    assert judge([2, 2, 3], contract).cause == "not_deterministic"


RULES = [{}, {"assume": "normal", "max_trials": 12}, {"deterministic": True}, {"range": [-20, 60]}]


@given(values, st.sampled_from(RULES), st.integers(-30, 30))
def test_the_unit_of_measure_does_not_change_the_verdict(values, terms, power):
    factor = 2.0**power  # which rounds nothing
    scaled = terms | ({"range": [-20 * factor, 60 * factor]} if "range" in terms else {})
    first = judge(values, above(0.5, **terms))
    second = judge([value and value * factor for value in values], above(0.5 * factor, **scaled))
    assert (first.verdict, first.trials) == (second.verdict, second.trials)


@given(values, st.sampled_from(RULES), st.sets(st.integers(0, 12), max_size=3))
def test_a_failed_trial_never_helps_more_than_a_win_would(values, terms, failing):
    def judged(instead):
        given = [instead if at in failing else value for at, value in enumerate(values)]
        return judge(given, above(0.5, **terms))

    failed = judged(None)
    if failed.verdict != "inconclusive" and failed.trials > min(failing, default=99):
        assert terms.keys() <= {"range"}, "the fixed rules give no verdict past a failure"
        assert judged(60 if failed.verdict == "supported" else -20).verdict == failed.verdict


@given(values, st.sampled_from(RULES))
def test_what_was_not_drawn_was_not_needed(values, terms):
    rest, contract = iter(values), above(0.5, **terms)
    verdict = judge(rest, contract)
    assert len(list(rest)) == len(values) - verdict.trials
    assert judge(values[: verdict.trials], contract) == verdict
    if verdict.verdict != "inconclusive" and "assume" not in terms:
        assert judge(values[: verdict.trials - 1], contract).verdict == "inconclusive"
