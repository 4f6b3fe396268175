import re

import pytest

from support.tutorials import DOCS, run_tutorial

SAVED_FILE = re.compile(r'^```\w+ title="(.+?)"\n(.*?)^```', re.M | re.S)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["example", "thread", "survey", "decision"])
def test_a_tutorial_runs_as_written(project, name):
    page = DOCS / "tutorials" / f"{name}.md"
    for file, text in SAVED_FILE.findall(page.read_text("utf-8")):
        project.write(file, text)
    assert any(run_tutorial(page, project.folder))
