"""Copied rows get a note. Rows that agree by chance do not."""

from random import Random

import pytest

from findout.lab.table import sample
from support.tables import TWO_GROUPS, analyse, csv_of

ARMS = ("new", "old")
draw = Random(1)
MEASURED = [(arm, round(draw.gauss(10, 2), 3), "") for arm in ARMS * 30]
WITH_IDS = [(arm, draw.randrange(2), at) for at, arm in enumerate(ARMS * 30)]
YES_NO = [(arm, won, "") for arm, won, _ in WITH_IDS]


def notes(project, rows):
    path = project.write("t.csv", csv_of("arm,score,other", rows))
    return "".join(analyse(path, TWO_GROUPS).details["notes"])


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (MEASURED * 2, "60 of 120 repeat an earlier row in every column (line 62 repeats line 2)"),
        (sorted(MEASURED * 3), "120 of 180"),
        (MEASURED + MEASURED[:40], "40 of 100"),
        (sorted(WITH_IDS * 2), "60 of 120"),
        (YES_NO * 2, "60 of 120"),
    ],
)
def test_copies_are_noted(project, rows, said):
    assert said in notes(project, rows)


@pytest.mark.parametrize("size", [10, 100, 1000])
@pytest.mark.parametrize("values", [2, 5, 30, 500])
def test_chance_agreement_is_not(project, size, values):
    draw = Random(size * values)
    rows = [(arm, draw.randrange(values), "") for arm in ARMS * size]
    assert notes(project, rows) == notes(project, sorted(rows)) == ""


def test_nor_is_a_design_with_two_subjects_in_each_cell(project):
    draw = Random(2)
    rows = [(arm, draw.randrange(2), site) for site in range(100) for arm in ARMS * 2]
    assert notes(project, rows) == ""


def test_a_verdict_is_the_same_and_passes_the_audit_with_the_note_or_from_before_it(
    project, monkeypatch
):
    project.write("t.csv", csv_of("arm,score,other", MEASURED * 2))
    with monkeypatch.context() as earlier:
        earlier.setattr(sample, "copied_rows_note", lambda *_: None)
        before = project.run_plan({"table": TWO_GROUPS}, data="t.csv", contract={"target": -5})
    now = project.run_plan({"table": TWO_GROUPS}, data="t.csv", contract={"target": -5})
    assert (before.status, now.status) == ("supported", "supported")
    assert ["been copied" in str(each.to_json()) for each in (before, now)] == [False, True]
    audited = project.cli("audit", "--json").json
    assert (audited["problems"], audited["counts"]["verdict"]) == ([], 2)
