import os
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from typer.main import get_command

from findout.cli.overview import TOPICS, below
from findout.cli.program import whole_program
from support import needs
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


COMPLETIONS = (
    ("findout synth", "esize"),
    ("findout research port", "folio"),
    ("findout research --max-it", "erations"),
    ("findout research --plan my-", "plan.toml"),
    ("findout export refer", "ences"),
)


@pytest.fixture
def shell_env(project, tmp_path):
    project.write("my-plan.toml", "")
    path = f"{Path(FINDOUT).parent}{os.pathsep}{os.environ['PATH']}"
    kept = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return kept | {"HOME": str(tmp_path), "PATH": path, "TERM": "dumb", "PS1": "ready> "}


@pytest.mark.parametrize(
    ("shell", "set_up"),
    [
        ("bash --norc", "findout --install-completion && source ~/.bashrc"),
        pytest.param(
            "zsh -f",
            'autoload -Uz compinit && compinit -u && eval "$(findout --show-completion)"',
            marks=needs.zsh,
        ),
        pytest.param("zsh -f", "findout --install-completion && source ~/.zshrc", marks=needs.zsh),
    ],
    ids=["bash", "zsh", "zsh-installed"],
)
def test_tab_completes_commands_options_and_files(shell_env, shell, set_up):
    with pexpect.spawn(shell, env=shell_env, encoding="utf-8", timeout=60) as terminal:
        terminal.sendline(f"{set_up}; echo status=$?")
        terminal.expect("status=0")
        for typed, completed in COMPLETIONS:
            terminal.send(f"{typed}\t")
            terminal.expect_exact(typed[-5:] + completed)
            terminal.sendcontrol("u")


@needs.fish
def test_fish_completes_them_too(shell_env):
    asks = "".join(f"complete -C '{typed}'; " for typed, _ in COMPLETIONS)
    script = f"findout --install-completion >/dev/null; {asks}"
    printed = subprocess.check_output(["fish", "-c", script], env=shell_env, text=True, timeout=60)
    offered = [line.partition("\t")[0] for line in printed.splitlines()]
    assert offered == [typed.split()[-1] + completed for typed, completed in COMPLETIONS]


ALONE = """
import os
from typer.main import get_command
from findout.cli.overview import below
from findout.cli.program import MODULES, program_for

for names in MODULES.values():
    if not os.fork():  # so that no module is there only because another was loaded
        root = get_command(program_for(["-C", "audit", "--json", names.split()[-1], "why"]))
        assert set(root.commands) == set(names.split())
        print(*(" ".join(path) for path, _ in below(root) if path), sep="\\n", flush=True)
        os._exit(0)
    os.wait()
"""


def test_each_module_is_loaded_alone_and_together_they_hold_every_command():
    printed = subprocess.check_output([sys.executable, "-c", ALONE], text=True)
    whole = [" ".join(path) for path, _ in below(get_command(whole_program())) if path]
    assert sorted(printed.splitlines()) == sorted(whole)
