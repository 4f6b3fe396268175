"""What an earlier findout stored must open and resume. Never regenerate these workspaces."""

import shutil
from pathlib import Path

import pytest

from support.tables import TWO_GROUPS


def opened(sample, project):
    shutil.copytree(Path(__file__).with_name(sample), project.folder, dirs_exist_ok=True)
    for name in ("planning", "research"):
        (project.folder / name).rename(project.folder / f".{name}")
    return project.workspace


@pytest.fixture
def format_1(project):
    return opened("1", project)


def test_format_1_a_finished_thread_opens(format_1):
    thread = format_1.status("which-setting-scores-6782de")
    assert [(each.verdict, each.estimate) for each in thread.iterations] == [
        ("refuted", 0.1),
        ("supported", 0.9),
    ]


def test_format_1_a_gate_that_was_shown_can_be_approved(format_1):
    assert format_1.resume("which-setting-scores-6782de-2").pending.gate == "kg_write"


def test_format_1_an_ask_can_be_answered(format_1):
    thread = format_1.answer("is-new-better-e79290", {"table": TWO_GROUPS}, ask="ask-be96915965")
    assert thread.iterations[0].estimate == 4


def test_format_1_a_snapshot_is_searched_and_quoted(format_1):
    assert [hit.source for hit in format_1.retrieve("tide")] == ["src-71b02c898d5d"]
    assert format_1.check_quote("src-71b02c898d5d", "a rise of 3.2 mm").found


@pytest.mark.parametrize("version", [1, 2])
def test_a_paper_passes_the_audit_and_is_written_again_in_place(project, version):
    name, research = "which-setting-scores-6782de", project.folder / ".planning/research"
    workspace = opened(f"paper-{version}", project)
    found = workspace.audit()
    assert found.ok
    assert not [each for each in found.unchecked if each.path.endswith((".png", "written.txt"))]
    figure = research / "threads" / name / "figures/trials.png"
    figure.write_bytes(b"another picture")
    assert workspace.audit().ok == (version == 1)  # which holds no digest of it
    project.cli("research", "report", name)
    assert [path.name for path in figure.parents[1].glob("PAPER*")] == ["PAPER.md"]
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert workspace.audit().ok
