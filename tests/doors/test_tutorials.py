import pytest

from support.tutorials import DOCS, run_tutorial


@pytest.mark.slow
@pytest.mark.parametrize("name", ["example", "thread", "survey"])
def test_a_tutorial_runs_as_written(project, name):
    assert any(run_tutorial(DOCS / "tutorials" / f"{name}.md", project.folder))
