import subprocess
import sys

import pytest

import findout


def test_json_and_exit_statuses(project, tmp_path):
    plan, elsewhere = project.plan("echo score: 0.25"), tmp_path / "elsewhere"
    paused = project.cli("-C", elsewhere, "research", "--plan", plan, "--json")
    thread_id = paused.json["id"]
    assert (paused.status, paused.json["pending"]["kind"]) == (3, "gate")
    done = project.cli("--json", "research", "resume", thread_id, "--no-gates", "-C", elsewhere)
    assert (done.status, done.json["status"], done.json["pending"]) == (0, "refuted", None)
    assert (
        done.json["contract"].items()
        >= {"metric": "score", "comparator": ">", "target": 0.5}.items()
    )
    expected = {
        "hypothesis": "Idea 1 works",
        "verdict": "refuted",
        "estimate": 0.25,
        "interval": [0.25, 0.25],
        "trials": 6,
    }
    assert done.json["iterations"][0].items() >= expected.items()
    assert "trial 6 of at most 40: 0.25, 90% interval" in done.err
    assert project.cli("-C", elsewhere, "research", "--json", "status").json["threads"] == [
        done.json
    ]
    assert project.cli("-C", elsewhere, "research", "report", thread_id).out.startswith(
        "# Finding: Does it work?"
    )


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (["nonsense"], 2, "usage"),
        (["research"], 2, "usage"),
        (["research", "Q?", "--plan", "plan.toml"], 2, "usage"),
        (["research", "Q?", "--max-iterations", "0"], 2, "usage"),
        (["research", "Q?", "--env", "A=b"], 2, "usage"),
        (["research", "staus", "--backend", "host"], 2, "usage"),
        (["research", "Q?"], 1, "no_backend"),
        (["research", "--plan", "missing.toml"], 1, "not_found"),
        (["research", "resume", "missing"], 1, "no_such_thread"),
    ],
)
def test_an_error_is_one_json_object_with_a_next_step(project, arguments, status, code):
    ran = project.cli(*arguments, "--json")
    assert (ran.status, ran.json["error"]["code"]) == (status, code)
    assert ran.json["error"]["message"]
    assert ran.json["error"]["next"]
    assert list(project.folder.iterdir()) == []


def test_a_damaged_thread_is_named_and_does_not_hide_the_others(project):
    project.run_plan("echo score: 1")
    journal = project.thread_folder / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"value":1.0', '"value":2.0'))
    project.run_plan("echo score: 0")
    lines = project.cli("research", "status").out.splitlines()
    assert [line.split()[0] for line in lines] == ["refuted", "unreadable"]
    assert "was changed" in lines[1]


@pytest.mark.slow
def test_the_demo_gives_each_change_the_verdict_that_it_deserves(project):
    ran = project.cli("demo")
    verdicts = [line.partition(":")[0] for line in ran.out.splitlines() if line.startswith("h")]
    assert ran.status == 0
    # On a busy machine, noise can keep the change that does nothing from being refuted outright.
    assert verdicts[0] in ("h1 refuted", "h1 inconclusive")
    assert verdicts[1:] == ["h2 inconclusive", "h3 supported"]
    assert "ignores_input" in ran.out
    assert (project.folder / "findout-demo/KNOWHOW.md").exists()


def test_the_demo_will_not_write_among_other_files(project):
    project.write("mine/plan.toml", "mine")
    assert project.cli("demo", "mine").status == 1
    assert [path.name for path in (project.folder / "mine").iterdir()] == ["plan.toml"]


@pytest.mark.parametrize("command", ["doctor", "finding list", "research status"])
def test_a_look_around_imports_no_slow_library(project, command):
    argv = [sys.executable, "-X", "importtime", "-m", "findout", *command.split()]
    printed = subprocess.run(argv, cwd=project.folder, capture_output=True, text=True).stderr
    imported = {line.split()[-1] for line in printed.splitlines() if line.startswith("import")}
    assert {"pydantic", "numpy", "httpx", "mcp", "matplotlib"} & imported == {"pydantic"}


@pytest.mark.slow
def test_judging_again_and_an_unchanged_paper_import_no_numpy(project):
    thread = project.run_plan("echo score: 0.875")
    project.cli("research", "report", thread.id)
    for command in (["audit"], ["research", "report", thread.id], ["report", "--html", "a.html"]):
        argv = [sys.executable, "-X", "importtime", "-m", "findout", *command]
        ran = subprocess.run(argv, cwd=project.folder, capture_output=True, text=True, check=True)
        assert "findout.lab" in ran.stderr
        assert "numpy" not in ran.stderr


def test_help_imports_nothing_heavy():
    heavy = {"pydantic", "numpy", "mcp", "filelock"}
    code = "import sys, findout.cli.main, findout.cli.program as p; p.whole_program()\n"
    code += f"print(*{heavy} & set(sys.modules))"
    assert (
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout
        == "\n"
    )


def test_the_package_exports_four_names():
    assert findout.__all__ == ["Contract", "FindoutError", "Workspace", "judge"]
