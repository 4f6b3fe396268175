"""The container sandbox, against a stand-in for the engines, and on a real one where one runs."""

import json
import os
import secrets
import shlex
import shutil
import socket
import sys
from pathlib import Path

import pytest

from findout import FindoutError
from findout.lab.container import Container, find_engine
from findout.project.checks.exports import Exports
from findout.store.repository import Repository
from findout.store.workspace import Store
from support import needs, searches
from support.project import processes_named, wait_until

pytestmark = pytest.mark.slow

IMAGE = "python:3.12-slim"
STAND_IN = Path(needs.__file__).with_name("stand_in_engine.py")
CONFINED = """
    import getpass, os, socket, sys
    def fails(action):
        try:
            action()
        except OSError:
            return True
    assert fails(lambda: open(os.environ["FINDOUT_DATA"], "a"))
    assert fails(lambda: open("/new.txt", "w"))
    assert fails(lambda: open("/var/tmp/new.txt", "w"))
    assert fails(lambda: open(sys.argv[1]))
    assert getpass.getuser()
    assert fails(lambda: socket.create_connection(("127.0.0.1", int(sys.argv[2])), 1))
    assert "UNGRANTED" not in os.environ
    for scratch in ("left.txt", "/tmp/left.txt", "/dev/shm/left.txt"):
        open(scratch, "x")
    open("out/kept.txt", "w").write(os.environ["TOKEN"][::-1])
    print("score:", sum(map(float, open(os.environ["FINDOUT_DATA"]).read().split()[1:])))
    print(os.environ["TOKEN"], file=sys.stderr)
"""


class Engines:
    """The only programs on PATH."""

    def __init__(self, folder):
        self.folder, self._bwrap = folder, shutil.which("bwrap")
        folder.mkdir()

    def install(self, *names, **settings):
        usual = {"image": IMAGE, "id": "sha256:1", "python": [sys.base_prefix]}
        (self.folder / "settings.json").write_text(
            json.dumps(usual | {"bwrap": self._bwrap} | settings)
        )
        for name in names:
            command = shlex.join([sys.executable, "-IS", str(STAND_IN)])
            (self.folder / name).write_text(f'#!/bin/sh\nexec {command} "$0" "$@"\n')
            (self.folder / name).chmod(0o755)

    @property
    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls.jsonl").read_text().splitlines()]


@pytest.fixture
def engines(tmp_path, monkeypatch):
    engines = Engines(tmp_path / "engines")
    monkeypatch.setenv("PATH", str(engines.folder))
    return engines


def check_confinement(project, monkeypatch, tmp_path):
    monkeypatch.setenv("TOKEN", "s3cret-token")
    monkeypatch.setenv("UNGRANTED", "1")
    (tmp_path / "private.txt").write_text("mine")
    data = 'a,readonly=false,"b": c.csv'
    project.write(data, "x\n1.5\n2.5\n3.5\n4.5\n")
    project.write("run.py", CONFINED)
    project.configure(research_sandbox="docker")
    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = project.run_plan(
            f"python -S run.py {tmp_path / 'private.txt'} {server.getsockname()[1]}",
            data=data,
            sandbox={"env": ["TOKEN"], "write": ["out"]},
        )
    assert thread.error is None
    assert (thread.iterations[0].verdict, thread.iterations[0].estimate) == ("supported", 12)
    assert "not_isolated" not in thread.iterations[0].labels
    assert project.read("out/kept.txt") == "nekot-terc3s"
    assert (project.folder / "out/kept.txt").stat().st_uid == os.getuid()
    assert not (project.folder / "left.txt").exists()
    assert "s3cret" not in (project.thread_folder / "journal.jsonl").read_text()


def check_limits(project):
    project.configure(research_sandbox="docker", research_sandbox_memory="64m")
    project.write("big.py", "import time; held = b'x' * 100_000_000; time.sleep(60)")
    contract = {"timeout_seconds": 1, "deterministic": True}
    thread = project.run_plan("python -S big.py", "sleep 60", "echo score: 1", contract=contract)
    assert [each.cause for each in thread.iterations] == ["out_of_memory", "timeout", None]


def check_a_change_search(project):
    project.configure(research_sandbox="docker")
    searches.commit_program(project)
    thread = searches.search(project, {"cheaper": searches.setting("first", 5)})
    assert searches.outcomes(thread) == {"cheaper": "supported"}


def check_a_projects_check(project):
    project.write("probe.py", "import sys; print(sys.version_info.major)")
    searches.commit_program(project)
    exports = Exports.of(Store.open(project.folder), Repository(project.folder), "docker")
    line = "python probe.py && command -v python"
    with exports.shell("HEAD", [line]) as run_line:
        finished = run_line(line, 60)
    assert (finished.exit_code, finished.stderr) == (0, "")
    assert finished.stdout.startswith("3\n")
    assert finished.stdout.endswith("/tools/python\n")


def check_a_kill(project):
    marker = secrets.token_hex(8)
    project.write("slow.py", "import time; time.sleep(60)")
    plan = project.plan(f"python -S slow.py {marker}")
    running = project.start("research", "--plan", plan, "--no-gates", "--sandbox", "docker")
    wait_until(lambda: processes_named(marker))
    running.kill()
    running.communicate()
    wait_until(lambda: not processes_named(marker), seconds=10)


@pytest.mark.container_engine
def test_on_a_real_engine_a_trial_is_confined(project, monkeypatch, tmp_path):
    check_confinement(project, monkeypatch, tmp_path)


@pytest.mark.container_engine
@pytest.mark.parametrize(
    "check", [check_limits, check_a_change_search, check_a_projects_check, check_a_kill]
)
def test_on_a_real_engine(project, check):
    check(project)


@needs.bubblewrap
@pytest.mark.parametrize("name", ["docker", "podman"])
def test_a_trial_is_confined(project, engines, monkeypatch, tmp_path, name):
    engines.install(name)
    check_confinement(project, monkeypatch, tmp_path)
    assert "s3cret" not in str(engines.calls)
    assert {
        *("--rm", "--pull=never", "--read-only", "--cap-drop=ALL", "--network=none", "--cpus=1"),
        *("--security-opt=no-new-privileges", f"--user={os.getuid()}:{os.getgid()}"),
    } <= set(engines.calls[-1])


@needs.bubblewrap
def test_a_rootless_engine_runs_trials_as_its_root(engines, monkeypatch):
    engines.install("podman", rootless=True)
    monkeypatch.setattr(os, "getgid", lambda: 1000)
    assert find_engine(Container(IMAGE, 1, network=False)).user == "0:0"
    assert [call[1] for call in engines.calls].count("run") == 2


@needs.bubblewrap
@pytest.mark.parametrize(
    ("settings", "place"),
    [({"volumes": {"/cache": {}}}, "/cache"), ({"podman_answers": True}, "/var/tmp")],
)
def test_an_engine_that_keeps_files_between_runs_is_passed_over(engines, settings, place):
    container = Container(IMAGE, 1, network=False)
    engines.install("docker", **settings)
    with pytest.raises(FindoutError, match=f"leave files for the next in {place}"):
        find_engine(container)
    engines.install("podman", **settings)
    assert find_engine(container).name == "Podman"


@needs.bubblewrap
def test_a_change_search_runs_in_containers(project, engines):
    engines.install("docker")
    for program in ("git", "sh", "sed"):
        (engines.folder / program).symlink_to(shutil.which(program, path=os.defpath))
    check_a_change_search(project)
    assert "on Docker" in project.journal("gate")[0]["shown"]


@needs.bubblewrap
def test_python_in_a_projects_check_is_the_images_python3(project, engines):
    engines.install("docker")
    (engines.folder / "git").symlink_to(shutil.which("git", path=os.defpath))
    check_a_projects_check(project)


@needs.bubblewrap
def test_limits_hold(project, engines):
    engines.install("docker")
    check_limits(project)


@needs.bubblewrap
@pytest.mark.parametrize(
    ("name", "gpu"), [("docker", "--gpus=all"), ("podman", "--device=nvidia.com/gpu=all")]
)
def test_the_keys_reach_the_engine_and_the_gate(project, engines, name, gpu):
    engines.install(name, image="mine:1")
    project.configure(
        research_sandbox_image="mine:1",
        research_sandbox_cpus=2.5,
        research_sandbox_memory="1g",
        research_sandbox_network="bridge",
    )
    plan = project.plan("""sh -c 'test "$IMAGE" = yes && echo score: 1'""", sandbox={"gpu": True})
    paused = project.workspace.research(plan=plan)
    assert f"mine:1 on {name.title()}, with 2.5 CPU and the NETWORK" in paused.pending.shown
    assert project.workspace.resume(paused.id).iterations[0].verdict == "supported"
    assert {"--cpus=2.5", "--memory=1152m", "--network=bridge", gpu} <= set(engines.calls[-1])

    engines.install(name, image="mine:1", id="sha256:2")
    assert project.workspace.research(plan=plan).pending.id != paused.pending.id


@needs.bubblewrap
def test_auto_takes_bubblewrap_then_an_engine_that_works_then_a_subprocess(project, engines):
    def chosen():
        return project.workspace.research(plan=project.plan("echo score: 1")).pending.shown

    engines.install("docker", "podman", down=["docker", "podman"])
    assert "isolates NOTHING" in chosen()
    engines.install(down=["docker"])
    assert "on Podman" in chosen()
    engines.install()
    assert "on Docker" in chosen()
    (engines.folder / "bwrap").symlink_to(engines._bwrap)
    assert "Sandbox: bubblewrap" in chosen()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"down": ["docker"]}, "Cannot connect to the docker daemon"),
        ({"image": "other"}, f"Run `docker pull {IMAGE}`"),
        ({"cannot_run": "cgroups in hybrid mode not supported"}, "hybrid mode"),
        ({"cannot_run": "NanoCPUs can not be set"}, "the cpu controller"),
        ({"cannot_run": 'exec: "python3": executable file not found in $PATH'}, "has Python"),
        ({"remote": True}, "does not reach this machine"),
    ],
)
def test_an_explicit_choice_never_falls_back(project, engines, settings, said):
    engines.install("docker", **settings)
    project.configure(research_sandbox="docker")
    with pytest.raises(FindoutError, match=said):
        project.run_plan("echo score: 1")
    checks = {each["name"]: each for each in project.cli("doctor", "--json").json["checks"]}
    assert (checks["engine"]["state"], checks["isolation"]["state"]) == ("broken", "broken")


@needs.bubblewrap
def test_doctor_shows_the_engine_and_the_executor(project, engines):
    def details():
        return {c["name"]: c["detail"] for c in project.cli("doctor", "--json").json["checks"]}

    engines.install("podman")
    assert details()["engine"] == f"Podman ({engines.folder}/podman) runs {IMAGE}"
    project.configure(research_executor="tls://127.0.0.1:1")
    assert "workers of tls://127.0.0.1:1, which was not contacted" in details()["executor"]


@needs.bubblewrap
def test_a_killed_findout_ends_the_container(project, engines):
    engines.install("docker")
    check_a_kill(project)
