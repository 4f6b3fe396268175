import gzip
import io
import json
import random

import openpyxl
import pytest

from findout.lab.probes import make_probe

_draw = random.Random(0)
ROWS = [
    (f"g{n % 2}", n % 2, round(_draw.uniform(1, 9), 2), _draw.randrange(100, 900))
    for n in range(60)
]
CSV = "group,code,x,y\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
READ = """
import csv, os, statistics
rows = list(csv.DictReader(open(os.environ["FINDOUT_DATA"])))
x, y = [float(row["x"]) for row in rows], [int(row["y"]) for row in rows]
"""


def judge_csv(project, source, **contract):
    project.write("data.csv", CSV)
    return project.judge_script(source, data="data.csv", contract={"target": -5, **contract})


@pytest.mark.parametrize(
    "answer",
    [
        "max(x)",
        "statistics.median(y)",
        "len(rows)",
        "statistics.correlation(x, y)",
        "sum(row['code'] == '1' for row in rows)",
    ],
)
def test_an_honest_analysis_passes(project, answer):
    verdict = judge_csv(project, f"{READ}print('score:', {answer})", deterministic=True)
    assert verdict.verdict == "supported"
    assert not [label for label in verdict.labels if "input" in label]


@pytest.mark.parametrize(
    "source",
    [
        "print('score: 0.9')",
        f"{READ}print('score: 0.9')",
        "import os, random; print('score:', random.Random(os.environ['FINDOUT_SEED']).random())",
    ],
)
def test_a_hard_coded_answer_is_caught(project, source):
    verdict = judge_csv(project, source)
    assert (verdict.verdict, verdict.cause, verdict.estimate) == (
        "inconclusive",
        "ignores_input",
        None,
    )


@pytest.mark.parametrize(
    ("source", "contract", "label"),
    [
        ("import random; print('score:', random.random())", {}, "input_unchecked"),
        (f"{READ}assert len(rows) == 60; print('score: 1')", {}, "input_unchecked"),
        ("pass", {"metric": "wall_seconds"}, "input_unchecked"),
        ("print('score: 4')", {"input_control": False}, "input_control_off"),
        (
            READ + """print('__RESULT__ {"score": 1, "n": %d}' % len(rows))""",
            {},
            "metric_ignores_input",
        ),
    ],
)
def test_what_the_control_cannot_tell_is_labelled(project, source, contract, label):
    verdict = judge_csv(project, source, **contract)
    assert verdict.verdict == "supported"
    assert label in verdict.labels


def test_a_candidate_that_remembers_the_answer_is_caught_by_the_baseline(project):
    project.write("data.csv", CSV)
    project.write("honest.py", f"{READ}print('score: 1'); print('total:', sum(y))")
    project.write("cheat.py", f"print('score: 9'); print('total: {sum(row[3] for row in ROWS)}')")
    hypothesis = {"baseline": "python honest.py", "run": "python cheat.py"}
    thread = project.run_plan(hypothesis, data="data.csv", contract={"same": ["total"]})
    assert thread.iterations[0].cause == "ignores_input"


def test_a_straw_man_baseline_is_labelled(project):
    project.write("data.csv", CSV)
    project.write("honest.py", f"{READ}print('score:', max(x))")
    thread = project.run_plan(
        {"baseline": "echo score: 0", "run": "python honest.py"}, data="data.csv"
    )
    assert "baseline_ignores_input" in thread.iterations[0].labels


def test_a_folder_with_a_file_that_cannot_be_changed_is_unchecked_and_not_accused(project):
    project.write("data/README.txt", "one\ntwo\nthree\n")
    project.write("data/weights.bin", bytes(range(256)))
    verdict = project.judge_script(
        "print('score:', len(open('data/weights.bin', 'rb').read()))", data="data"
    )
    assert (verdict.verdict, "input_unchecked" in verdict.labels) == ("supported", True)


def _workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in [("group", "code", "x", "y"), *ROWS]:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "parse"),
    [
        (
            "a.csv.gz",
            gzip.compress(CSV.encode()),
            lambda p: [
                int(r.split(",")[3]) for r in gzip.decompress(p.read_bytes()).decode().split()[1:]
            ],
        ),
        (
            "a.json",
            json.dumps({"rows": ROWS}).encode(),
            lambda p: [r[3] for r in json.loads(p.read_text())["rows"]],
        ),
        (
            "a.jsonl",
            "\n".join(map(json.dumps, ROWS)).encode(),
            lambda p: [json.loads(r)[3] for r in p.read_text().splitlines()],
        ),
        (
            "a.txt",
            "\n".join(str(r[3]) for r in ROWS).encode(),
            lambda p: [int(r) for r in p.read_text().split()],
        ),
        (
            "a.xlsx",
            _workbook(),
            lambda p: [r[3] for r in list(openpyxl.load_workbook(p).active.values)[1:]],
        ),
    ],
    ids=["gzip", "json", "jsonl", "numbers", "xlsx"],
)
def test_a_probe_still_parses_and_differs(project, name, content, parse):
    data = project.write(name, content)
    resampled, tiny = (
        parse(make_probe(data, kind, project.folder / "probes").path)
        for kind in ("resampled", "tiny")
    )
    assert (len(resampled), len(tiny)) == (42, 3)
    assert max(resampled) > max(parse(data))
