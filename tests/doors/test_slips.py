"""A newcomer's slips get a message that names the cause, and start nothing."""

import pytest

from findout import FindoutError


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (("research", "list", "--backend", "host"), "did you mean 'status'"),
        (("survey", "list", "--backend", "host"), "did you mean 'status'"),
        (("research", "plan.toml", "--backend", "host"), "looks like a plan"),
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
