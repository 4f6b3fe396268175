import numpy as np
import pytest
from scipy import stats

from findout import Contract
from findout.lab.rules.items import judge_items

BETTER = Contract(metric="score", comparator=">", target=0)


def run(scores):
    return {f"case {at}": float(score) for at, score in enumerate(scores)}


@pytest.mark.parametrize(("gained", "lost"), [(12, 2), (9, 3), (5, 0), (4, 0), (2, 12), (0, 0)])
def test_yes_no_scores_get_the_exact_mcnemar_test(gained, lost):
    candidate = run([1] * gained + [0] * lost + [1] * 50)
    baseline = run([0] * gained + [1] * lost + [1] * 50)
    verdict = judge_items([candidate] * 3, [baseline] * 3, BETTER, 0.05)
    clear = stats.binom.cdf(min(gained, lost), gained + lost, 0.5) <= 0.05
    assert verdict.test == "exact McNemar test"
    assert verdict.verdict == (
        "inconclusive" if not clear else "supported" if gained > lost else "refuted"
    )


@pytest.mark.parametrize("seed", range(8))
def test_other_scores_get_the_exact_sign_flip_test(seed):
    differences = np.random.default_rng(seed).normal(0.6, 1, 10)
    p_value = stats.permutation_test(
        [differences], np.sum, permutation_type="samples", alternative="greater"
    ).pvalue
    verdict = judge_items([run(differences + 3)], [run([3] * 10)], BETTER, 0.05)
    assert (verdict.verdict == "supported") == (p_value <= 0.05)


def test_with_many_cases_the_interval_is_close_to_the_t_interval():
    differences = np.random.default_rng(0).normal(0.2, 1, 300)
    verdict = judge_items([run(differences)], [run([0] * 300)], BETTER, 0.025)
    assert verdict.interval == pytest.approx(
        tuple(stats.ttest_1samp(differences, 0).confidence_interval()), abs=0.01
    )
    assert verdict.details["smallest_detectable"] == pytest.approx(2.8 / 300**0.5, rel=0.1)


def test_a_ratio_is_of_the_totals():
    baseline = np.random.default_rng(0).uniform(1, 2, 30)
    contract = Contract(metric="seconds", comparator="<", target=0.7, effect="ratio")
    verdict = judge_items([run(baseline / 2 + 0.01)], [run(baseline)], contract, 0.05)
    assert (verdict.verdict, verdict.estimate) == ("supported", pytest.approx(0.507, abs=0.002))


def test_a_pass_rate_alone_gets_the_exact_binomial_interval():
    contract = Contract(metric="score", comparator=">", target=0.8)
    verdict = judge_items([run([1] * 17 + [0] * 3)], [], contract, 0.025)
    assert verdict.verdict == "inconclusive"
    assert verdict.interval == pytest.approx(tuple(stats.binomtest(17, 20).proportion_ci()))


def test_a_candidate_cannot_skip_the_hard_cases():
    verdict = judge_items([run([1] * 20)], [run([0] * 30)], BETTER, 0.05)
    assert verdict.cause == "different_cases"


def test_a_small_steady_gain_on_fixed_cases_is_not_made_true_by_repeating_it(project):
    project.write(
        "evaluate.py",
        """
        import json, sys
        items = {n: int(n < int(sys.argv[1])) for n in range(100)}
        print("__RESULT__", json.dumps({"items": items}))
        """,
    )
    thread = project.run_plan(
        *(
            {"baseline": "python evaluate.py 60", "run": f"python evaluate.py {n}"}
            for n in (62, 80)
        ),
        contract={"target": 0},
    )
    assert [(each.verdict, each.over) for each in thread.iterations] == [
        ("inconclusive", "cases"),
        ("supported", "cases"),
    ]
    assert "no_holdout" in thread.iterations[1].labels
