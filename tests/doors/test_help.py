import os
from pathlib import Path

import pexpect
import pytest
from typer.main import get_command

from findout.cli.overview import TOPICS
from findout.cli.program import MODULES, program_for, whole_program
from support.project import FINDOUT


def test_every_command_has_a_topic_and_a_flag_seems_to_take_no_value(project):
    shown = {
        name for name, each in get_command(whole_program()).commands.items() if not each.hidden
    }
    assert shown <= {name for names in TOPICS.values() for name in names.split()}
    for words in ([], ["research"], ["finding", "create"]):
        printed = project.cli(*words, "--help").out
        assert "--json" in printed
        assert "<bool>" not in printed


@pytest.fixture
def bash(project, tmp_path):
    path = f"{Path(FINDOUT).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"HOME": str(tmp_path), "PATH": path, "TERM": "dumb", "PS1": "ready> "}
    with pexpect.spawn("bash", ["--norc"], env=env, encoding="utf-8", timeout=60) as shell:
        yield shell


def test_bash_completes_commands_options_and_files(bash, project):
    project.write("my-plan.toml", "")
    bash.sendline("findout --install-completion && source ~/.bashrc; echo status=$?")
    bash.expect("status=0")
    for typed, completed in (
        ("findout synth", "esize"),
        ("findout research port", "folio"),
        ("findout research --max-it", "erations"),
        ("findout research --plan my-", "plan.toml"),
        ("findout export refer", "ences"),
    ):
        bash.send(f"{typed}\t")
        bash.expect_exact(typed + completed)
        bash.sendcontrol("u")


def test_a_command_loads_its_own_module_and_no_other():
    for commands in MODULES.values():
        names = commands.split()
        loaded = get_command(program_for(["-C", "audit", "--json", names[-1], "why"])).commands
        assert set(loaded) == set(names)
