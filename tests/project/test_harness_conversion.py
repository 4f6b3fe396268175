"""Whether lessons changed anything, for our rounds and for GRD's."""

import json

import pytest

from findout.memory.operations import add
from findout.project.harness.conversion import conversion
from findout.project.harness.status import status
from findout.store.errors import FindoutError
from support.harness import PROBLEM, configure, past_run, patch, round_of, with_a_gotcha
from support.workflow import repository


def test_a_gotcha_is_said_to_recur_less_only_on_enough_runs_that_could_have_shown_it(project):
    repo = with_a_gotcha(project)
    configure(repo, ["test -f words.py"])
    for number in range(4):
        past_run(repo, f"before-{number}", PROBLEM)
    spanning = past_run(repo, "spanning")
    round_of(repo, patch(repo), auto=True)
    spanning.note("end", {})

    def measured():
        (found,) = conversion(repo.store).recurrence
        return (
            found.failed_before,
            found.runs_before,
            found.failed_after,
            found.runs_after,
            found.change,
        )

    for number in range(4):
        past_run(repo, f"after-{number}")
        past_run(repo, f"other-{number}", role="write")
    assert measured() == (6, 6, 0, 4, "too_few_runs")
    past_run(repo, "fifth")
    assert measured() == (6, 6, 0, 5, "recurs_less")
    found = conversion(repo.store)
    assert (found.rounds_applied, found.lessons_converted, found.conversion_rate) == (1, 1, 1)
    assert found.recurrence[0].p == pytest.approx(1 / 462)
    for number in range(5):
        past_run(repo, f"again-{number}", PROBLEM)
    assert measured() == (6, 6, 5, 10, "no_clear_change")


def test_a_dead_end_that_stopped_a_real_thread_is_credited(project):
    repo = repository(project)
    stopping = add(
        repo.store, "Caching the split makes it faster", "1", ["it did not"], "falsified", None
    )
    add(repo.store, "Threads help", "1", ["they did not"], "falsified", None)
    contract = {"metric": "score", "comparator": ">", "target": 0.5}
    script = {
        "frame": [{"mode": "search", "contract": contract}],
        "hypothesize": [{"statement": "Caching the split makes it faster", "rationale": "Why not"}],
    }
    thread = repo.workspace.research("What is faster?", backend=repo.agent(script), gates=False)
    found = {each.slug: each.turned_back for each in conversion(repo.store).dead_ends}
    assert found == {stopping.slug: [thread.id], "threads-help": []}


def grd_round(repo, name, entries=(), **record):
    folder = f".planning/harness/rounds/{name}"
    repo.write(f"{folder}/evidence.md", "- **insight** (n1): One\n- **takeaway** (n2): Two\n")
    repo.write(f"{folder}/patch.json", json.dumps({"entries": entries}))
    repo.write(
        f"{folder}/RECORD.json", json.dumps({"round_id": name, "applied_sha": None} | record)
    )
    return f"{folder}/RECORD.json"


def test_grds_rounds_open_and_its_merge_is_reverted(project):
    repo = repository(project)
    repo.git("checkout", "--quiet", "-b", "harness/round-20260802-100000")
    repo.write("agents/planner.md", "Advice.")
    repo.commit()
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--no-ff", "--no-edit", "harness/round-20260802-100000")
    entries = [
        {"path": "agents/planner.md", "evidence_refs": ["n1"]},
        {"path": ".planning/NOTES.md", "evidence_refs": ["n2"]},
    ]
    grd_round(repo, "20260731-100000", status="gathered")
    grd_round(repo, "20260801-100000", status="rejected", eval_report={"checks": "any"})
    merged = repo.git("rev-parse", "HEAD")
    record = grd_round(
        repo, "20260802-100000", entries, status="applied", applied_sha=merged, theirs=1
    )
    repo.write(".planning/harness/rounds/20260803-100000/RECORD.json", "{")

    found = conversion(repo.store)
    assert (found.rounds_total, found.rounds_live, found.rounds_applied) == (3, 2, 1)
    assert (found.conversion_rate, found.median_latency_rounds) == (0.5, 1)
    assert [each.lesson for each in found.top_unconverted] == ["n2"]
    assert "not valid JSON" in status(repo.store).notes[0]

    assert repo.run("harness-revert", round_id="20260802-100000").status == "done"
    assert repo.on_main("agents/planner.md") is None
    assert json.loads(repo.read(record)).items() >= {"theirs": 1, "status": "reverted"}.items()
    grd_round(repo, "20260804-100000", status="applied", format=2)
    for name, said in (("20260804-100000", "Upgrade"), ("../..", "no round")):
        with pytest.raises(FindoutError, match=said):
            repo.run("harness-revert", round_id=name)
