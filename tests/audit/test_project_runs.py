"""A project's runs, and the plans and reports that rest on them."""

import re
import shutil

import pytest

from findout import Workspace
from findout.audit.why import why
from findout.store.workspace import Store
from support.project import Project
from support.tampering import append, keep_lines, of_kind, rechained, swap
from support.workflow import MENDED, PHASES, RUN_TESTS, edit, repository


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINDOUT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(folder)
        repo = repository(Project(folder))
        repo.roadmap("Count")
        repo.write("size.sh", "echo size: $((FINDOUT_SEED % 3 + 4))\n")
        repo.commit("Plan")
        guard = {"run": "sh size.sh", "metric": "size", "better": "lower", "tolerance": 0.5}
        repo.phase_plan("01-01", RUN_TESTS, measures=[guard])
        agent = repo.agent({"execute": [edit({"words.py": MENDED})]})
        executed = repo.run("execute-phase", agent, phase="1")
        assert executed.status == "done", executed.lines
        remark = {"severity": "info", "path": "words.py", "quote": "text.split()", "message": "A|b"}
        agent = repo.agent({"code_review": [{"findings": [remark]}]})
        assert repo.run("review", agent, phase="1").status == "done"
        for step in ("eval", "verify-phase"):
            assert repo.run(step, None, phase="1").status == "done"
        repo.run("verify-product")
    return folder


@pytest.fixture
def folder(verified, tmp_path):
    return shutil.copytree(verified, tmp_path / "copy", ignore=shutil.ignore_patterns(".cache"))


def the(folder, pattern):
    (found,) = folder.glob(
        pattern.replace("PHASE", f"{PHASES}/*").replace("RUNS", ".planning/runs")
    )
    return found


def other_estimate(entries):
    of_kind(entries, "measure")[0]["judged"]["estimate"] = 0.25


def test_checked_work_passes_and_an_edited_plan_is_unchecked(folder):
    found = Workspace(folder).audit()
    assert (found.problems, found.unchecked) == ([], [])
    assert {"journal": 5, "plan": 1, "report": 5}.items() <= found.counts.items()
    assert found.counts["verdict"]
    assert not (folder / ".planning/.cache").exists()
    swap(the(folder, "PHASE/*PLAN.md"), r"0\.5", "0.9")
    append(the(folder, "PHASE/*VERIFICATION.md"), "\nI tried 3 more inputs.\n")
    found = Workspace(folder).audit()
    assert (found.ok, "plan" in found.counts, len(found.unchecked)) == (True, False, 1)


def test_why_follows_a_plan_down_to_its_checks_and_trials(folder):
    store = Store(folder)
    chain = why(store, "01-01")
    links = [(each.kind, each.state) for each in chain.graph.under(chain.top.id)]
    assert links[:3] == [("plan", "done"), ("check", "passed"), ("check", "passed")]
    assert [kind for kind, _ in links[3:]] == ["verdict", "trials"]
    assert (chain.problems, chain.weakest.strength) == ([], "sound")
    journal = the(folder, "RUNS/execute*/*.jsonl")
    rechained(journal, other_estimate)
    assert why(store, "01-01").problems
    swap(the(folder, "PHASE/*PLAN.md"), r"0\.5", "0.9")
    weakest = why(store, "01-01").weakest
    assert (weakest.state, weakest.strength, weakest.rests_on) == ("changed", "unchecked", [])
    journal.unlink()
    assert why(store, "01-01").weakest.strength == "broken"


def test_a_table_may_be_laid_out_again_and_have_notes_beside_it(folder):
    for path in folder.glob(f"{PHASES}/*/01-[VER]*.md"):
        text = re.sub(r"(?m)^\|.*", r"\g<0> --- |", path.read_text()).replace(" | ", "   | ")
        mine = "| Mine |\n|---|\n| 3 failed |\n\n## Reflection"
        path.write_text(text.replace("## Reflection", mine), newline="\r\n")
    found = Workspace(folder).audit()
    assert (found.problems, found.unchecked, found.counts["report"]) == ([], [], 5)


@pytest.mark.parametrize(
    ("pattern", "change", "blamed"),
    [
        ("RUNS/execute*/*.jsonl", lambda path: swap(path, '"ok":true', '"ok":false'), None),
        ("RUNS/execute*/*.jsonl", lambda path: rechained(path, other_estimate), None),
        ("RUNS/execute*/*.jsonl", lambda path: path.unlink(), "PHASE/*SUMMARY.md"),
        (
            "RUNS/verify-phase*/*.jsonl",
            lambda path: keep_lines(path, lambda lines: lines[:2]),
            None,
        ),
        ("PHASE/*VERIFICATION.md", lambda path: swap(path, "status: passed", "status: x"), None),
        ("PHASE/*VERIFICATION.md", lambda path: swap(path, r"\| passed", "| failed"), None),
        ("PHASE/*VERIFICATION.md", lambda path: swap(path, r"\| confirmed", "| partial"), None),
        ("PHASE/*EVAL.md", lambda path: swap(path, r"\|.*passed.*\n", ""), None),
        ("PHASE/*REVIEW.md", lambda path: swap(path, r"\| info", "| blocker"), None),
        (".planning/INTEGRATION.md", lambda p: swap(p, r"\|.*passed.*\n", r"\g<0>\g<0>"), None),
        (".planning/PRODUCT-*.md", lambda path: swap(path, r"\| verified", "| planned"), None),
    ],
)
def test_an_edit_is_caught_in_its_file(folder, pattern, change, blamed):
    named = the(folder, blamed or pattern).relative_to(folder).as_posix()
    change(the(folder, pattern))
    assert named in [each.path for each in Workspace(folder).audit().problems]
