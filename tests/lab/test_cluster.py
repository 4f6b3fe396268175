"""Trials on a real Dask cluster, whose workers cannot see the project's folder."""

import json
import secrets
import socket
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest

from findout import FindoutError
from findout.lab.cluster import client, parcel
from support import needs
from support.cluster import start_cluster
from support.project import Project, processes_named, wait_until

pytestmark = [needs.bubblewrap, pytest.mark.slow]

SCORER = """
    import os, random, sys, time
    rows = [float(line) for line in open("../rows.csv").read().split()[1:]]
    noise = random.Random(os.environ["FINDOUT_SEED"] + sys.argv[1])
    time.sleep(noise.uniform(0, 0.1))  # so that trials end out of order
    print("score:", sum(rows) * float(sys.argv[1]) + noise.gauss(0, 20))
"""


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    return tmp_path_factory.mktemp("projects")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, projects):
    with start_cluster(tmp_path_factory.mktemp("cluster"), 2, projects, threads=2) as cluster:
        yield cluster


@pytest.fixture
def new_project(projects, monkeypatch):
    def make(**config):
        project = Project(Path(tempfile.mkdtemp(" é", dir=projects)))
        project.configure(**config)
        monkeypatch.chdir(project.folder)
        return project

    return make


def seeded_plan(project):
    project.write("rows.csv", "x\n" + "".join(f"{n}.5\n" for n in range(12)))
    project.write("code/score.py", SCORER)
    plan = project.plan(
        {"run": "python -S score.py 1.7", "baseline": "python -S score.py 1"},
        contract={"target": 0, "alpha": 1e-4, "max_trials": 60},
        data="../rows.csv",
    )
    return plan.rename(project.folder / "code/plan.toml")


def outcome(project):
    trials = [
        (trial["seed"], trial["value"], [(arm, run["value"]) for arm, run in trial["runs"].items()])
        for trial in project.journal("trial")
    ]
    verdict = project.cli("research", "status", project.thread_folder.name, "--json").json
    keys = ("verdict", "estimate", "interval", "trials", "labels")
    return trials, [verdict["iterations"][0][key] for key in keys]


def test_a_seeded_experiment_is_the_same_as_here_also_when_a_worker_is_killed(
    new_project, projects, tmp_path, monkeypatch
):
    monkeypatch.setattr(secrets, "randbits", lambda _: 7)  # the thread's seed
    here = new_project()
    here.workspace.research(plan=seeded_plan(here), gates=False)
    expected = outcome(here)
    assert expected[1][0] == "supported"
    assert len(expected[0]) > 12

    with start_cluster(tmp_path, 2, projects) as cluster:
        whole = new_project(research_executor=cluster.address)
        whole.workspace.research(plan=seeded_plan(whole), gates=False)
        assert outcome(whole) == expected
        assert whole.journal("probe")  # the input control ran there too
        wait_until(lambda: not cluster.files_left())

        wounded = new_project(research_executor=cluster.address, research_gates={"kg_write": False})
        paused = wounded.workspace.research(plan=seeded_plan(wounded))
        running = wounded.start("research", "resume", paused.id)
        wait_until(lambda: len(wounded.journal("trial")) >= 4 and len(cluster.files_left()) == 2)
        cluster.workers[0].kill()
        assert len(wounded.journal("trial")) < len(expected[0]) - 2
        running.communicate(timeout=60)
        assert running.returncode == 0
        assert outcome(wounded) == expected


def test_a_timed_pair_runs_on_one_worker_and_alone(new_project, cluster, monkeypatch):
    monkeypatch.setenv("WORKER_NAME", "local")
    project = new_project(research_executor=cluster.address)
    project.write(
        "nap.py",
        """
        import json, os, sys, time
        began = time.time()
        time.sleep(float(sys.argv[1]))
        worker = os.environ["WORKER_NAME"]
        print("__RESULT__", json.dumps({"span": [began, time.time()], "worker": worker[-1]}))
        """,
    )
    project.run_plan(
        {"run": "python -S nap.py 0.01", "baseline": "python -S nap.py 0.05"},
        contract={"metric": "wall_seconds", "comparator": "<", "target": 0, "max_trials": 8},
        sandbox={"env": ["WORKER_NAME"]},
    )
    trials = [[run["printed"] for run in t["runs"].values()] for t in project.journal("trial")]
    assert {(first["worker"], second["worker"]) for first, second in trials} == {
        ("0", "0"),
        ("1", "1"),
    }
    spans = sorted((first["span"][0], second["span"][1]) for first, second in trials)
    assert all(earlier[1] < later[0] for earlier, later in pairwise(spans))


def test_workers_are_sandboxed_set_up_and_torn_down(new_project, cluster):
    project = new_project(research_executor=cluster.address)
    project.write(".planning/private.txt", "mine")
    project.write(
        "look.py",
        f"""
        import os, socket
        assert open("made.txt").read() == "1\\n"
        assert not os.path.exists(".planning") and "WORKER_NAME" not in os.environ
        assert not os.path.exists({str(cluster.folder / "scheduler.json")!r})
        assert socket.socket().connect_ex(("127.0.0.1", {cluster.address.rpartition(":")[2]}))
        print("score: 1")
        """,
    )
    thread = project.run_plan(
        "python -S look.py", setup="sh -c 'echo 1 >> made.txt'", teardown="sh -c 'exit 3'"
    )
    assert thread.iterations[0].verdict == "supported"
    assert "status 3" in project.journal("teardown_failed")[0]["why"]
    wait_until(lambda: not cluster.files_left())


def test_a_killed_findout_leaves_nothing_on_the_workers(new_project, cluster):
    project, marker = new_project(research_executor=cluster.address), secrets.token_hex(8)
    project.write("slow.py", "import time; time.sleep(60)")
    running = project.start(
        "research", "--plan", project.plan(f"python -S slow.py {marker}"), "--no-gates"
    )
    wait_until(lambda: len(processes_named(marker)) == 2)
    running.kill()
    running.communicate()
    wait_until(lambda: not processes_named(marker) and not cluster.files_left(), seconds=20)


@pytest.mark.parametrize(
    ("config", "plan", "said"),
    [
        ({"research_sandbox": "docker", "research_sandbox_image": "none"}, {}, "No container can"),
        ({"research_python": "/no/python"}, {}, "research_python names /no/python"),
        ({}, {"sandbox": {"env": ["ONLY_HERE"]}}, "ONLY_HERE is granted to trials, but it is not"),
        ({}, {"setup": "false"}, "setup command failed"),
    ],
)
def test_what_a_worker_lacks_stops_the_thread(
    new_project, cluster, monkeypatch, config, plan, said
):
    monkeypatch.setenv("ONLY_HERE", "a secret")
    project = new_project(research_executor=cluster.address, **config)
    ran = project.cli("research", "--plan", project.plan("echo score: 1", **plan), "--no-gates")
    assert ran.status != 0
    assert "On the worker tcp://127.0.0.1" in " ".join((ran.out + ran.err).split())
    assert said in " ".join((ran.out + ran.err).split())
    assert project.journal("trial") == []


def test_another_release_on_the_cluster_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(client, "OUR_RELEASE", "0.0.1")
    with (
        client.connect(cluster.address) as connected,
        pytest.raises(FindoutError, match=r"has 0\.0\.1"),
    ):
        client.require_same_findout(connected, cluster.address, list(connected.nthreads()))


@pytest.fixture
def silent_address():
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{taken.getsockname()[1]}"


def test_the_gate_says_where_code_and_data_go_and_covers_it(project, silent_address):
    project.write("rows.csv", "x\n1\n")
    plan = project.plan("echo score: 1", data="rows.csv")
    local = project.workspace.research(plan=plan).pending
    project.configure(research_executor=silent_address)
    gate = project.workspace.research(plan=plan).pending
    assert f"workers of {silent_address}" in gate.shown
    assert "UNENCRYPTED: the whole folder, the data." in gate.shown
    assert gate.id != local.id


def test_an_absent_scheduler_runs_nothing_here_and_the_thread_resumes(
    new_project, silent_address, cluster, monkeypatch
):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 0.3)
    project = new_project(research_executor=silent_address)
    thread = project.run_plan("echo score: 1")
    assert (thread.error.code, project.journal("trial")) == ("cluster_unavailable", [])
    project.configure(research_executor=cluster.address)
    assert project.workspace.resume(thread.id).status == "supported"


def test_a_scheduler_with_no_worker_and_one_that_dies_are_named(new_project, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "NO_WORKER_SECONDS", 0.2)
    with start_cluster(tmp_path, 0) as cluster:
        project = new_project(research_executor=cluster.address)
        thread = project.run_plan("sh -c 'sleep 0.2; echo score: 1'", contract={"alpha": 1e-6})
        assert "has had no worker" in thread.error.message
        cluster.add_workers()
        running = project.start("research", "resume", thread.id, "--json")
        wait_until(lambda: project.journal("trial"))
        cluster.scheduler.kill()
        assert json.loads(running.communicate(timeout=60)[0])["error"]["code"] == "cluster_failed"
        assert all(trial["value"] == 1 for trial in project.journal("trial"))


@pytest.mark.parametrize(
    "address", ["host:8786", "tcp://host", "tcp://me:hunter2@host:1", "tcp://host:99999", ""]
)
def test_a_bad_address_is_refused_and_not_repeated(project, address):
    project.configure(research_executor=address)
    with pytest.raises(FindoutError, match="tcp://HOST:PORT") as refused:
        project.run_plan("echo score: 1")
    assert "hunter2" not in str(refused.value)


def test_what_cannot_work_without_a_shared_disk_is_refused(project, silent_address, monkeypatch):
    project.configure(research_executor=silent_address)
    with pytest.raises(FindoutError, match="workers cannot write here"):
        project.run_plan("echo score: 1", sandbox={"write": ["out"]})
    with project.write("big.bin", b"").open("wb") as file:
        file.truncate(parcel.MOST_BYTES + 1)
    assert "big.bin" in project.run_plan("echo score: 1").error.message


def test_a_link_carries_nothing_that_was_not_granted(new_project, cluster, tmp_path):
    project = new_project(research_executor=cluster.address)
    (tmp_path / "outside.txt").write_text("score: 0")
    (project.folder / "out.txt").symlink_to(tmp_path / "outside.txt")
    (project.folder / "in.txt").symlink_to(project.write("sub/inside.txt", "score: 1"))
    thread = project.run_plan("sh -c 'cat out.t?t'", "sh -c 'cat in.t?t'")
    assert [(each.verdict, each.cause) for each in thread.iterations] == [
        ("inconclusive", "crashed"),
        ("supported", None),
    ]
