"""`init`, and the landscape that surveys add to."""

import json
import subprocess
from pathlib import Path

import pexpect
import pytest

from findout.agents.watcher import Watcher
from findout.project.files.charter import read_project, read_requirements
from findout.project.files.layout import Layout
from findout.project.planning.codebase import Codebase
from findout.project.planning.excerpts import excerpts_for
from findout.project.planning.init import Brief, from_document, initialise
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from findout.survey.run import operations as surveys
from support.project import FINDOUT
from support.runs import git
from support.workflow import repository

LANDSCAPE = ".planning/milestones/v0.1/research/LANDSCAPE.md"


def files_of(project):
    found = (project.folder / ".planning").rglob("*")
    return {p: p.read_bytes() for p in found if p.is_file() and ".cache" not in p.parts}


def test_existing_code_is_mapped_and_its_tests_become_a_standing_check(project):
    repo = repository(project, **{"requirements.txt": "numpy>=2\n", "LICENSE": "MIT License\n"})
    repo.configure(research_sandbox="subprocess", mine={"kept": 1})
    ran = repo.cli("init", "Count words | fast", "--requirement", "Count any spacing")
    assert ran.status == 0
    assert "all work must pass `python -m unittest discover -s .`" in ran.out
    assert json.loads(repo.read(".planning/config.json")) == {
        "research_sandbox": "subprocess",
        "mine": {"kept": 1},
        "verification": {"commands": ["python -m unittest discover -s ."]},
    }
    layout = Layout.of(repo.store)
    assert (layout.milestone, read_project(layout).what) == ("v0.1", "Count words | fast")
    assert [each.title for each in read_requirements(layout)] == ["Count any spacing"]
    assert all(word in repo.read(".planning/codebase/MAP.md") for word in ("numpy>=2", "MIT"))
    assert layout.genome.exists()

    before = files_of(repo)
    again = initialise(repo.store, Brief("Another goal", test="make check"))
    assert (again.written, files_of(repo)) == ([], before)
    assert "was not used" in again.warnings[0]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tests/test_a.py": "def test_a(): pass"}, ["python -m pytest -q"]),
        ({"package.json": '{"scripts": {"test": "jest"}}'}, ["npm test"]),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, []),
        ({"package.json": "{broken", "Makefile": "test: all\n\t./t\n"}, ["make test"]),
        ({"go.mod": "module a\n", "Cargo.toml": "["}, ["cargo test --offline", "go test ./..."]),
        ({"node_modules/x/test_a.py": "def test_a(): pass"}, []),
    ],
)
def test_the_test_command_is_found(project, files, expected):
    for name, text in files.items():
        project.write(name, text)
    codebase = Codebase(project.folder)
    assert codebase.test_commands == expected
    assert {each.aspect for each in codebase.facts()} >= {"dependencies", "licence"}


def test_with_no_repository_or_no_commit_it_says_what_to_type_and_commits_nothing(project):
    store = Store.open(project.folder)
    assert "git init &&" in initialise(store, Brief("A goal")).warnings[0]
    assert not (project.folder / ".git").exists()
    git(project.folder, "init", "--quiet")
    assert "has no commit" in initialise(store, Brief()).warnings[0]
    assert git(project.folder, "rev-list", "--all") == ""


def test_a_document_gives_the_goal_and_the_lists(project):
    text = "# Tides\r\n\r\nPack tide\r\nreadings.\r\n\r\n## Requirements\r\n* Lossless\r\n"
    path = project.write("brief.md", f"{text}## Non-goals\r\n1. Forecasts\r\n".encode("utf-16"))
    store = Store.open(project.folder)
    initialise(store, from_document(path, Brief()))
    found = read_project(Layout.of(store))
    assert (found.name, found.what) == ("Tides", "Pack tide readings.")
    assert found.out_of_scope == ("Forecasts",)
    assert [each.title for each in read_requirements(Layout.of(store))] == ["Lossless"]


@pytest.mark.parametrize(
    ("brief", "config", "code"),
    [
        (Brief(" "), None, "no_goal"),
        (Brief("x" * 3000), None, "bad_text"),
        (Brief("A goal", test="echo fine"), None, "usage"),
        (Brief("A goal"), "{,}", "bad_json"),
    ],
)
def test_a_refusal_writes_nothing(project, brief, config, code):
    if config:
        project.write(".planning/config.json", config)
    before = files_of(project)
    with pytest.raises(FindoutError) as refused:
        initialise(Store.open(project.folder), brief)
    assert (refused.value.code, files_of(project)) == (code, before)


def test_the_interview(project):
    repository(project)
    child = pexpect.spawn(FINDOUT, ["init"], encoding="utf-8", timeout=120)
    for prompt, typed in (
        ("What is it for", "Count words"),
        ("- ", "Any spacing"),
        ("- ", ""),
        ("- ", ""),
        ("unittest discover", "python check.py"),
    ):
        child.expect(prompt)
        child.sendline(typed)
    child.expect("must pass `python check.py`")
    child.expect(pexpect.EOF)
    assert "REQ-01: Any spacing" in project.read(".planning/REQUIREMENTS.md")


def test_gd_init_with_a_workflow_prints_its_context_and_starts_nothing(project):
    repo = repository(project)
    repo.roadmap("Count")
    repo.phase_plan("01-01", "python check.py")
    before = files_of(repo)
    printed = subprocess.check_output([Path(FINDOUT).with_name("gd"), "init", "plan-phase", "1"])
    context = json.loads(printed)
    assert (context["phase_name"], context["incomplete_plans"]) == ("Count", ["01-01-PLAN.md"])
    assert files_of(repo) == before


def test_the_planner_is_shown_the_files_that_matter_within_its_budget(project):
    for number in range(60):
        project.write(f"src/other_{number}.py", f"def draw_{number}():\n    pass\n" * 100)
    project.write("src/zz.py", 'def parse_row(line):\n    api_key = "sk-' + "a" * 30 + '"\n')
    project.write(".env", "parse row MINE")
    (project.folder / "parse_row.txt").symlink_to(project.folder / ".env")
    found = excerpts_for(Codebase(project.folder), "Parse each row faster", 5000)
    assert found.shown[0].path == "src/zz.py"
    assert sum(len(each.text) for each in found.shown) + len("".join(found.others)) <= 5000
    assert not any(secret in found.model_dump_json() for secret in ("sk-aaa", "MINE"))


def test_a_survey_adds_to_the_landscape_and_keeps_what_people_wrote(project):
    store, drive = Store.open(project.folder), surveys.watched_by(Watcher())
    project.write("notes.md", "The tide at the north gauge is rising by 12 cm a decade.")
    request = surveys.Request("Is the tide rising?", ["notes.md"])
    outside = surveys.start(store, request, drive)
    assert (outside.status, outside.landscape) == ("done", None)

    initialise(store, Brief("Log tides"))
    project.write(LANDSCAPE, "# Landscape\n\nMy own view.\n".encode("utf-16"))
    survey = surveys.start(store, request, drive)
    path = Path(survey.landscape)
    text = path.read_text("utf-16")
    assert text.startswith("# Landscape\n\nMy own view.\n")
    assert "rising by 12 cm" in text

    path.write_text(edited := text.replace("Sources:", "I doubt this.\n\nSources:"), "utf-8")
    Path(survey.report).unlink()
    surveys.resume(store, survey.id, drive)
    assert path.read_text("utf-8") == edited

    path.write_bytes(b"\x89PNG\0\0\0\x01\x02\x03\x04\x05\x06")
    survey = surveys.start(store, request, drive)
    assert survey.status == "done"
    assert "not a text file" in survey.landscape_problem
