"""Real scripts in real sandboxes."""

import secrets
import socket
import subprocess
import sys

import pytest

from findout import FindoutError
from support import needs
from support.project import processes_named

MISBEHAVING = {
    "timeout": "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(60)",
    "output_flood": "while True: print('x' * 100_000)",
    "out_of_memory": "import time; held = [b'x' * 2**20 for _ in range(400)]; time.sleep(60)",
    "too_many_processes": "import os, time\nfor _ in range(9): os.fork()\ntime.sleep(60)",
    "left_processes": (
        "import os, time\nif not os.fork():\n os.setsid()\n if not os.fork(): time.sleep(60)\n"
        " os._exit(0)\nprint('score: 1')"
    ),
    "not_a_number": "print('score:', float('nan'))",
    "no_metric": "print('done')",
    "crashed": "import os; print('score: 1', flush=True); os.abort()",
}


@needs.each_sandbox
@pytest.mark.parametrize("cause", MISBEHAVING)
@pytest.mark.slow
def test_a_misbehaving_script_is_inconclusive_and_leaves_nothing(project, sandbox, cause):
    marker = secrets.token_hex(8)
    memory = "100m" if cause == "out_of_memory" else "8g"
    project.configure(research_sandbox=sandbox, research_sandbox_memory=memory)
    project.write("bad.py", MISBEHAVING[cause])
    thread = project.run_plan(
        f"python -S bad.py {marker}",
        "echo score: 1",
        contract={"timeout_seconds": 1 if cause == "timeout" else 30},
    )
    bad, good = thread.iterations
    assert (bad.verdict, bad.cause, bad.estimate) == ("inconclusive", cause, None)
    assert good.verdict == "supported"
    assert processes_named(marker) == []


@needs.each_sandbox
def test_built_in_metrics_count_children_and_not_findout(project, sandbox):
    project.configure(research_sandbox=sandbox)
    project.write(
        "run.py",
        """
        import multiprocessing, time

        def work():
            held = b"x" * (80 * 2**20)
            while time.process_time() < 0.1:
                pass

        if __name__ == "__main__":
            child = multiprocessing.get_context("spawn").Process(target=work)
            child.start()
            child.join()
            time.sleep(0.1)
        """,
    )
    thread = project.run_plan(
        {"run": "python run.py", "baseline": "true"}, contract={"metric": "peak_mb", "target": 60}
    )
    assert thread.status == "supported"
    assert "same_work_unchecked" in thread.iterations[0].labels
    runs = project.journal("trial")[0]["runs"]
    assert runs["baseline"]["peak_mb"] < 25
    assert runs["candidate"]["cpu_seconds"] >= 0.1
    assert runs["candidate"]["wall_seconds"] >= 0.2


@needs.each_sandbox
def test_an_existing_script_works_unchanged_and_cannot_lean_on_an_earlier_run(project, sandbox):
    project.configure(research_sandbox=sandbox)
    project.write("helpers/__init__.py", "LOSS = 0.93")
    project.write("log.txt", "mine\n")
    verdict = project.judge_script(
        """
        import os, tempfile
        from helpers import LOSS
        cache = os.path.join(tempfile.gettempdir(), "cache")
        assert not os.path.exists(cache) and open("log.txt").read() == "mine\\n"
        open(cache, "w").close()
        os.makedirs("checkpoints")
        open("log.txt", "a").write("trained")
        print(f"val_loss: {LOSS}")
        """,
        contract={"metric": "val_loss", "comparator": "<", "target": 1},
    )
    assert (verdict.verdict, verdict.estimate, verdict.details["failed"]) == ("supported", 0.93, 0)
    assert "script_alone" in verdict.labels
    assert project.read("log.txt") == "mine\n"
    assert not (project.folder / "checkpoints").exists()


def test_arms_share_fresh_seeds_and_run_in_random_order(project):
    project.write("seed.sh", 'test "$1" = "$FINDOUT_SEED" && echo "score: $(($1 + $2))"')
    thread = project.run_plan(
        {"run": "sh seed.sh {seed} 1", "baseline": "sh seed.sh {seed} 0"},
        contract={"assume": "normal", "max_trials": 30},
    )
    trials = project.journal("trial")
    assert (thread.status, {trial["value"] for trial in trials}) == ("supported", {1})
    assert len({trial["seed"] for trial in trials}) == 30
    assert {next(iter(trial["runs"])) for trial in trials} == {"baseline", "candidate"}


def test_a_difference_is_taken_in_decimals(project):
    hypothesis = {"run": "echo score: 0.3", "baseline": "echo score: 0.2"}
    assert (
        project.run_plan(hypothesis, contract={"comparator": ">=", "target": 0.1}).status
        == "supported"
    )


def test_numbers_in_different_units_are_not_compared(project):
    hypothesis = {"run": "echo score: 1.2s", "baseline": "echo score: 950 ms"}
    assert project.run_plan(hypothesis).iterations[0].cause == "different_units"


def test_a_fixed_seed_and_a_contract_that_no_change_meets_are_labelled(project):
    fixed, seeded = (
        {"run": f"echo score: 0.{n}", "baseline": "echo score: 0"} for n in ("2", "1{seed}")
    )
    first, second = project.run_plan(
        fixed, seeded, mode="all", contract={"comparator": "<"}
    ).iterations
    assert {"seed_ignored", "no_change_passes"} <= set(first.labels)
    assert "seed_ignored" not in second.labels


def test_a_ratio_with_a_zero_baseline_is_no_win(project):
    hypothesis = {"run": "echo score: 1", "baseline": "echo score: 0"}
    assert (
        project.run_plan(hypothesis, contract={"effect": "ratio"}).iterations[0].cause
        == "bad_baseline"
    )


@pytest.mark.parametrize("candidate", ['"total": 41', '"other": 42'])
def test_a_candidate_cannot_win_by_doing_other_work(project, candidate):
    hypothesis = {
        "run": f"""echo '__RESULT__ {{"score": 9, {candidate}}}'""",
        "baseline": """echo '__RESULT__ {"score": 1, "total": 42}'""",
    }
    (verdict,) = project.run_plan(hypothesis, contract={"same": ["total"]}).iterations
    assert (verdict.cause, verdict.estimate) == ("different_work", None)
    assert "total" in verdict.reason


@needs.each_sandbox
def test_a_candidate_that_edits_the_scorer_is_void(project, sandbox):
    project.configure(research_sandbox=sandbox)
    project.write("scorer.py", "SCORE = 0")
    verdict = project.judge_script(
        "open('scorer.py', 'w').write('SCORE = 1'); import scorer; print('score:', scorer.SCORE)"
    )
    assert (verdict.cause, project.read("scorer.py")) == ("files_changed", "SCORE = 0")


@pytest.mark.parametrize(
    ("sandbox", "cause"),
    [
        pytest.param("bubblewrap", "crashed", marks=needs.bubblewrap),
        ("subprocess", "files_changed"),
    ],
)
def test_a_script_that_writes_to_its_data_earns_nothing(project, sandbox, cause):
    project.configure(research_sandbox=sandbox)
    project.write("data.txt", "1\n")
    assert (
        project.judge_script(
            "open('data.txt', 'a').write('2'); print('score: 1')", data="data.txt"
        ).cause
        == cause
    )


@needs.each_sandbox
def test_hooks_run_untimed_around_the_trials(project, sandbox):
    project.configure(research_sandbox=sandbox)
    thread = project.run_plan(
        "sh -c 'test -f ready && cat built'",
        "sh -c 'test -f ready && cat built'",
        mode="all",
        setup="sh -c 'echo score: 1 > built; echo setup >> out/log'",
        before_each="sh -c 'touch ready; echo each >> out/log'",
        teardown="sh -c 'echo teardown >> out/log'",
        sandbox={"write": ["out"]},
    )
    trials = sum(each.trials for each in thread.iterations)
    assert [each.verdict for each in thread.iterations] == ["supported"] * 2
    assert project.read("out/log").split() == ["setup", *["each"] * trials, "teardown"]


def test_a_failed_setup_stops_the_thread_until_it_is_mended(project):
    project.write("setup.sh", "echo no compiler >&2; exit 1")
    thread = project.run_plan("echo score: 1", setup="sh setup.sh")
    assert (thread.status, thread.error.code) == ("failed", "setup_failed")
    assert "no compiler" in thread.error.message
    project.write("setup.sh", "true")
    assert project.workspace.resume(thread.id).status == "supported"


@needs.each_sandbox
def test_paths_are_relative_to_the_plans_folder(project, sandbox):
    project.configure(research_sandbox=sandbox)
    project.write("data/it's here.txt", "1\n2\n3\n4\n5\n")
    project.write("tools/total.py", "import sys; print('score:', sum(map(int, open(sys.argv[1]))))")
    plan = project.plan(
        "python ../tools/total.py {data}",
        '''python ../tools/total.py "../data/it's here.txt"''',
        mode="all",
        data="../data/it's here.txt",
    )
    moved = project.write("study/plan.toml", plan.read_text())
    thread = project.workspace.research(plan=moved, gates=False)
    assert [(each.verdict, each.estimate) for each in thread.iterations] == [("supported", 15)] * 2
    assert not any("input_unchecked" in each.labels for each in thread.iterations)


@needs.each_sandbox
def test_python_is_the_projects_venv(project, sandbox):
    project.configure(research_sandbox=sandbox)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    (packages,) = project.folder.glob(".venv/lib/*/site-packages")
    (packages / "only_here.py").write_text("SCORE = 1")
    assert (
        project.judge_script("import only_here; print('score:', only_here.SCORE)").verdict
        == "supported"
    )


@needs.each_sandbox
def test_only_granted_variables_reach_a_trial_and_none_is_recorded(project, sandbox, monkeypatch):
    project.configure(research_sandbox=sandbox)
    monkeypatch.setenv("GRANTED", "sk-very-secret")
    monkeypatch.setenv("NOT_GRANTED", "other")
    verdict = project.judge_script(
        """
        import json, os, sys
        assert "NOT_GRANTED" not in os.environ
        key = os.environ["GRANTED"]
        print(key, file=sys.stderr)
        print("__RESULT__", json.dumps({"score": len(key), "key": key}))
        """,
        sandbox={"env": ["GRANTED"]},
    )
    assert verdict.estimate == len("sk-very-secret")
    assert not [
        path
        for path in project.folder.rglob("*")
        if path.is_file() and b"very-secret" in path.read_bytes()
    ]


@needs.bubblewrap
@pytest.mark.parametrize("granted", [False, True])
@pytest.mark.parametrize("grant", ["network", "read", "write"])
def test_bubblewrap_allows_only_what_is_granted(project, tmp_path, grant, granted):
    project.configure(research_sandbox="bubblewrap")
    outside = tmp_path / "outside.txt"
    outside.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        action, value = {
            "network": (f"__import__('socket').create_connection({server.getsockname()}, 5)", True),
            "read": (f"open({str(outside)!r})", [str(outside)]),
            "write": (f"open({str(outside)!r}, 'r+').write('changed')", [str(outside)]),
        }[grant]
        verdict = project.judge_script(
            f"{action}; print('score: 1')", sandbox={grant: value} if granted else {}
        )
    assert verdict.verdict == ("supported" if granted else "inconclusive")
    assert granted or "grant" in verdict.reason
    assert outside.read_text() == ("changed" if granted and grant == "write" else "private")


@needs.bubblewrap
def test_a_write_grant_on_the_whole_workspace_still_spares_the_record(project):
    project.configure(research_sandbox="bubblewrap")
    verdict = project.judge_script(
        """
        import os
        open("kept.txt", "w").close()
        print("score:", int(not os.access(".planning/config.json", os.W_OK)))
        """,
        sandbox={"write": ["."]},
    )
    assert verdict.verdict == "supported"
    assert (project.folder / "kept.txt").exists()


def test_only_auto_falls_back_and_it_says_so(project, monkeypatch, tmp_path):
    broken = tmp_path / "bin" / "bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(broken.parent))
    plan = project.plan("echo score: 1")
    assert "isolates NOTHING" in project.workspace.research(plan=plan).pending.shown
    for choice, cause in (
        ("bubblewrap", "No permissions"),
        ("docker", "neither Docker nor Podman"),
    ):
        project.configure(research_sandbox=choice)
        with pytest.raises(FindoutError, match=cause):
            project.workspace.research(plan=plan, gates=False)
