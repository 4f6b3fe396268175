import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable, mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep

from support import needs
from support.tables import TWO_GROUPS, analyse, csv_of

COUNTS = {
    "outcome": "Admit",
    "success": "Admitted",
    "group": "Gender",
    "treatment": "Male",
    "control": "Female",
    "weight": "Freq",
}
APPLICANTS = {"outcome": "admitted", "group": "gender", "treatment": "Male", "control": "Female"}
SLEEP = {"outcome": "extra", "group": "group", "treatment": 2, "control": 1}
PENGUINS = {
    "outcome": "body_mass_g",
    "group": "species",
    "treatment": "Gentoo",
    "control": "Adelie",
}
GATES = {"group": "version", "treatment": "gate_40", "control": "gate_30"}
EXPERIMENTS = needs.PUBLIC_DATA / "experiments"


@needs.public_data
@pytest.mark.parametrize(
    ("file", "table", "published", "expected"),
    [
        ("ucb_admissions.csv", COUNTS, "0.142 0.113 0.170", "supported"),
        ("ucb_applicants.csv", APPLICANTS, "0.142 0.113 0.170", "supported"),
        ("ucb_admissions.csv", COUNTS | {"strata": "Dept"}, "-0.018 -0.047 0.010", "inconclusive"),
        (
            "ucb_applicants.csv",
            APPLICANTS | {"strata": "dept"},
            "-0.018 -0.047 0.010",
            "inconclusive",
        ),
        ("sleep.csv", SLEEP | {"pair": "ID"}, "1.58 0.70 2.46", "supported"),
        ("sleep.csv", SLEEP, "1.58 -0.21 3.37", "inconclusive"),
        ("zea_mays.csv", {"outcome": "cross", "minus": "self"}, "2.617 0.004 5.229", "supported"),
        ("penguins.csv", PENGUINS, "1375 1260 1491", "supported"),
        (
            "cookie_cats.csv.gz",
            GATES | {"outcome": "retention_7"},
            "-0.0082 -0.0133 -0.0031",
            "refuted",
        ),
        (
            "cookie_cats.csv.gz",
            GATES | {"outcome": "retention_1"},
            "-0.0059 -0.0124 0.0006",
            "inconclusive",
        ),
    ],
)
def test_published_results_are_reproduced_to_every_digit(file, table, published, expected):
    verdict = analyse(EXPERIMENTS / file, table)
    digits = len(published.split()[0].partition(".")[2])
    assert " ".join(f"{x:.{digits}f}" for x in (verdict.estimate, *verdict.interval)) == published
    assert (verdict.verdict, verdict.level) == (expected, 0.95)


@needs.public_data
def test_berkeleys_p_values_and_its_one_department_that_differs():
    overall = analyse(EXPERIMENTS / "ucb_admissions.csv", COUNTS)
    within = analyse(EXPERIMENTS / "ucb_admissions.csv", COUNTS | {"strata": "Dept"})
    assert [group["n"] for group in overall.details["groups"]] == [2691, 1835]
    assert (f"{overall.details['p_value']:.1e}", round(within.details["p_value"], 3)) == (
        "7.8e-22",
        0.217,
    )
    assert [
        s["name"] for s in within.details["strata"] if s["interval"][0] * s["interval"][1] > 0
    ] == ["A"]


@needs.public_data
def test_the_penguins_bill_trend_reverses_within_species():
    table = {"outcome": "bill_depth_mm", "predictor": "bill_length_mm"}
    pooled = analyse(EXPERIMENTS / "penguins.csv", table)
    within = analyse(EXPERIMENTS / "penguins.csv", table | {"strata": "species"})
    assert (pooled.verdict, within.verdict) == ("refuted", "supported")
    assert pooled.details["left_out"] == [
        {"reason": "no bill_depth_mm", "rows": 2, "first_lines": [5, 273]}
    ]


@pytest.fixture
def draw():
    return np.random.default_rng(7)


def two_groups(project, new, old):
    return project.write(
        "t.csv", csv_of("arm,score", [*(("new", x) for x in new), *(("old", x) for x in old)])
    )


def test_welch_matches_scipy_and_shares_alpha(project, draw):
    new, old = draw.normal(11, 3, 14), draw.normal(9, 1, 40)
    verdict = analyse(two_groups(project, new, old), TWO_GROUPS, experiments=5)
    assert verdict.interval == pytest.approx(
        tuple(stats.ttest_ind(new, old, equal_var=False).confidence_interval(0.99))
    )


@pytest.mark.parametrize("paired", [False, True])
def test_a_ratios_bounds_are_where_the_t_statistic_is_critical(project, draw, paired):
    old = draw.normal(10, 2, 20)
    new = old * 1.5 + draw.normal(0, 1, 20)
    path = (
        project.write("p.csv", csv_of("new,old", zip(new, old, strict=True)))
        if paired
        else two_groups(project, new, old)
    )
    verdict = analyse(
        path, {"outcome": "new", "minus": "old"} if paired else TWO_GROUPS, effect="ratio", target=1
    )
    assert verdict.estimate == pytest.approx(new.mean() / old.mean())
    for bound in verdict.interval:
        test = (
            stats.ttest_rel(new, bound * old)
            if paired
            else stats.ttest_ind(new, bound * old, equal_var=False)
        )
        assert test.pvalue == pytest.approx(0.05, abs=0.002)


def test_rates_match_statsmodels(project):
    path = two_groups(project, ["yes"] * 56 + ["no"] * 14, ["yes"] * 48 + ["no"] * 32)
    assert analyse(path, TWO_GROUPS).interval == pytest.approx(
        confint_proportions_2indep(56, 70, 48, 80, "newcomb")
    )
    score = confint_proportions_2indep(56, 70, 48, 80, "score", "ratio")
    assert analyse(path, TWO_GROUPS, effect="ratio", target=1).interval == pytest.approx(
        score, abs=0.01
    )


def test_paired_rates_get_mcnemars_test(project):
    path = project.write("t.csv", csv_of("a,b,n", [(1, 1, 36), (1, 0, 12), (0, 1, 2), (0, 0, 0)]))
    verdict = analyse(path, {"outcome": "a", "minus": "b", "weight": "n"})
    assert verdict.details["p_value"] == pytest.approx(mcnemar([[36, 12], [2, 0]]).pvalue)
    assert (verdict.verdict, verdict.estimate) == ("supported", pytest.approx(0.2))


@pytest.mark.parametrize("strata", [4, 60])
@pytest.mark.parametrize("effect", ["difference", "ratio"])
def test_stratified_rates_cover_the_truth(project, draw, strata, effect):
    size, covered = 240 // strata // 2, 0
    table = TWO_GROUPS | {"strata": "site"}
    for _ in range(120):
        rows = [
            (arm, site, int(draw.random() < rate))
            for site in range(strata)
            for arm, rate in (("new", 0.6), ("old", 0.4))
            for _ in range(size)
        ]
        low, high = analyse(
            project.write("t.csv", csv_of("arm,site,score", rows)), table, effect=effect, target=1
        ).interval
        covered += low <= {"difference": 0.2, "ratio": 1.5}[effect] <= high
    assert 108 <= covered < 120


def test_a_stratified_ratio_matches_statsmodels(project):
    tables = [[[30, 20], [10, 40]], [[8, 2], [50, 30]]]
    rows = [
        (site, arm, outcome, tables[site][a][o])
        for site in (0, 1)
        for a, arm in enumerate(("new", "old"))
        for o, outcome in enumerate((1, 0))
    ]
    path = project.write("t.csv", csv_of("site,arm,score,n", rows))
    verdict = analyse(
        path, TWO_GROUPS | {"strata": "site", "weight": "n"}, effect="ratio", target=1
    )
    assert verdict.estimate == pytest.approx(StratifiedTable(tables).riskratio_pooled)
    assert verdict.details["p_value"] == pytest.approx(
        StratifiedTable(tables).test_null_odds().pvalue
    )


def test_stratifying_numbers_removes_a_confounder(project, draw):
    sizes = {("new", 0): 5, ("old", 0): 50, ("new", 1): 50, ("old", 1): 5, ("new", 2): 3}
    rows = [
        (arm, site, 10 * site - (arm == "new") + draw.normal(0, 0.3))
        for (arm, site), n in sizes.items()
        for _ in range(n)
    ]
    path = project.write("t.csv", csv_of("arm,site,score", rows))
    within = analyse(path, TWO_GROUPS | {"strata": "site"})
    assert (analyse(path, TWO_GROUPS).verdict, within.verdict) == ("supported", "refuted")
    assert within.interval[0] < -1 < within.interval[1]
    assert "site = '2'" in within.details["notes"][0]


@pytest.mark.parametrize("yes_no", [False, True])
def test_a_slope_within_strata_matches_statsmodels(project, draw, yes_no):
    x, site = draw.normal(size=80), draw.integers(0, 3, 80)
    y = x + site + draw.normal(size=80)
    y = (y > 1).astype(int) if yes_no else y
    path = project.write("t.csv", csv_of("x,site,y", zip(x, site, y, strict=True)))
    fit = sm.OLS(y, np.column_stack([x, np.eye(3)[site]])).fit(
        cov_type="HC1" if yes_no else "nonrobust", use_t=True
    )
    assert analyse(
        path, {"outcome": "y", "predictor": "x", "strata": "site"}
    ).interval == pytest.approx(tuple(fit.conf_int()[0]))


def test_weights_are_the_same_as_repeating_the_rows(project):
    rows = [("new", 3.5, 4), ("new", 6, 2), ("new", 99, 0), ("old", 2, 5), ("old", 4, 1)]
    weighted = analyse(
        project.write("w.csv", csv_of("arm,score,n", rows)), TWO_GROUPS | {"weight": "n"}
    )
    repeated = [(arm, score) for arm, score, n in rows for _ in range(n)]
    assert weighted.interval == pytest.approx(
        analyse(project.write("r.csv", csv_of("arm,score", repeated)), TWO_GROUPS).interval
    )


@pytest.mark.parametrize(
    ("new", "old", "terms", "cause"),
    [
        ([5], [2, 3], {}, "too_few_rows"),
        ([0.1] * 3, [0.3] * 3, {}, "no_variation"),
        ([5, 6, 7], [-2, 3, 0.5], {"effect": "ratio", "target": 1}, "bad_baseline"),
    ],
)
def test_what_cannot_be_estimated_is_inconclusive(project, new, old, terms, cause):
    assert analyse(two_groups(project, new, old), TWO_GROUPS, **terms).cause == cause


def test_observed_data_is_worded_as_an_association(project):
    path = two_groups(project, [5, 5.1, 5.2, 5.1, 7], [1, 2, 1.5])
    observed, randomized = (
        analyse(path, TWO_GROUPS),
        analyse(path, TWO_GROUPS | {"randomized": True}),
    )
    assert "is associated with" in observed.reason
    assert {"association", "skewed_small_group"} <= set(observed.labels)
    assert "associat" not in randomized.reason + str(randomized.labels)
    assert (
        observed.details["claim"] == "The mean score for arm = new minus that for arm = old is > 0."
    )
