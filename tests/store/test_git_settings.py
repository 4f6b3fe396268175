"""An edit is measured and landed, however the person has set up git."""

import pytest

from findout.store import git as our_git
from findout.store.checkout import fast_forward
from findout.store.errors import FindoutError
from findout.store.repository import Repository
from findout.store.worktree import Worktree
from support.runs import git

EDITED = ["a/old.txt", "b/new.txt", "b/old.txt"]
SUBMODULE = "-c protocol.file.allow=always submodule add ../other sub; commit -m Sub"


@pytest.fixture
def top(project, tmp_path):
    for name in ("a/old.txt", "b/old.txt", "b/gone.txt"):
        project.write(name, "old\n")
    git(project.folder, "init", "--initial-branch=main")
    git(project.folder, "add", "--all")
    git(project.folder, "commit", "-m", "Start")
    git(project.folder, "clone", ".", "../other")
    return project.folder


@pytest.mark.parametrize(
    "commands",
    [
        "sparse-checkout set a",
        "config core.ignoreStat true",
        "config core.autocrlf true; config core.safecrlf true",
        "config i18n.commitEncoding latin1",
        f"{SUBMODULE}; config submodule.recurse true",
    ],
)
def test_an_edit_lands_whole(top, tmp_path, commands):
    for command in commands.split(";"):
        git(top, *command.split())
    repository, base = Repository(top), git(top, "rev-parse", "HEAD")
    work = Worktree.at(top, tmp_path / "work", base)
    for name in EDITED:
        (work.folder / name).write_text("new\n")
    (work.folder / "b/gone.txt").unlink()
    tree = work.snapshot()
    assert work.changed(base, tree) == sorted([*EDITED, "b/gone.txt"])
    made = repository.commit(tree, base, "Café\n", "refs/findout/made")
    for _ in range(2):
        fast_forward(repository, "main", base, made)
    assert git(top, "log", "-1", "--encoding=UTF-8", "--format=%s") == "Café"
    assert git(top, "status", "--short") == ""
    assert (top / "a/old.txt").read_text() == "new\n"
    assert (top / "b/old.txt").exists() == ("sparse" not in commands)


def test_a_failure_names_its_command_and_its_cause(top, tmp_path):
    (top / ".git/info").mkdir(exist_ok=True)
    (top / ".git/info/attributes").write_text("*.txt filter=lost\n")
    settings = ("-c", "filter.lost.required=true", "-c", "filter.lost.smudge=false")
    with pytest.raises(FindoutError, match="git worktree failed: error: external filter"):
        our_git.run(top, *settings, "worktree", "add", "--detach", str(tmp_path / "work"))
