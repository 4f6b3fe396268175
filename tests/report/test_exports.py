import csv
import io
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout import Contract, judge
from findout.evidence.findings import Findings
from findout.report.exports.spreadsheet import csv_text
from findout.server import app
from findout.store.workspace import Store
from support import pandoc
from support.deciding import FILLER, calling

NOISY = """
import os, random, sys
print("score:", random.Random(os.environ["FINDOUT_SEED"]).random() + float(sys.argv[1]))
"""
FORMULA = '=HYPERLINK("x", "é")'
QUOTE = "The queue kept up with 41 jobs a second."


def rows_of(text, **dialect):
    return list(csv.DictReader(io.StringIO(text, newline=""), **dialect))


@pytest.fixture
def findings(project):
    project.write("notes.md", f"# Queues & 100% of {{them}}\n\n{FILLER} {QUOTE}")
    (source,) = project.workspace.ingest("notes.md").sources
    found = Findings(Store.open(project.folder))
    cited = [{"source": source.id, "quote": QUOTE}, {"text": "https://example.org/queues"}]
    found.create(FORMULA, "-1 is no limit", sources=cited)
    found.create("Unsourced", "Nobody said so")
    return found


def test_exported_trials_give_the_same_verdict_again(project):
    project.write("run.py", NOISY)
    arms = {"statement": FORMULA, "run": "python run.py -3", "baseline": "python run.py 0"}
    contract = {"comparator": "<", "target": 0}
    (verdict,) = project.run_plan(arms, contract=contract).iterations
    rows = rows_of(project.cli("export", "trials").out)
    assert [int(row["seed"]) for row in rows] == [t["seed"] for t in project.journal("trial")]
    for row in rows:
        assert float(row["value"]) == pytest.approx(
            float(row["candidate"]) - float(row["baseline"])
        )
        assert (row["hypothesis"], row["counted"]) == (f"'{FORMULA}", "true")
    again = judge([float(row["value"]) for row in rows], Contract(metric="score", **contract))
    assert (again.verdict, again.interval) == (verdict.verdict, verdict.interval)
    assert project.cli("export", "trials", "--json").json["trials"][0]["hypothesis"] == FORMULA


def test_failed_trials_and_cases_are_exported(project):
    project.write("cases.py", """print('__RESULT__ {"items": {"a": 1, "=b": 0}}')""")
    project.write("crash.py", "raise SystemExit(3)")
    project.run_plan("python crash.py", "python cases.py", mode="all")
    rows = project.cli("export", "trials", "--format", "json").json["trials"]
    assert all(row["failure"] and row["value"] is None for row in rows if row["iteration"] == 1)
    cases = {(row["case"], row["candidate"]) for row in rows if row["iteration"] == 2}
    assert cases == {("a", 1), ("=b", 0)}


def test_findings_have_a_row_for_each_source(project, findings):
    assert project.cli("export", "findings", "-o", "f.csv").status == 0
    assert (project.folder / "f.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = rows_of((project.folder / "f.csv").read_text("utf-8-sig"))
    assert [(row["id"], row["source_state"], row["source_quote"]) for row in rows] == [
        ("0001", "verified", QUOTE),
        ("0001", "asserted", ""),
        ("0002", "", ""),
    ]
    assert (rows[0]["title"], rows[0]["claim"]) == (f"'{FORMULA}", "'-1 is no limit")


def test_a_damaged_finding_is_named_and_the_rest_exported(project, findings):
    project.write(".research/findings/0003-broken.md", "No front matter")
    ran = project.cli("export", "findings", "--json")
    assert (ran.status, len(ran.json["findings"])) == (1, 2)
    assert "0003-broken.md" in ran.err


@pytest.mark.skipif(not pandoc.is_installed(), reason="needs pandoc 3.8 or newer")
def test_pandoc_reads_the_bibtex(project, findings):
    with calling(app.build(project.folder, "more")) as send:
        done = send("export", {"what": "references", "file": "refs.bib"})
        assert done.structured_content["count"] == 2
        assert send("export", {"what": "references", "file": "refs.bib"}).is_error
    read = json.loads(subprocess.check_output(["pandoc", "-t", "csljson", "refs.bib"]))
    assert "Queues & 100% of {them}" in read[0]["title"]
    assert read[1]["note"] == "asserted, not read"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["trials"], "There are no trials"),
        (["trials", "nothing"], "no thread"),
        (["findings", "-o", "f.xlsx"], "Choose csv or json"),
        (["findings", "-o", ".research/research.json"], "own record"),
        (["findings", "0001"], "Only trials"),
    ],
)
def test_a_bad_request_writes_nothing(project, findings, arguments, said):
    before = set(project.folder.rglob("*"))
    ran = project.cli("export", *arguments)
    assert ran.status
    assert said in ran.err
    assert set(project.folder.rglob("*")) == before


@given(st.text('=+-@"a1,;\t\r\n ', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_however_the_file_is_split(text, delimiter):
    written = csv_text(["a", "b", "c"], [{"a": -1.5, "b": text, "c": "end"}])
    cells = [
        c for row in csv.reader(io.StringIO(written, newline=""), delimiter=delimiter) for c in row
    ]
    assert not [cell for cell in cells if cell.startswith(("=", "@a", "+a", "-a"))]
    assert rows_of(written)[0]["a"] == "-1.5"
