import json

import pytest

from findout import FindoutError
from support import needs
from support.answers import script

pytestmark = [needs.public_data, pytest.mark.slow]

FINISHED = "can-tide-readings-be-packed-below-1-2-by-497727"
PAUSED = "does-a-block-index-keep-lookups-under-40-c4e96e"
THREADS = ".planning/research/threads"


@pytest.fixture
def grd(project):
    sample = needs.PUBLIC_DATA / "grd-planning/planning"
    for path in sample.rglob("*.*"):
        if path.is_file():
            project.write(f".planning/{path.relative_to(sample)}", path.read_bytes())
    return project


def files(project):
    return {p: p.read_bytes() for p in (project.folder / THREADS).rglob("*") if p.is_file()}


def change(project, name, **keys):
    path = f"{THREADS}/{name}"
    project.write(path, json.dumps(json.loads(project.read(path)) | keys).encode("utf-8-sig"))


def test_they_list_and_report_untouched_with_their_verdicts_labelled(grd):
    before = files(grd)
    finished, paused = grd.cli("research", "status", "--json").json["threads"]
    assert (finished["status"], paused["status"]) == ("supported", "paused")
    assert [(i["verdict"], i["estimate"], i["labels"]) for i in finished["iterations"]] == [
        ("refuted", 2, ["one_run"]),
        ("supported", 1.001, ["one_run"]),
    ]
    assert "rests on one run" in grd.cli("research", "report", FINISHED).out
    assert grd.workspace.resume(FINISHED).status == "supported"
    assert before.items() <= files(grd).items()
    assert not list(grd.folder.rglob("journal.jsonl"))


def test_a_paused_one_shows_its_script_and_is_judged_by_repeats(grd):
    ledger = grd.read(f"{THREADS}/{PAUSED}/HYPOTHESES.md")
    change(grd, f"{PAUSED}/experiments/1/plan.json", scriptPath="/elsewhere/run.sh")
    assert "total=0" in grd.workspace.resume(PAUSED).pending.shown
    assert grd.workspace.resume(PAUSED).pending.gate == "kg_write"
    thread = grd.workspace.resume(PAUSED)
    (judged,) = thread.iterations
    assert (thread.status, judged.estimate) == ("supported", 32.5)
    assert judged.trials > 1
    assert "one_run" not in judged.labels
    assert grd.read(f"{THREADS}/{PAUSED}/grd/HYPOTHESES.md") == ledger


def test_an_old_verdict_is_kept_and_never_promoted(grd):
    change(grd, f"{FINISHED}/thread.json", status="active")
    ledger = grd.read(f"{THREADS}/{FINISHED}/HYPOTHESES.md").partition("### h2")[0]
    grd.write(f"{THREADS}/{FINISHED}/HYPOTHESES.md", ledger)
    (grd.folder / ".planning/DEAD-ENDS.md").unlink()
    design = {"files": {"new.sh": "echo bytes_per_reading: 1"}, "run": "sh new.sh"}
    model = grd.scripted_model(**script(design=[design]))
    ran = grd.cli("research", "resume", FINISHED, "--no-gates", "--backend", model, "--json").json
    assert [(each["verdict"], each["trials"] > 1) for each in ran["iterations"]] == [
        ("refuted", False),
        ("supported", True),
    ]
    assert not (grd.folder / ".planning/DEAD-ENDS.md").exists()


def test_what_cannot_go_on_says_why_and_is_left_alone(grd):
    change(grd, f"{PAUSED}/experiments/1/plan.json", comparator="==")
    change(grd, f"{FINISHED}/thread.json", status="done")
    before = files(grd)
    with pytest.raises(FindoutError, match="no contract can be frozen"):
        grd.workspace.resume(PAUSED)
    (unreadable,) = grd.cli("research", "status", "--json").json["unreadable"]
    assert "thread.json: status" in unreadable["error"]["message"]
    assert files(grd) == before


def test_support_with_no_ledger_behind_it_is_not_shown(grd):
    grd.write(f"{THREADS}/{FINISHED}/HYPOTHESES.md", "")
    with pytest.raises(FindoutError, match="lacks an iteration"):
        grd.workspace.status(FINISHED)


def test_a_thread_that_was_only_seeded_runs_in_its_topics_portfolio(grd):
    seeded = {"seededFrom": {"synthesisTopicId": "blocks"}, "currentStation": "seed"}
    change(grd, f"{PAUSED}/thread.json", status="active", pendingGate=None, **seeded)
    (grd.folder / THREADS / PAUSED / "experiments/1/plan.json").unlink()
    grd.configure(research_backend=grd.scripted_model(**script("test")))
    (grd.folder / THREADS / PAUSED / "experiments/1/run.sh").unlink()
    ran = grd.cli("research", "portfolio", "--topic", "blocks", "--no-gates", "--json").json
    assert [(each["id"], each["status"]) for each in ran["threads"]] == [(PAUSED, "supported")]
    assert grd.workspace.status(PAUSED).iterations[0].hypothesis.startswith("Blocks of 64")


def test_a_thread_that_lost_its_journal_is_not_taken_for_grds(project):
    thread = project.run_plan("echo score: 1")
    (project.thread_folder / "journal.jsonl").unlink()
    with pytest.raises(FindoutError, match="lost its journal"):
        project.workspace.status(thread.id)
