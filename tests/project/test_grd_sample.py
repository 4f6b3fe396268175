"""GRD's sample project opens whole."""

import json

import pytest

from findout.project.files import charter, reports
from findout.project.files.front import read_page
from findout.project.files.layout import Layout
from findout.project.files.plan import read_plans
from findout.project.files.roadmap import read_roadmap
from findout.project.files.state import read_state
from findout.project.monitoring import details, genome
from findout.project.monitoring.drift import drift
from findout.project.monitoring.progress import progress
from findout.store.workspace import Store
from support import needs

pytestmark = needs.public_data
SAMPLE = needs.PUBLIC_DATA / "grd-planning"


@pytest.fixture
def expected():
    return json.loads((SAMPLE / "expected.json").read_text())


@pytest.fixture
def layout(tmp_path):
    (tmp_path / ".planning").mkdir()
    for path in (SAMPLE / "planning").iterdir():
        (tmp_path / ".planning" / path.name).symlink_to(path)
    return Layout.of(Store.open(tmp_path))


def test_the_project_its_state_and_its_requirements(layout, expected):
    state, project = read_state(layout), charter.read_project(layout)
    assert (project.name, layout.milestone) == (expected["project"], expected["milestone"])
    assert len(project.constraints) == len(project.out_of_scope) == len(state.decisions) == 1
    assert expected["state"] == {
        "current_phase": state.phase,
        "total_phases": state.total_phases,
        "status": state.status,
        "progress_percent": state.progress,
        "blockers": list(state.blockers),
    }
    found = [{"id": r.id, "status": r.status} for r in charter.read_requirements(layout)]
    assert found == expected["requirements"]


def test_the_phases_and_their_plans(layout, expected):
    roadmap = read_roadmap(layout)
    assert roadmap.warnings == ()
    for phase, wanted in zip(roadmap.phases, expected["phases"], strict=True):
        folder = layout.folder(phase.number)
        paths = folder.documents("VERIFICATION")
        report = read_page(paths[0]) if paths else None
        found = {
            "number": phase.number,
            "name": phase.name,
            "goal": phase.goal,
            "depends_on": list(phase.depends_on),
            "plans": [
                {
                    "id": plan.id,
                    "wave": plan.wave,
                    "depends_on": list(plan.depends_on),
                    "files_modified": list(plan.files_modified),
                    "must_have_artifacts": [each.path for each in plan.artifacts],
                    "has_summary": folder.summary_path(plan.id).exists(),
                }
                for plan in read_plans(folder)
            ],
            "verification_status": report and report.get("status"),
            "reflection_verdict": report and reports.read_reflections(report.body)[0].verdict,
        }
        assert found == {key: wanted[key] for key in wanted if key != "disk_status"}


def test_its_summary_is_a_claim(layout, expected):
    found = progress(layout.store)
    assert [each.disk_status for each in found.phases] == [
        each["disk_status"] for each in expected["phases"]
    ]
    assert [each.state for each in found.phases] == ["claimed", "unplanned"]
    assert (found.percent, found.claimed_percent) == (0, expected["state"]["progress_percent"])
    assert found.next.startswith("findout verify-phase 1 ")
    assert details.health(layout.store).ok


def test_grds_drift_is_reproduced_and_ours_sees_that_the_phase_is_on_goal(layout, expected):
    found = drift(layout.store)
    assert found.grd.to_json() == expected["drift"]
    assert (found.phases, found.weighted, found.causes) == (["1"], 0, [])


def test_its_genome(layout, expected):
    found = genome.show(layout.store)
    assert list(found.heuristics) == expected["genome"]["heuristics"]
    assert [each.date for each in found.snapshots] == expected["genome"]["snapshots"]
    assert found.heuristics[0] in genome.for_planner(layout.store)
