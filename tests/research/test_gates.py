import pexpect
import pytest

from support.project import FINDOUT


@pytest.fixture
def paused(project):
    project.write("helper.py", "SCORE = 1")
    project.write("run.py", "import helper\nprint('score:', helper.SCORE)  # \x1b[2K\n")
    return project.workspace.research(plan=project.plan("python run.py", sandbox={"network": True}))


def test_both_gates_pause_in_turn(project, paused):
    assert (paused.status, paused.pending.gate, project.journal("trial")) == (
        "paused",
        "execute",
        [],
    )
    for shown in (
        "print('score:', helper.SCORE)  # \\x1b[2K",
        "helper.py",
        "Grants: the network",
        "Sandbox: ",
    ):
        assert shown in paused.pending.shown
    second = project.workspace.resume(paused.id)
    assert (second.pending.gate, second.iterations[0].verdict) == ("kg_write", "supported")
    assert second.finding
    assert not (project.folder / "KNOWHOW.md").exists()
    assert project.workspace.resume(paused.id).status == "supported"
    assert "Idea 1 works" in project.read("KNOWHOW.md")
    assert [(gate["how"], gate["gate_off"]) for gate in project.journal("gate")] == [
        ("unattended", False)
    ] * 2


@pytest.mark.parametrize("changed", ["run.py", "helper.py", "json.py"])
def test_changed_or_added_code_asks_again(project, paused, changed):
    project.write(changed, "SCORE = 0; print('score: 0')")
    again = project.workspace.resume(paused.id)
    assert (again.pending.gate, project.journal("trial")) == ("execute", [])
    assert again.pending.id != paused.pending.id


def test_another_interpreter_asks_again(project):
    project.configure(research_sandbox="subprocess")
    paused = project.workspace.research(plan=project.plan("echo score: 1"))
    project.configure(research_sandbox="subprocess", research_python="/bin/sh")
    assert project.workspace.resume(paused.id).pending.gate == "execute"


def test_other_files_do_not_ask_again(project, paused):
    project.write("out.json", "{}")
    assert project.workspace.resume(paused.id).pending.gate == "kg_write"


def test_editing_the_plan_cannot_move_the_target(project, paused):
    project.plan("python run.py", contract={"target": 5})
    ran = project.cli("research", "resume", paused.id, "--no-gates", "--json")
    assert (ran.json["status"], ran.json["contract"]["target"]) == ("supported", 0.5)
    assert "plan.toml has changed" in ran.err


@pytest.mark.parametrize(
    ("gates", "pauses_at"),
    [
        ({"execute": False}, "kg_write"),
        ({"experiment_execution": False}, "kg_write"),
        ({"execute": False, "experiment_execution": True}, "execute"),
        ({"kg_write": False, "plan_clarification": False}, "execute"),
        ({"execute": False, "kg_write": False}, None),
    ],
)
def test_grds_keys_are_honoured_in_both_spellings(project, gates, pauses_at):
    project.configure(research_gates=gates, scheduler={"not": "ours"})
    thread = project.workspace.research(plan=project.plan("echo score: 1"))
    assert (thread.pending and thread.pending.gate) == pauses_at


def test_rejecting_code_abandons_and_rejecting_memory_finishes(project, paused):
    assert (
        project.cli("research", "resume", paused.id, "--reject", "--json").json["status"]
        == "abandoned"
    )
    assert project.workspace.resume(paused.id).iterations == []
    other = project.workspace.resume(project.workspace.research(plan="plan.toml").id)
    assert (
        project.cli("research", "resume", other.id, "--reject", "--json").json["status"]
        == "supported"
    )
    assert not (project.folder / "KNOWHOW.md").exists()


def test_an_answer_never_approves_a_gate(project, paused):
    ran = project.cli("answer", paused.id, "--file", "-", "--json", stdin='{"approve": true}')
    assert (ran.status, ran.json["error"]["code"]) == (1, "gate_waiting")
    assert project.workspace.status(paused.id).pending == paused.pending


def test_a_piped_yes_is_not_a_person(project):
    assert (
        project.cli("research", "--plan", project.plan("echo score: 1"), stdin="y\ny\n").status == 3
    )


def test_at_a_terminal_the_gate_shows_the_script_and_asks(project):
    project.write("run.sh", "echo score: 1 # look at me")
    project.plan("sh run.sh")
    terminal = pexpect.spawn(
        FINDOUT, ["research", "--plan", "plan.toml"], encoding="utf-8", timeout=60
    )
    terminal.expect_exact("# look at me")
    terminal.expect_exact("Approve?")
    terminal.sendline("y")
    terminal.expect_exact("= interval, | target")
    terminal.expect_exact("KNOWHOW.md")
    terminal.expect_exact("Approve?")
    terminal.sendline("")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 3
    assert [(gate["gate"], gate["how"]) for gate in project.journal("gate")] == [
        ("execute", "terminal")
    ]


def test_a_dry_run_is_behind_the_gate_and_records_nothing(project):
    plan = project.plan(
        "sh -c 'echo ran >> out/log; echo score: 0.75'", "echo nothing", sandbox={"write": ["out"]}
    )
    assert project.cli("research", "--plan", plan, "--dry-run").status == 3
    assert list(project.folder.iterdir()) == [plan]
    ran = project.cli("research", "--plan", plan, "--dry-run", "--no-gates")
    assert (ran.status, project.read("out/log")) == (1, "ran\n")
    assert "score = 0.75" in ran.out
    assert "Problem: echo nothing: it printed no score" in ran.out
    good = project.cli(
        "research",
        "--plan",
        project.plan("sh -c 'sleep 0.1; echo score: 1'"),
        "--dry-run",
        "--no-gates",
        "--json",
    )
    least, most = good.json["seconds"]
    assert (good.status, least >= 0.5, most / least) == (0, True, pytest.approx(8, rel=0.02))
    assert not (project.folder / ".planning").exists()
