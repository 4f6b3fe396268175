import json
import shutil

import pytest

from findout import FindoutError
from support.tables import TWO_GROUPS

GOOD, BAD, BROKEN = "echo score: 0.9", "echo score: 0.1", "false"

PLAN = """\
question = "Does it work?"

[contract]
metric = "score"
comparator = ">"
target = 0.5

[[hypothesis]]
statement = '''
The first
works'''
run = "echo score: 1"

[[hypothesis]]
statement = "The second works"
run = "echo score: 2"
"""


@pytest.mark.parametrize(
    ("mode", "commands", "status", "verdicts"),
    [
        (None, [GOOD], "supported", "s"),
        (None, [BAD], "refuted", "r"),
        (None, [BROKEN], "exhausted", "i"),
        ("test", [BROKEN, BAD, GOOD], "refuted", "ir"),
        (None, [BAD, BROKEN, GOOD, GOOD], "supported", "ris"),
        ("search", [BAD], "exhausted", "r"),
        ("all", [GOOD, BAD, GOOD], "supported", "srs"),
        ("all", [BAD, BROKEN], "exhausted", "ri"),
    ],
)
def test_each_mode_stops_where_it_should(project, mode, commands, status, verdicts):
    thread = project.run_plan(*commands, **({"mode": mode} if mode else {}))
    assert (thread.status, "".join(each.verdict[0] for each in thread.iterations)) == (
        status,
        verdicts,
    )


def test_a_plan_runs_all_its_hypotheses_unless_capped_and_they_share_alpha(project):
    plan = project.plan(*[BAD] * 6, GOOD)
    whole = project.workspace.research(plan=plan, gates=False)
    capped = project.workspace.research(plan=plan, gates=False, max_iterations=2)
    assert (whole.status, len(whole.iterations)) == ("supported", 7)
    assert (capped.status, len(capped.iterations)) == ("exhausted", 2)
    assert capped.iterations[0].level == pytest.approx(1 - 2 * 0.05 / 7)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "target = 0.5",
            "targt = 0.5",
            "line 6: contract.targt: is not a known key \\(did you mean 'target'",
        ),
        ("target = 0.5", 'target = "half"', "line 6: contract.target"),
        ("target = 0.5", "target = 0,5", "line 6: not valid TOML(.|\n)*decimal point"),
        ("target = 0.5\n", "", "line 3: contract.target: is missing"),
        ('">"', '"=="', "line 5: contract.comparator"),
        ('">"', "\u201c>\u201d", "line 5(.|\n)*straight quotation"),
        ("0.5", "0.5\nmax_trials = 4", "line 7: contract.max_trials: 4 can never.*at least 6"),
        ("0.5", '0.5\neffect = "ratio"', "line 7: contract.effect: a ratio needs a baseline"),
        ("0.5", "0.5\nrange = [0, 0.4]", "line 6: contract.target: must lie"),
        ("0.5", '0.5\ndata = "x"', "line 7: contract.data: is not a known key"),
        ('?"\n', '?"\ndata = "nowhere.csv"\n', "line 2: data: nowhere.csv does not exist"),
        (
            '?"\n',
            '?"\nsandbox = { env = ["KEY=secret"] }\n',
            "line 2: sandbox.env: takes the names",
        ),
        ("echo score: 2", "python nope.py", "line 16.*nope.py is not in the plan's folder"),
        ('2"', '2"\nsetup = "make"', "line 17(.|\n)*Move setup to the top"),
        ("score: 2", "{data}", "data: is missing"),
        ("score: 2", "2 | tail", "line 16: hypothesis\\[2\\].run: uses '\\|'"),
        ("echo score: 2", "N=2 run", "line 16.*`env`"),
        ("echo score: 2", "echo 'open", "line 16.*no closing quotation"),
        ('run = "echo score: 2"', "", "line 14: hypothesis\\[2\\].run: is missing"),
        ('2"', '2"\nbaseline = "true"', "line 14: hypothesis\\[2\\]: is a compare design"),
        ("[[hypothesis]]", "[[hypotheses]]", "line 8: hypotheses.*did you mean 'hypothesis'"),
    ],
)
def test_a_malformed_plan_names_the_key_and_line_and_writes_nothing(project, old, new, message):
    plan = project.write("plan.toml", PLAN.replace(old, new))
    with pytest.raises(FindoutError, match=message):
        project.workspace.research(plan=plan)
    assert list(project.folder.iterdir()) == [plan]


def test_a_plan_saved_by_notepad_runs(project):
    plan = project.write("plan.toml", PLAN.replace("\n", "\r\n").encode("utf-16"))
    assert project.workspace.research(plan=plan, gates=False).status == "supported"


def test_a_table_is_checked_before_the_thread_starts_and_needs_no_execute_gate(project):
    project.write("t.csv", "arm,score\nnew,5\nnew,6\nnew,7\nold,1\nold,2\n")
    with pytest.raises(
        FindoutError, match=r"line 6: hypothesis\[1\].table: t.csv has no column 'scor'"
    ):
        project.run_plan({"table": TWO_GROUPS | {"outcome": "scor"}}, data="t.csv")
    thread = project.workspace.research(plan=project.plan({"table": TWO_GROUPS}, data="t.csv"))
    assert (thread.iterations[0].estimate, thread.pending.gate) == (4.5, "kg_write")


def test_ids_follow_grd_and_are_never_reused(project):
    question = "Can tide readings be packed below 1.2 bytes each?"
    first = project.run_plan(GOOD, question=question)
    shutil.rmtree(first.folder)
    assert first.id == "can-tide-readings-be-packed-below-1-2-by-497727"
    assert project.run_plan(GOOD, question=question).id == f"{first.id}-2"


def test_a_negative_finding_is_written_up_in_full(project):
    project.write("low.sh", "echo score: 0.125")
    thread = project.run_plan({"statement": "<b>Low</b>\n## wins", "run": "sh low.sh"}, BROKEN)
    folder = project.thread_folder
    finding = (folder / "FINDING.md").read_text()
    head = json.loads((folder / "journal.jsonl").read_text().splitlines()[-1])["hash"]
    for expected in (
        "- **verdict:** exhausted",
        "- **h1** [refuted] \u2014 \\<b>Low\\</b> ## wins",
        "0.125, 95% interval 0.125 to 0.125",
        "sequential sign test",
        f"| 1 | {project.journal('trial')[0]['seed']} | 0.125 |",
        "h2 is undecided. crashed",
        head,
    ):
        assert expected in finding
    assert (folder / "experiments/1/low.sh").read_text() == "echo score: 0.125"
    assert "### h1 (iter 1) [refuted]" in (folder / "HYPOTHESES.md").read_text()
    state = json.loads((folder / "thread.json").read_text())
    assert (state["id"], state["status"], state["format"]) == (thread.id, "exhausted", 1)
