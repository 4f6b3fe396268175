"""A decision as format 1 stored it. Never regenerate it."""

import shutil
from pathlib import Path

from findout.decision import operations
from findout.decision.desk import Desk
from findout.store.workspace import Store


def test_format_1_a_decision_opens_with_its_seals_attestation_and_reviews(project):
    shutil.copytree(Path(__file__).parent / "decisions-1/research", project.folder / ".research")
    desk = Desk(Store.open(project.folder))
    status = operations.status(desk)
    assert (status.phase, status.grades) == ("decided", {"CONFIRMED": 1})
    assert status.problems == status.disputes == []
    assert [each.phase for each in status.timeline[-2:]] == ["criteria unlocked", "decided"]
    operations.write_report(desk)
    assert "| A | 9 | 2 | **47** |" in project.read(".research/REPORT.md")
