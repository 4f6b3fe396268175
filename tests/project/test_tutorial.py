import pytest

from support.runs import git
from support.tutorials import DOCS, run_tutorial


@pytest.mark.slow
def test_the_project_tutorial_runs_as_written(project):
    run_tutorial(DOCS / "tutorials" / "project.md", project.folder)
    repository = project.folder / "findout-tutorial" / "spent"
    assert "seen.add(expense)" in git(repository, "show", "main:spent.py")
    assert git(repository, "status", "--porcelain") == ""
    assert project.cli("tutorial", "--json").json["error"]["code"] == "not_empty"


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("$ cd /; X=b\n$ echo a $X \\\n> c; false  # exit 1\na ... c", None),
        ("$ echo a; echo b\nb\na", "did not print: a"),
        ("$ true\n$ false\n$ true", "exited with 1, not 0"),
    ],
)
def test_the_runner_holds_a_page_to_its_words(project, block, complaint):
    page = project.write("page.md", f"```sh\n$ false\n```\n\n```console\n{block}\n```\n")
    if complaint is None:
        assert run_tutorial(page, project.folder) == ["", "a b c\n"]
    else:
        with pytest.raises(AssertionError, match=complaint):
            run_tutorial(page, project.folder)
