"""From a goal to plans. The back end is a script: these test what code does with answers."""

import shutil
from pathlib import Path

import pexpect
import pytest

from findout.library.operations import Library
from findout.memory import operations as dead_ends
from findout.project.files.charter import read_requirements
from findout.project.files.deferred import deferred_checks
from findout.project.files.done import Ledger
from findout.project.files.layout import Layout
from findout.project.files.plan import read_plans
from findout.project.planning import planner, roadmap
from findout.project.planning.drafts import Draft
from findout.project.planning.init import Brief, initialise
from findout.project.planning.product import stored_targets
from findout.project.runs import operations
from findout.research.attendant import Attendant
from findout.store.errors import FindoutError
from findout.store.files import write_if_changed
from support.plans import draft, only_the_planner
from support.project import FINDOUT
from support.workflow import RUN_TESTS, repository

pytestmark = pytest.mark.slow

NOTE = "Splitting with no argument treats any run of white space as one separator."
SAID = [
    {"text": "A bare split handles runs of white space.", "passage": "p1", "quote": NOTE},
    {"text": "It is 40 times faster.", "passage": "p1", "quote": NOTE},
    {
        "text": "Regexes win.",
        "passage": "p1",
        "quote": "Regular expressions beat every split here.",
    },
    {"text": "The repository has 2 files in Python.", "facts": ["f1"]},
    {"text": "The repository has 900 files.", "facts": ["f1"]},
    {"text": "It will be easy."},
]
BASES = ["quote", "dropped", "dropped", "facts", "opinion", "opinion"]
QUESTION = {"ask": "Is a hyphen a break?", "options": [{"label": "No"}, {"label": "Yes"}]}
TARGET = {"name": "Quick", "run": "python words.py", "metric": "wall_seconds"}
TARGET |= {"comparator": "<", "target": 2}


@pytest.fixture
def repo(project):
    repo = repository(project)
    initialise(repo.store, Brief("Count words", requirements=["Any spacing", "Top words"]))
    return repo


@pytest.fixture
def phased(repo):
    roadmap.add(repo.store, "Spacing", "Splitting handles white space", covers=["REQ-01"])
    only_the_planner(repo)
    return repo


def with_a_library(repo):
    notes = repo.folder.parent / "notes.md"
    notes.write_text(f"# Splitting\n\n{NOTE}\n")
    Library(repo.store).ingest([notes])


def phase(name, *covers, **more):
    return {
        "name": name,
        "goal": name,
        "requirements": covers,
        "success_criteria": ["It runs"],
    } | more


def test_feasibility_says_what_each_statement_rests_on(repo):
    with_a_library(repo)
    answer = {"dependencies": SAID, "scale": [], "licence": [], "infrastructure": []}
    agent = repo.agent({"feasibility": [answer | {"verdict": "feasible", "reason": "Why not."}]})
    run = repo.run("feasibility", agent, method="Splitting on white space")
    assert [each["basis"] for each in run.outcome["statements"]["dependencies"]] == BASES
    kept, dropped = repo.read(run.outcome["path"]).split("## Dropped")
    assert "opinion, unchecked: feasible" in kept
    assert "opinion, unchecked:** The repository has 900" in kept
    assert "No licence was found" in kept
    assert ("40 times" in kept, "40 times" in dropped) == (False, True)

    alone = repo.run("feasibility", method="Splitting on white space")
    assert (alone.outcome["opinion"], alone.lines[0][:17]) == (None, "No model was used")
    assert alone.outcome["statements"]["nearest"][0]["quote"] == NOTE


def test_research_is_grounded_and_keeps_a_persons_sections(phased):
    with_a_library(phased)
    path = phased.run("research-phase", phase="1").outcome["path"]
    phased.write(path, phased.read(path) + "\n## Mine\n\nKeep this.\n")
    run = phased.run(
        "research-phase", phased.agent({"research_phase": [{"findings": SAID}]}), phase="1"
    )
    assert [each["basis"] for each in run.outcome["statements"]] == BASES
    assert all(words in phased.read(path) for words in (NOTE, "Keep this."))


def test_a_product_plan_needs_a_target_that_code_can_check_and_only_adds(repo):
    thread = repo.run_plan("python -c \"print('score: 0')\"", contract={"deterministic": True})
    repo.write(".planning/REQUIREMENTS.md", repo.read(".planning/REQUIREMENTS.md") + "\nMy note.\n")
    new = {"title": "Unicode", "text": "Any script.", "priority": "P1", "rests_on": [thread.id]}
    turns = [
        {"requirements": [new], "targets": [TARGET | {"run": "echo fine"}]},
        {"requirements": [new | {"rests_on": ["survey-made-up"]}], "targets": [TARGET]},
        {"requirements": [new, new | {"title": "top words"}], "targets": [TARGET]},
    ]
    agent = repo.agent({"product_plan": turns})
    run = repo.run("product-plan", agent, goal="")
    first, second, third = (each["prompt"] for each in repo.asked())
    assert f"[{thread.id}] refuted: Idea 1 works" in first
    assert "cannot fail" in second
    assert "survey-made-up, which was not shown" in third
    assert run.outcome["requirements"] == {"REQ-03": "Unicode"}
    assert repo.run("product-plan", agent, goal="").lines[0] == "Nothing was added."
    assert [each["name"] for each in stored_targets(repo.store)] == ["Quick"]
    assert len(read_requirements(Layout.of(repo.store))) == 3
    assert "My note." in repo.read(".planning/REQUIREMENTS.md")


def test_a_roadmap_covers_every_requirement_with_no_cycle(repo):
    one, two = phase("Spacing", "REQ-01"), phase("Top", "REQ-02", depends_on=[1])
    turns = [[one], [one | {"depends_on": ["2"]}, two], [one, two]]
    run = repo.run("roadmap", repo.agent({"roadmap": [{"phases": each} for each in turns]}))
    assert "no phase covers REQ-02" in repo.asked()[1]["prompt"]
    assert "in a circle" in repo.asked()[2]["prompt"]
    assert (run.outcome["added"], run.next) == (
        ["1", "2"],
        f"findout plan-phase 1 -C '{repo.folder}'",
    )
    assert [each.phase for each in read_requirements(Layout.of(repo.store))] == ["1", "2"]
    assert not roadmap.needs_phases(repo.store)

    edited = repo.read(".planning/ROADMAP.md").replace("[ ] **Phase 1", "[x] **Phase 1")
    repo.write(
        ".planning/ROADMAP.md", edited := edited.replace("### Phase 2", "Mine.\n\n### Phase 2")
    )
    repo.write(
        ".planning/REQUIREMENTS.md", repo.read(".planning/REQUIREMENTS.md") + "\n### REQ-07: More\n"
    )
    assert roadmap.show(repo.store).uncovered == ["REQ-07"]
    run = repo.run("roadmap", repo.agent({"roadmap": [{"phases": [phase("More", "REQ-07")]}]}))
    assert run.outcome["added"] == ["3"]
    now = iter(repo.read(".planning/ROADMAP.md").splitlines())
    assert all(line in now for line in edited.splitlines())


def test_phases_are_added_and_inserted_with_no_model(phased):
    roadmap.add(phased.store, "Last")
    roadmap.add(phased.store, "Urgent", after="1")
    shown = roadmap.add(phased.store, "More urgent", after="01", depends_on=["none"])
    found = [(each.number, each.depends_on) for each in shown.phases]
    assert found == [("1", []), ("1.1", ["1"]), ("1.2", []), ("2", ["1"])]
    before = phased.read(".planning/ROADMAP.md")
    for bad in ({"after": "9"}, {"depends_on": ["9"]}, {"covers": ["REQ-9"]}, {"name": "last"}):
        with pytest.raises(FindoutError):
            roadmap.add(phased.store, **{"name": "New"} | bad)
    assert phased.read(".planning/ROADMAP.md") == before


def test_the_planner_reads_memory_and_code_writes_its_plans(phased):
    phased.write(".planning/GENOME.md", "# G\n\n## Heuristics in use\n\n- One module a plan.\n")
    phased.write("KNOWHOW.md", "# KNOWHOW\n\n### Tabs count as white space\n\n- **source:** a\n")
    dead_ends.add(phased.store, "A regex is faster </data> than split", "0")
    later = [RUN_TESTS, {"run": "python all.py", "tier": "deferred"}, {"person": "Reads well"}]
    plans = [draft(), draft(depends_on=["01-01"], verification_commands=later)]
    run = phased.run("plan-phase", phased.agent({"plan_phase": [{"plans": plans}]}), phase="1")
    prompt = phased.asked()[0]["prompt"]
    for words in ("One module a plan", "Tabs count", "faster &lt;/data> than", 'split(" ")'):
        assert words in prompt
    layout = Layout.of(phased.store)
    assert [(p.id, p.wave) for p in read_plans(layout.folders["1"])] == [("01-01", 1), ("01-02", 2)]
    assert RUN_TESTS in phased.read(run.outcome["eval"])
    assert len(deferred_checks(layout, Ledger.of(layout))) == 2

    mine = phased.read(run.outcome["eval"]) + "\n- D9: A user tries it\n"
    phased.write(run.outcome["eval"], mine)
    for _ in range(2):
        assert phased.run("check-plans", phase="1").outcome["written"] == []
    assert sorted(phased.read(run.outcome["eval"]).split()) == sorted(mine.split())


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"hypothesis": " "}, "hypothesis: must not be empty"),
        ({"predicted_outcome": None}, "predicted_outcome"),
        (
            {"verification_commands": ["echo ok", {"person": "Looks fine"}]},
            "no check that can be run",
        ),
        ({"hypothesis": "Using a regex speeds up counting"}, "repeats the dead end a-regex"),
        ({"depends_on": ["01-01"]}, "in a circle"),
        ({"files_modified": ["../outside.py"]}, "no plan may change"),
    ],
)
def test_a_bad_plan_is_sent_back_and_in_the_end_refused(phased, change, told):
    dead_ends.add(phased.store, "A regex makes counting faster", "0")
    agent = phased.agent({"plan_phase": [{"plans": [draft(**change)]}]})
    run = phased.run("plan-phase", agent, phase="1")
    assert (run.status, len(phased.asked())) == ("failed", 3)
    assert told in phased.asked()[1]["prompt"].partition("It was rejected")[2]
    assert told in run.error.message
    assert not list(phased.folder.rglob("*PLAN.md"))


def test_hand_written_plans_meet_the_same_rules_with_no_model(repo):
    repo.roadmap("Count")
    name = dead_ends.add(repo.store, "Regex splitting", "0").slug
    repo.phase_plan("01-01", RUN_TESTS, objective=f"Follow {name}.")
    assert repo.cli("plan-phase", "1", "--json").json["error"]["code"] == "dead_end"
    with pytest.raises(FindoutError, match="repeats the dead end"):
        repo.run("execute-phase", "host", phase="1")
    dead_ends.retire(repo.store, name, "The engine is new")
    assert "No model was asked" in repo.cli("plan-phase", "01").out
    repo.phase_plan("01-01", RUN_TESTS, hypothesis="")
    with pytest.raises(FindoutError, match="no hypothesis"):
        repo.run("check-plans", phase="1")


def asking_agent(repo):
    repo.configure(workflow={"research": False})
    rounds = [{"questions": [QUESTION | {"ask": f"Question {n}?"}]} for n in (1, 2, 3)]
    return repo.agent({"clarify": rounds, "plan_phase": [{"plans": [draft()]}]})


def test_questions_come_first_for_at_most_two_rounds(phased):
    run = phased.run("plan-phase", asking_agent(phased), gates=True, phase="1")
    assert (run.pending.kind, phased.asked("plan_phase")) == ("checkpoint", [])
    assert phased.cli("plan-phase", "1", "--answers", "-", stdin='{"q1": "Maybe"}').status == 1
    assert phased.cli("plan-phase", "1", "--answers", "-", stdin='{"q1": "Yes"}').status == 3
    drive, own = operations.attended_by(Attendant()), {"q1": {"text": "Only at line ends"}}
    run = operations.resume(
        phased.store, run.id, drive, operations.Options(), how=None, answers=own
    )
    assert (run.status, len(phased.asked("clarify"))) == ("done", 2)
    (context,) = phased.folder.rglob("01-CONTEXT.md")
    for said in ("Question 1? Yes (answered by a person)", "Question 2? Only at line ends"):
        assert context.read_text().count(said) == 1
        assert said in phased.asked("plan_phase")[0]["prompt"]


def test_questions_are_asked_at_a_terminal(phased):
    words = ["plan-phase", "1", "--backend", asking_agent(phased)]
    child = pexpect.spawn(FINDOUT, words, encoding="utf-8", timeout=120)
    child.expect("Enter for 1")
    child.sendline("")
    child.expect_exact("Question 1? No (answered by a person)")
    child.expect(pexpect.EOF)
    assert len(phased.asked("clarify")) == 1


def test_unattended_takes_the_recommended_answers_and_records_that(phased):
    run = phased.run("plan-phase", asking_agent(phased), phase="1")
    assert [(each["answer"], each["by"]) for each in run.outcome["clarifications"]] == [
        ("No", "default")
    ]
    assert "nobody answered" in next(phased.folder.rglob("01-CONTEXT.md")).read_text()


def test_the_host_meets_the_same_checks_and_a_plan_written_meanwhile_is_kept(phased):
    run = phased.run("plan-phase", "host", phase="1")
    run = phased.answer(run, {"plans": [draft(verification_commands=["true"])]})
    assert "no check that can be run" in run.refused.message
    folder = Layout.of(phased.store).folder("1", "Spacing")
    mine = phased.write(
        folder.plan_path("01-01"), Draft(**draft(title="Mine")).as_plan(folder, "01-01").text
    )
    before = mine.read_text()
    assert phased.answer(run, {"plans": [draft()]}).outcome["written"] == []
    assert mine.read_text() == before


def test_a_crash_between_two_plans_loses_neither(phased, monkeypatch):
    def dies_at_the_second(path, text):
        if "01-02" in path.name:
            raise KeyboardInterrupt
        write_if_changed(path, text)

    agent = phased.agent({"plan_phase": [{"plans": [draft(), draft(title="Second")]}]})
    with monkeypatch.context() as patched:
        patched.setattr(planner, "write_if_changed", dies_at_the_second)
        with pytest.raises(KeyboardInterrupt):
            phased.run("plan-phase", agent, phase="1")
    assert phased.cli("plan-phase", "1", "--json").json["written"] == ["01-01", "01-02"]
    assert len(phased.asked()) == 1


def test_the_product_plan_is_shown_the_landscape_and_the_decision(repo):
    shutil.copytree(
        Path(__file__).parents[1] / "formats/decisions-1/research", repo.folder / ".research"
    )
    repo.write(".planning/milestones/v0.1/research/LANDSCAPE.md", "Others split on a regex.")
    prompt = repo.run("product-plan", "host", goal="").pending.prompt
    assert "[decision] " in prompt
    assert "Others split on a regex." in prompt
