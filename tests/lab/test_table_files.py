"""A file as people really save it reads like a clean one, or names what is unclear."""

import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout import FindoutError
from findout.lab.table import files
from findout.lab.table.cells import readings_of
from support.tables import TWO_GROUPS, analyse, csv_of

ROWS = [
    ("new", 1200.5),
    ("new", 1350.25),
    ("new", 1100),
    ("old", -900.75),
    ("old", 850),
    ("old", 700.5),
]
CLEAN = csv_of("arm,score", ROWS)
DIFFERENCE = (1200.5 + 1350.25 + 1100 + 900.75 - 850 - 700.5) / 3


def written(delimiter, number):
    return "\n".join([f"arm{delimiter}score", *(f"{arm}{delimiter}{number(x)}" for arm, x in ROWS)])


def workbook(sheets, merged=()):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(out)
    return out.getvalue()


SHEET = [("arm", "score"), *ROWS]
SAVED = {
    "excel utf-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "european": written(";", lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,"))),
    "french": written(";", lambda x: f"{x:,.2f} €".replace(",", "\u202f").replace(".", ",")),
    "accounting": written(",", lambda x: f'"${x:,.2f}"' if x > 0 else f'"(${-x:,.2f})"'),
    "scientific": written("|", lambda x: f"{x:.6E}".replace("-", "\u2212")),
    "aligned": written("    ", str),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and footer": f"Results, May\n\n{CLEAN}\n,\nSource: the lab\n",
    "case and spaces": CLEAN.replace("arm,score", " ARM , Score ").replace(
        "new,1100", "New. ,1100"
    ),
    "joined files": CLEAN.replace("old,-", "arm,score\nold,-"),
    "missing": CLEAN + "new,NA\nold,\nold,#DIV/0!\n,5\n",
    "totals": CLEAN + "Total,4300.5\n",
    "xlsx": workbook(
        {"notes": [("hello",)], "data": [("A title",), (), *SHEET, ("Total", 4300.5)]}
    ),
    "xlsx merged": workbook({"data": SHEET}, merged=["A2:A4", "A5:A7"]),
    "xlsx text numbers": workbook({"data": [(arm, str(x)) for arm, x in SHEET]}),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_estimate(project, form):
    verdict = analyse(project.write("data", SAVED[form]), TWO_GROUPS)
    assert verdict.estimate == pytest.approx(DIFFERENCE)
    assert [group["n"] for group in verdict.details["groups"]] == [3, 3]


@pytest.mark.parametrize(
    ("content", "table", "cause"),
    [
        (CLEAN, {"outcome": "scores"}, "no column 'scores' \\(did you mean 'score'"),
        (CLEAN, {"treatment": "neww"}, "did you mean 'new'"),
        (CLEAN, {"control": "NEW"}, "two groups"),
        (CLEAN, {"header_row": 2}, "no column"),
        (CLEAN + "new,lots\n", {}, "line 8: 'lots' in 'score' is not a number"),
        (CLEAN + "new,<5\n", {}, "line 8"),
        (CLEAN + "new,1,234\n", {}, "line 8 has 3 cells"),
        (CLEAN + 'new,"12,5"\n', {}, "line 8.*different decimal mark"),
        (CLEAN + "new,12%\n", {}, "line 8.*same unit"),
        (CLEAN.replace("new,1100", '"new,1100'), {}, "line 4: a quotation mark"),
        ("arm;score\nnew;1.234\nold;2.500\n", {}, "could be 1.234 or 1234"),
        ('arm,score\nnew,"1,234"\nold,950\n', {}, "could be 1234 or 1.234"),
        ("arm,score,score\nnew,1,2\nold,1,2\n", {}, "2 columns are named"),
        ("arm,score,w\nnew,1,0.8\nold,2,1\n", {"weight": "w"}, "line 2.*not a whole count"),
        ("arm,score,id\nnew,1,a\nold,2,a\nnew,3,a\n", {"pair": "id"}, "line 4.*line 2"),
        (f"{CLEAN}\nHeights\n{CLEAN}", {}, "line 9: a second table"),
        (
            "a,b\n1200 ms,1.3 s\n",
            {"outcome": "a", "minus": "b", **dict.fromkeys(("group", "treatment", "control"))},
            "different units",
        ),
        ("arm,score\n", {}, "no rows"),
        ("", {}, "holds nothing"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "cut short"),
        (bytes(range(256)), {}, "not a text file"),
        (b"\xd0\xcf\x11\xe0rest", {}, "old xls"),
        (workbook({"a": SHEET})[:300], {}, "not a readable xlsx"),
        (workbook({"a": SHEET, "b": SHEET}), {}, "Say which with `sheet`"),
        (workbook({"a": SHEET}), {"sheet": "c"}, "no sheet 'c'"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_is_unclear_is_named(project, content, table, cause):
    with pytest.raises(FindoutError, match=cause):
        analyse(project.write("data", content), TWO_GROUPS | table)


def test_decimal_settles_an_ambiguous_column_and_so_does_another_column(project):
    rows = "new;1.100{0}\nnew;1.300{0}\nold;1.000{0}\nold;1.200{0}\n"
    path = project.write("a.csv", "arm;score\n" + rows.format(""))
    assert analyse(path, TWO_GROUPS | {"decimal": "."}).estimate == pytest.approx(0.1)
    assert (
        analyse(project.write("b.csv", "arm;score;x\n" + rows.format(";0,5")), TWO_GROUPS).estimate
        == 100
    )


def test_totals_within_each_group_are_left_out_and_named(project):
    rows = [
        ("a", "new", 4),
        ("b", "new", 6),
        ("c", "new", 5),
        ("All", "new", 15),
        ("a", "old", 1),
        ("b", "old", 3),
        ("c", "old", 2),
        ("All", "old", 6),
    ]
    verdict = analyse(project.write("t.csv", csv_of("site,arm,score", rows)), TWO_GROUPS)
    assert verdict.estimate == 3
    assert verdict.details["left_out"] == [
        {"reason": "a totals row", "rows": 2, "first_lines": [5, 9]}
    ]


@pytest.mark.parametrize("label", ["Total", "Grand Total:", "Average", ""])
def test_a_totals_row_does_not_enter_a_paired_comparison(project, label):
    last = (label, 5, 3) if label == "Average" else (label, 15, 9)
    path = project.write(
        "t.csv", csv_of("name,after,before", [("a", 4, 3), ("b", 5, 2), ("c", 6, 4), last])
    )
    verdict = analyse(path, {"outcome": "after", "minus": "before"})
    assert (verdict.estimate, verdict.details["rows_used"]) == (2, 3)


def test_summary_rows_are_told_from_rows_that_only_share_their_labels(project):
    rows = [
        ("new", "a", 5),
        ("new", "ALL", 6),
        ("new", "Max", 4),
        ("new", "d", 9),
        ("new", "Average", 6),
    ]
    rows += [("old", "e", 1), ("old", "f", 2), ("old", "g", 4), ("old", "Average", 2.3)]
    verdict = analyse(project.write("t.csv", csv_of("arm,name,score", rows)), TWO_GROUPS)
    assert verdict.details["left_out"][0]["first_lines"] == [6, 10]
    rows = [
        ("a", 4, 3),
        ("b", 5, 2),
        ("c", 9, 4),
        ("Mean", 6, 3),
        ("SD", 2.65, 1),
        ("N", 3, 3),
        ("Max", 9, 4),
    ]
    path = project.write("p.csv", csv_of("name,after,before", rows))
    assert analyse(path, {"outcome": "after", "minus": "before"}).details["rows_used"] == 3


@pytest.mark.parametrize(
    ("success", "answers"),
    [
        ("Nausea", ["Nausea", "nausea", "None", "Rash"]),
        ("Yes", ["Yes", "Y", "No", "unknown"]),
        ("F", ["F", "f", "M", "0"]),
    ],
)
def test_every_answer_in_a_column_of_words_counts(project, success, answers):
    rows = [*(("new", answer) for answer in answers), ("old", answers[0]), ("old", answers[2])]
    verdict = analyse(
        project.write("t.csv", csv_of("arm,score", rows)), TWO_GROUPS | {"success": success}
    )
    assert [group["mean"] for group in verdict.details["groups"]] == [0.5, 0.5]


def test_a_category_named_total_is_data(project):
    rows = [
        (kind, arm, n + 0.5)
        for n in range(6)
        for kind in ("Total", "Partial")
        for arm in ("new", "old")
    ]
    assert (
        analyse(project.write("t.csv", csv_of("knee,arm,score", rows)), TWO_GROUPS).details[
            "left_out"
        ]
        == []
    )


def test_names_that_look_missing_or_differ_only_in_case_can_be_asked_for(project):
    path = project.write(
        "t.csv",
        csv_of("arm,score", [("A", 5), ("A", 7), ("a", 2), ("a", 4), ("None", 2), ("None", 2.5)]),
    )
    assert analyse(path, TWO_GROUPS | {"treatment": "A", "control": "a"}).estimate == 3
    assert analyse(path, TWO_GROUPS | {"treatment": "A", "control": "None"}).estimate == 2.25


def test_where_and_unmatched_pairs_are_accounted_for(project):
    rows = [
        (1, "new", 5, 2024),
        (1, "old", 3, 2024),
        (2, "old", 2, 2024),
        (2, "new", 6, 2024.0),
        (3, "new", 9, 2024),
        (1, "new", 0.5, 2023),
    ]
    path = project.write("t.csv", csv_of("id,arm,score,year", rows))
    verdict = analyse(path, TWO_GROUPS | {"pair": "id", "where": {"Year": 2024}})
    assert verdict.estimate == 3
    assert {each["reason"]: each["first_lines"] for each in verdict.details["left_out"]} == {
        "another year": [7],
        "no partner": [6],
    }


def test_a_file_that_unpacks_past_the_limit_is_refused(project, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1_000_000)
    with pytest.raises(FindoutError, match="limit of 1 MB"):
        analyse(project.write("big.csv.gz", gzip.compress(b"0" * 2_000_000)), TWO_GROUPS)


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_is_read_back_under_its_own_convention(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert readings_of(text).by_mark[marks[1]] == cents / 100


@given(st.text(alphabet='newold,;"\n\t .-1590', max_size=80))
def test_any_body_gives_a_verdict_or_a_named_error(tmp_path_factory, body):
    path = tmp_path_factory.mktemp("t") / "t.csv"
    path.write_text(CLEAN + body)
    try:
        outcome = analyse(path, TWO_GROUPS).verdict
    except FindoutError as error:
        outcome = error.code
    assert outcome in ("supported", "refuted", "inconclusive", "bad_table", "bad_data")
