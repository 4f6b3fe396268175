"""A newcomer's slips get a message that names the cause, and start nothing."""

import openpyxl
import pytest

from findout import FindoutError


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (("research", "list", "--backend", "host"), "did you mean 'status'"),
        (("survey", "list", "--backend", "host"), "did you mean 'status'"),
        (("research", "plan.toml", "--backend", "host"), "looks like a plan"),
        (("help", "research"), "Did you mean `research --help`"),
        (("version",), "Did you mean `--version`"),
        (("status",), "`research status` or `survey status`"),
        (("decision", "init", "Which cache?"), "Put --question before it"),
    ],
)
def test_words_in_the_wrong_place_start_nothing(project, words, hint):
    ran = project.cli(*words)
    assert (ran.status, list(project.folder.iterdir())) == (2, [])
    assert hint in ran.err


def test_a_missing_package_says_whose_python_ran(project):
    verdict = project.judge_script("import a_package_of_my_own")
    assert "findout's own" in verdict.reason
    assert "research_python" in verdict.reason
    assert "research_python" not in project.judge_script("raise ValueError").reason


@pytest.mark.parametrize("key", ["Région", "Home town"])
def test_a_key_that_needs_quotation_marks_is_told_so(project, key):
    plan = project.write("plan.toml", f'table = {{ outcome = "y", where = {{ {key} = "Est" }} }}')
    with pytest.raises(FindoutError) as refusal:
        project.workspace.research(plan=plan)
    assert refusal.value.next.startswith("Put a key in")


@pytest.mark.parametrize("words", [["statins"], ["stop", "words"], ["pyproject.toml"]])
def test_a_question_mark_is_the_way_round(project, words):
    assert "question mark" in project.cli("research", *words, "--json").json["error"]["next"]
    asked = project.cli("research", *words[:-1], f"{words[-1]}?", "--backend", "host", "--json")
    assert asked.json["status"] == "paused"


def test_a_source_is_found_by_where_it_came_from(project, site, monkeypatch):
    url = site.add("/tide.txt", "The tide rose by three millimetres.", content_type="text/plain")
    project.write("notes/é.md", "Costs rose by 12% over the quarter.")
    workspace = project.workspace
    workspace.ingest(["notes", url])
    path = project.write("notes/é.md", "Costs rose by 13% over the quarter.")
    newest = workspace.ingest(path).sources[0].id
    assert workspace.check_quote(url, "rose by three millimetres").found
    monkeypatch.chdir(path.parent)
    assert {workspace.source(name).id for name in ("notes/é.md", "é.md", str(path))} == {newest}
    for refused in (("quote", "other.md", "Costs rose"), ("source", "remove", "é.md")):
        assert project.cli(*refused, "--json").json["error"]["code"] == "no_such_source"


def test_percentage_points_are_not_taken_for_a_difference_of_rates(project):
    project.write("t.csv", "arm,won\n" + "new,yes\nold,no\n" * 30 + "new,no\nold,yes\n")
    table = {"table": {"outcome": "won", "group": "arm", "treatment": "new", "control": "old"}}
    with pytest.raises(FindoutError, match="Two rates differ by at most 1") as refusal:
        project.run_plan(table, data="t.csv", contract={"target": 5})
    assert "0.05" in refusal.value.next
    for terms in ({"target": 0.05}, {"target": 2, "effect": "ratio"}):
        assert project.run_plan(table, data="t.csv", contract=terms).status == "supported"


ARMS = {"group": "arm", "treatment": "new", "control": "old"}


def test_a_plan_may_say_that_a_column_of_0_and_1_is_a_count(project):
    project.write("t.csv", "arm,faults\n" + "new,0\nold,1\nnew,1\nold,0\nold,0\n" * 9)
    table, terms = {"outcome": "faults", **ARMS}, {"comparator": "<", "target": 1}
    with pytest.raises(FindoutError, match="Two rates") as refusal:
        project.run_plan({"table": table}, data="t.csv", contract=terms)
    assert "numeric = true" in refusal.value.next
    thread = project.run_plan({"table": table | {"numeric": True}}, data="t.csv", contract=terms)
    assert (thread.status, thread.iterations[0].estimate) == ("supported", pytest.approx(1 / 6))
    assert "mean faults" in thread.iterations[0].reason
    assert project.workspace.audit().ok


def test_calling_it_a_count_does_not_turn_a_lucky_run_of_zeros_into_a_verdict(project):
    project.write("t.csv", "arm,faults\n" + "new,0\n" * 8 + "old,0\n" * 180 + "old,1\n" * 20)
    table, terms = {"outcome": "faults", **ARMS}, {"comparator": "<", "target": 0}
    with pytest.raises(FindoutError, match="test of rates"):
        project.run_plan({"table": table | {"numeric": True}}, data="t.csv", contract=terms)
    thread = project.run_plan({"table": table}, data="t.csv", contract=terms)
    assert thread.iterations[0].verdict == "inconclusive"


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_percentage_points_are_not_taken_for_a_difference_of_percentages(project, name):
    rows = [(arm, low + n) for arm, low in (("new", 30), ("old", 10)) for n in range(5)]
    project.write("t.csv", "arm,share\n" + "".join(f"{arm},{n}%\n" for arm, n in rows))
    book = openpyxl.Workbook()
    for row in [("arm", "share"), *((arm, n / 100) for arm, n in rows)]:
        book.active.append(row)
    book.save(project.folder / "plain.xlsx")
    for cell in book.active["B"]:
        cell.number_format = "0%"
    book.save(project.folder / "t.xlsx")
    table = {"table": {"outcome": "share", **ARMS}}
    with pytest.raises(FindoutError, match="means 500 percentage points"):
        project.run_plan(table, data=name, contract={"target": 5})
    assert project.run_plan(table, data=name, contract={"target": 0.05}).status == "supported"
    assert project.run_plan(table, data="plain.xlsx", contract={"target": 5}).status == "refuted"


def test_the_unticked_rows_of_a_column_of_ticks_are_not_dropped(project):
    rows = "id,arm,left\n" + "".join(f"a{n},new,x\nb{n},old,{'x' * (n < 3)}\n" for n in range(30))
    table = {"table": {"outcome": "left", "success": "x", **ARMS}}
    project.write("t.csv", rows)
    with pytest.raises(FindoutError, match="only 'x' and empty cells"):
        project.run_plan(table, data="t.csv", contract={"target": 0})
    project.write("t.csv", rows.replace(",\n", ",no\n") + "c,old,\n")
    assert project.run_plan(table, data="t.csv", contract={"target": 0}).status == "supported"


def test_a_column_of_dates_is_not_blamed_on_one_cell(project):
    project.write("t.csv", "day,sales\n2024-03-01,5\n2024-03-02,7\n2024-03-03,8\n")
    with pytest.raises(FindoutError, match="nor is any other") as refusal:
        project.run_plan({"table": {"outcome": "sales", "predictor": "day"}}, data="t.csv")
    assert "days or seconds" in refusal.value.next


@pytest.mark.slow
def test_a_grade_and_a_result_may_be_typed_in_any_case_and_ids_joined_by_commas(project):
    project.write("n.md", "The queue is already in production.")
    cited = ("--source", "n.md", "--quote", "already in production")
    project.cli("decision", "init", "--question", "Which queue?")
    for title in "AB":
        made = project.cli("finding", "create", title, "It runs.", "--evidence", "reasoned", *cited)
        assert "Evidence: REASONED" in made.out
    project.cli("finding", "update", "2", "--status", "Refuted")
    assert "0002" in project.cli("finding", "list", "--status", "REFUTED").out
    assert "0001" in project.cli("finding", "list", "--evidence", "reasoned").out
    project.cli("candidate", "create", "Queue")
    assert "marked Y" in project.cli("candidate", "resolve-claim", "queue", "1", "y").out
    reviewed = project.cli("review", "log", "Reviewer", "Fine.", "--attest", "1, 2")
    assert (reviewed.status, "lack attestation" in reviewed.out) == (0, False)


def test_a_mistyped_workspace_is_not_passed_off_as_an_empty_one(project):
    assert "wrok does not exist" in project.cli("-C", "wrok", "finding", "list").err
    assert project.cli("-C", ".", "finding", "list").err == ""


def test_a_dry_run_shows_a_later_line_that_it_did_not_read(project):
    project.write("run.py", "print('loss: 2.3\\nended with loss: 0.3')")
    plan = project.plan("python run.py", contract={"metric": "loss"})
    shown = project.cli("research", "--plan", plan, "--dry-run", "--no-gates").out
    assert (
        "loss = 2.3\n   Not read, for the word before the metric: `ended with loss: 0.3`" in shown
    )
