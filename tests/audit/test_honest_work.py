"""No alarm on honest work, and no pass for what was not checked."""

import os
import shutil
import socket
import subprocess
import textwrap
from pathlib import Path

import pytest

from findout import Workspace
from findout.audit.operations import audit, examine
from findout.decision import candidate_operations as candidates
from findout.decision import operations as decisions
from findout.decision.desk import Desk
from findout.decision.project import initialise
from findout.evidence.findings import Findings
from findout.store.workspace import Store
from support import needs
from support.answers import script
from support.deciding import files_in
from support.project import Project
from support.searches import git
from support.tampering import append, finding_file, keep_lines, research_file, swap, thread_file
from support.workspaces import QUOTES, clone

FORMATS = Path(__file__).parents[1] / "formats"
NOTE = (
    "\n## My notes\n\nRan it 3 more times on 2 laptops: 0.51, 0.49 and 12%. Supported, I think.\n"
)


def passes(folder):
    found = audit(Store.open(folder))
    assert found.problems == []
    assert found.ok
    return found


def unchecked(found):
    return " ".join(f"{each.path}: {each.message}" for each in found.unchecked)


def opened(stored, into):
    shutil.copytree(stored, into)
    for name in ("planning", "research"):
        if (into / name).exists():
            (into / name).rename(into / f".{name}")
    return into


def test_it_passes_offline_and_writes_nothing(rich, monkeypatch, tmp_path):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
    before = files_in(tmp_path), sorted(tmp_path.rglob("*"))
    found = Workspace(rich.folder).audit()
    assert (found.ok, found.problems) == (True, [])
    assert (files_in(tmp_path), sorted(tmp_path.rglob("*"))) == before
    wanted = {"journal": 8, "snapshot": 10, "grade": 10, "verdict": 7, "score": 6, "script": 8}
    assert wanted.items() <= found.counts.items()
    assert {each.node for each in found.unchecked} == {
        f"source:{rich.sources['supplied']}",
        f"finding:{rich.findings['asserted']}",
    }


@pytest.mark.parametrize(
    ("setting", "attributes"),
    [("core.autocrlf=true", ""), ("core.autocrlf=false", "* text=auto eol=crlf\n*.pdf binary\n")],
)
def test_it_passes_on_a_fresh_clone_whatever_the_line_ends(rich, tmp_path, setting, attributes):
    (rich.folder / ".gitattributes").write_text(attributes)
    git(Project(rich.folder), "add", ".gitattributes")
    git(Project(rich.folder), "commit", "-qm", "Line ends")
    here = passes(rich.folder)
    there = clone(rich.folder, tmp_path / "elsewhere" / "clone", setting)
    shutil.rmtree(rich.folder)
    assert b"\r\n" in (there / "lab/table/scores.csv").read_bytes()
    subprocess.run(["chmod", "-R", "a-w", there], check=True)
    try:
        assert passes(there) == here
    finally:
        subprocess.run(["chmod", "-R", "u+w", there], check=True)


def test_data_with_mixed_line_ends_is_known_after_git_evens_them(project):
    data = project.write("scores.csv", b"a,b\r\n" + b"3,1\n4,1\r\n5,2\n" * 9)
    table = {"table": {"outcome": "a", "minus": "b"}}
    project.run_plan(table, data="scores.csv")
    data.write_bytes(data.read_bytes().replace(b"\r\n", b"\n"))
    assert passes(project.folder).counts["verdict"] == 1


def test_notes_added_by_hand_raise_no_alarm(rich):
    before = passes(rich.folder)
    for path in (
        p for top in (".research", ".planning") for p in (rich.folder / top).rglob("*.md")
    ):
        append(path, NOTE)
    finding = thread_file(rich, "compare", "FINDING.md")
    swap(finding, r"(- Estimate .*)", r"\1 (On my laptop it is 1.4.)\n- I doubt trial 3.")
    swap(finding, "## Takeaways", "<!-- Ask about trial 2. -->\nh1 refuted soon.\n\n## Takeaways")
    swap(finding, "## Results", "## Results\n\n| run | ms |\n| --- | --- |\n| 1 | 40 |")
    swap(finding, r"A compare design.*", lambda match: textwrap.fill(match[0], 60))
    swap(finding_file(rich, "web"), "\n## Caveats", "\nSee also table 7, with 9.9%.\n\n## Caveats")
    swap(research_file(rich, "DECISION.md"), "\n## My notes\n", "")
    newly = [each.path for each in passes(rich.folder).unchecked if each not in before.unchecked]
    assert newly == [".research/BRIEF.md", ".research/REPORT.md"]  # they quote the caveats


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_hook_that_evens_the_last_line_of_each_snapshot_raises_no_alarm(rich, ending):
    before, files = passes(rich.folder), files_in(rich.folder / ".research/sources")
    for path, content in files.items():
        path.write_bytes(content.rstrip(b"\n") + ending.encode())
    assert files_in(rich.folder / ".research/sources") != files
    assert passes(rich.folder) == before


def test_a_report_that_another_version_worded_is_unchecked_and_its_numbers_still_count(rich):
    path = thread_file(rich, "compare", "FINDING.md")
    swap(path, r"text \w+ -->", "text 0123456789abcdef -->")
    swap(path, "The evidence supports h2.", "What was measured bears out h2.")
    swap(
        path,
        r"- Mean (0\S+), worst (\S+) Up to (\S+) .*",
        r"- Mean \1, at worst \2 Up to \3 of runs could be worse.",
    )
    assert "It lacks 2 lines" in unchecked(passes(rich.folder))
    swap(path, "at worst 0", "at worst 1")
    assert not audit(rich.store).ok


@pytest.mark.parametrize(
    "name", sorted(p.name for p in FORMATS.iterdir() if p.is_dir() and p.name[0] != "_")
)
def test_what_earlier_versions_stored_passes(name, tmp_path):
    assert passes(opened(FORMATS / name, tmp_path / "old")).checked > 2


def test_an_edit_to_an_earlier_versions_report_is_caught(tmp_path):
    folder = opened(FORMATS / "1", tmp_path / "old")
    (path,) = folder.rglob("FINDING.md")
    swap(path, "Estimate 0.1", "Estimate 0.4")
    assert [Path(each.path).name for each in audit(Store.open(folder)).problems] == ["FINDING.md"]


@needs.public_data
@pytest.mark.parametrize("name", ["decided", "midway", "root"])
def test_research_mds_stores_pass_with_their_sources_unchecked(name):
    found = passes(needs.PUBLIC_DATA / "research-md" / "stores" / name)
    assert "Asserted, and not read" in unchecked(found)
    assert "quote" not in found.counts


@needs.public_data
def test_grds_verdicts_are_unchecked_and_never_passed(tmp_path):
    found = passes(opened(needs.PUBLIC_DATA / "grd-planning", tmp_path / "grd"))
    assert unchecked(found).count("rests on one run") == 2
    assert "verdict" not in found.counts


def test_a_run_that_crashed_at_any_entry_passes(project):
    """The views are those that were written before the first trial."""
    waiting = project.workspace.research(plan=project.plan("echo score: 1"))
    views = files_in(project.thread_folder)
    passes(project.folder)
    project.workspace.resume(waiting.id)
    passes(project.folder)  # at the memory gate
    project.workspace.resume(waiting.id)
    path = project.thread_folder / "journal.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    for file in files_in(project.thread_folder).keys() - views.keys():
        file.unlink()
    for file, content in views.items():
        file.write_bytes(content)
    for kept in range(views[path].count(b"\n"), len(lines) + 1):
        path.write_bytes(b"".join(lines[:kept]) + b"".join(lines[kept:])[:30])
        found = passes(project.folder)
    assert "reports are behind" in unchecked(found)


def test_replicas_repairs_and_controls_are_judged_as_the_lab_judged_them(project):
    project.configure(research_max_debug_depth=1)
    project.write("data.csv", "x\n1\n2\n6\n")

    def design(body):
        return {"files": {"run.sh": body}, "run": "sh run.sh"}

    total = 'awk -F, \'NR>1 {s+=$1} END {print "score: " s%s}\' "$FINDOUT_DATA"\n'
    designs = ["exit 1\n", total % "", total % "*2", "echo score: 9\n", total % "", total % "+0"]
    contract = {"metric": "score", "comparator": ">", "target": 0.5, "deterministic": True}
    backend = project.scripted_model(**script(contract=contract, design=list(map(design, designs))))
    thread = project.workspace.research("Sum?", data="data.csv", backend=backend, gates=False)
    assert [each.cause for each in thread.iterations] == ["not_replicated", "ignores_input", None]
    assert passes(project.folder).counts["verdict"] == 3
    for name in ("1-repair-1", "3-replica"):
        append(project.thread_folder / "experiments" / name / "run.sh", "# tidied\n")
    assert len(audit(Store.open(project.folder)).problems) == 2


def test_work_that_goes_on_leaves_reports_out_of_date_and_not_wrong(rich, monkeypatch):
    monkeypatch.chdir(rich.folder)
    workspace = Workspace(rich.folder)
    swap(rich.folder / "docs/notes.md", "4,200", "3,900")
    assert workspace.ingest(["docs/notes.md"]).sources[0].version == 2
    swap(rich.folder / "lab/measure/list.sh", "9", "8")
    for _ in range(2):
        workspace.resume(rich.threads["paused"])
    Findings(rich.store).create("Later", "It came later.")
    said = unchecked(passes(rich.folder))
    for part in ("BRIEF.md: It is out of date", "PORTFOLIO.md: Its row", "list.sh: It has changed"):
        assert part in said


def test_a_decision_under_way_passes_at_each_step(project):
    initialise(project.folder, "strict")
    desk = Desk(Store.open(project.folder))
    source = project.workspace.ingest([project.write("a.md", QUOTES["notes"])]).sources[0].id
    thread = project.run_plan("echo score: 1").id
    cited = [{"source": source, "quote": QUOTES["notes"]}, {"thread": thread}]
    for step in (
        lambda: desk.findings.create("It holds", "It holds.", evidence="REASONED", sources=cited),
        lambda: candidates.create(desk, "A"),
        lambda: candidates.resolve_claim(desk, "a", 1, "Y"),
        lambda: decisions.set_criteria(desk, [{"name": "Speed", "weight": 1.5}]),
        lambda: decisions.lock_criteria(desk),
        lambda: decisions.log_review(desk, "R", ["Read."], {"1": "ATTESTED"}),
        lambda: candidates.score(desk, "a", {"Speed": 3.3}),
        lambda: decisions.write_matrix(desk),
        lambda: decisions.write_brief(desk, "the board"),
        lambda: candidates.score(desk, "a", {"Speed": 4}),
        lambda: candidates.add_claim(desk, "a", "It is cheap"),
        lambda: desk.findings.update("1", status="refuted"),
        lambda: decisions.unlock_criteria(desk, "Cost matters"),
    ):
        step()
        passes(project.folder)


def test_a_thread_may_be_deleted_on_purpose(rich):
    shutil.rmtree(thread_file(rich, "paused", ""))
    swap(rich.store.threads.with_name("thread-ids.txt"), rich.threads["paused"], r"\g<0> deleted")
    passes(rich.folder)


def test_no_cache_is_trusted_or_written(project):
    findings = Findings(Store.open(project.folder))
    findings.create("One", "It holds.", evidence="LOW")
    first = project.folder / ".research/findings/0001-one.md"
    for number in range(2, 202):  # enough for the list of findings to be cached
        first.with_name(f"{number:04}-x.md").write_text(
            first.read_text().replace("0001", f"{number:04}")
        )
    Findings(findings.store).rows()
    (cache,) = Path(os.environ["FINDOUT_HOME"]).rglob("*.json")
    keep_lines(cache, lambda lines: [line.replace(b'"LOW"', b'"CONFIRMED"') for line in lines])
    before = cache.read_bytes()
    assert {node.state for node in examine(findings.store)[1].of_kind("finding")} == {"LOW"}
    assert cache.read_bytes() == before


@pytest.mark.parametrize("inside", [None, "src", ".planning", ".research/findings"])
def test_an_empty_or_wrong_folder_is_no_pass(tmp_path, inside):
    if inside:
        (tmp_path / "here" / inside).mkdir(parents=True)
    found = Workspace(tmp_path / "here").audit()
    assert (found.ok, found.checked) == (False, 0)
    assert "nothing to audit" in found.problems[0].message
