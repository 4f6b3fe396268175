"""The share that findout wrote, on real repositories."""

import subprocess

import pytest

from findout.project.singularity import singularity
from findout.store.errors import FindoutError
from findout.store.workspace import Store


@pytest.fixture
def git(project):
    def git(*words):
        who = ("-c", "user.name=Person", "-c", "user.email=person@localhost")
        return subprocess.check_output(["git", *who, *words], cwd=project.folder, text=True)

    git("init", "-qb", "main")
    return git


@pytest.fixture
def commit(project, git):
    def commit(message, files):
        for name, lines in files.items():
            text = (
                lines
                if isinstance(lines, bytes)
                else "".join(f"{name} {n}\n" for n in range(lines))
            )
            project.write(name, text)
        git("add", "-A")
        git("commit", "-qm", message, "--allow-empty")

    return commit


def test_each_writer_is_counted_apart_and_only_for_lines_of_code(project, git, commit):
    commit("Start", {"old.py": 100})
    git("tag", "v1")
    git("checkout", "-qb", "work")
    planned = {"a.py": 30, ".planning/STATE.md": 500, "logo.png": b"\0\1\2"}
    commit("Add a\n\nFindout-Run: phase-1\nFindout-Plan: 01-01", planned)
    git("mv", "old.py", "new\tnamé.py")
    commit("Move it\n\nFindout-Run: phase-1", {})
    git("checkout", "-q", "main")
    commit("Faster\n\nThread: speed#2", {"b.py": 10})
    commit("feat(evolve): more\n\nIteration 7", {"c.py": 20})
    commit("Explain Findout-Run: x\n\nIt said\nFindout-Run: x\n\nThread: on the list", {"d.py": 40})
    commit("Nothing", {})
    git("merge", "-q", "--no-ff", "work", "-m", "Merge\n\nFindout-Run: phase-1")
    git("config", "diff.renames", "false")

    found = project.cli("singularity", "--by-iteration", "--json").json
    assert (found["window"], found["singularity_pct"], found["findout_pct"]) == ("v1..HEAD", 60, 40)
    assert (found["evolve_commits"], found["total_commits"]) == (4, 6)
    assert (found["total_loc_added"], found["total_loc_removed"]) == (100, 0)
    assert {each["iteration"]: each["loc_added"] for each in found["by_iteration"]} == {
        "phase-1": 30,
        "speed": 10,
        "7": 20,
    }
    assert found["notes"] == ["Left out: 1 merge, 1 binary file, 500 planning lines."]
    store = Store(project.folder)
    assert singularity(store, everything=True).findout_pct == 20
    assert next(singularity(store, "HEAD").lines()) == "No lines were added in HEAD..HEAD."


def test_a_shallow_clone_does_not_credit_its_oldest_commit_with_everything(
    project, git, commit, tmp_path
):
    commit("Start", {"old.py": 1000})
    commit("One\n\nFindout-Run: r", {"a.py": 1})
    commit("Two", {"b.py": 5})
    git("clone", "-q", "--depth=2", project.folder.as_uri(), str(tmp_path / "clone"))
    found = singularity(Store(tmp_path / "clone"))
    assert (found.total_loc_added, found.findout_pct) == (5, 0)
    assert ["No tag" in found.notes[0], "shallow" in found.notes[1]] == [True, True]


def test_what_cannot_be_counted_is_refused(project, git, commit, tmp_path):
    def refusal(folder, *since, **options):
        with pytest.raises(FindoutError) as raised:
            singularity(Store(folder), *since, **options)
        return raised.value.code

    assert refusal(tmp_path) == "not_a_repository"
    assert refusal(project.folder) == "no_commit"
    commit("Start", {"a.py": 1})
    assert refusal(project.folder, "--output=x") == "no_such_commit"
    assert refusal(project.folder, "") == "no_such_commit"
    assert refusal(project.folder, "HEAD", everything=True) == "usage"
