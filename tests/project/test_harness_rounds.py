"""Rounds on a real repository, with a scripted model."""

import json

import pytest

from findout.project.harness.status import status
from findout.project.harness.steps import without_a_model
from findout.server.app import build
from findout.store.errors import FindoutError
from support.deciding import calling
from support.harness import ADVICE, SETTINGS, configure, patch, round_of, with_a_gotcha

pytestmark = pytest.mark.slow

USUAL = {"auto": False, "full_eval": False}


@pytest.fixture
def repo(project):
    return with_a_gotcha(project)


def test_a_patch_that_passes_is_one_commit_on_a_branch_until_a_person_merges_it(repo):
    repo.write("words.py", "unfinished work")
    repo.write("staged.txt", "staged")
    repo.git("add", "staged.txt")
    before = repo.git("rev-parse", "main"), repo.git("status", "--porcelain")
    configure(repo, checks=[f"grep -q metric {ADVICE}"])
    round = round_of(repo, patch(repo))

    assert (round["status"], round["eval_report"]["commands_run"]) == ("evaluated", 2)
    assert (repo.git("rev-parse", "main"), repo.git("status", "--porcelain")) == before
    assert repo.git("log", "--format=", "--name-only", f"main..{round['branch']}") == ADVICE
    folder = repo.folder / ".planning/harness/rounds" / round["round_id"]
    names = {path.name for path in folder.iterdir()}
    assert names == {"evidence.md", "patch.json", "eval.json", "RECORD.json"}
    assert json.loads((folder / "RECORD.json").read_text()) == {"format": 1, **round}
    with pytest.raises(FindoutError, match="git branch -D"):
        repo.run("harness-revert", round_id=round["round_id"])

    again = round_of(repo, patch(repo, "Print the  metric last.\n") | {"summary": "Reworded"})
    assert (again["status"], round["round_id"] in again["detail"]) == ("skipped", True)

    repo.git("stash", "--quiet")
    repo.git("commit", "--allow-empty", "-m", "Move on")
    repo.git("cherry-pick", round["branch"])
    assert status(repo.store).rounds[-1].status == "applied"
    repo.git("revert", "--no-edit", "HEAD")
    assert status(repo.store).rounds[-1].status == "reverted"


def test_auto_merges_and_revert_undoes_it_around_uncommitted_work(repo):
    repo.write("words.py", "unfinished work")
    tree = repo.git("rev-parse", "main^{tree}")
    round = round_of(repo, patch(repo, '{"research_spawn_retries": 4}', SETTINGS), auto=True)
    assert (round["status"], round["applied_sha"]) == ("applied", repo.git("rev-parse", "main"))
    assert repo.store.config().research_spawn_retries == 4
    assert without_a_model(repo.store, USUAL, dry_run=False).round.evidence_count == 0

    repo.write(SETTINGS, '{"research_spawn_retries": 5}')
    assert repo.run("harness-revert", round_id=round["round_id"]).status == "failed"
    assert (repo.store.config().research_spawn_retries, bool(repo.on_main(SETTINGS))) == (5, True)
    repo.git("checkout", SETTINGS)

    assert repo.cli("harness", "revert", round["round_id"]).status == 0
    assert (repo.git("rev-parse", "main^{tree}"), repo.read("words.py")) == (
        tree,
        "unfinished work",
    )
    assert repo.store.config().research_spawn_retries == 2
    with pytest.raises(FindoutError, match="reverted already"):
        repo.run("harness-revert", round_id=round["round_id"])


@pytest.mark.parametrize(
    ("commands", "confidence", "said"),
    [([], 0.9, "No command was run"), (["test -f words.py"], 0.2, "too low")],
)
def test_auto_does_not_merge_on_no_check_or_low_confidence(repo, commands, confidence, said):
    configure(repo, commands, autonomy="auto")
    round = round_of(repo, patch(repo, confidence=confidence))
    assert (round["status"], said in round["detail"]) == ("evaluated", True)
    assert repo.on_main(ADVICE) is None


@pytest.mark.parametrize(
    ("command", "said", "may_come_again"),
    [
        (f"test ! -f {ADVICE}", "failed", False),
        ("no-such-linter --all", "missing", True),
        ({"run": "python -c 'while 1: pass'", "timeout_seconds": 0.5}, "cannot run", True),
    ],
)
def test_a_check_that_fails_or_cannot_run_rejects_the_patch(repo, command, said, may_come_again):
    configure(repo, [command])
    round = round_of(repo, patch(repo), auto=True)
    assert (round["status"], said in round["detail"]) == ("rejected", True)
    assert (repo.on_main(ADVICE), repo.git("branch", "--list", "harness/*")) == (None, "")
    configure(repo, [])
    assert round_of(repo, patch(repo))["status"] == ("evaluated" if may_come_again else "skipped")


def test_a_revert_never_takes_other_work_with_it(repo):
    configure(repo, [], backend=repo.agent({"harness": [patch(repo)]}))
    round = repo.run("harness-round", **USUAL).outcome["round"]
    repo.git("cherry-pick", round["branch"])
    repo.write("other.py", "print()")
    repo.git("add", "other.py")
    repo.git("commit", "--amend", "--no-edit")
    with pytest.raises(FindoutError, match="other work too"):
        repo.run("harness-revert", round_id=round["round_id"])


def test_a_round_that_dies_after_its_merge_resumes_to_the_same_one_commit(repo):
    configure(repo, ["test -f words.py"])
    round = round_of(repo, patch(repo), auto=True)
    journal = repo.folder / ".planning/runs" / round["run"] / "journal.jsonl"
    lines = journal.read_text().splitlines(keepends=True)
    merged = next(at for at, line in enumerate(lines) if json.loads(line)["kind"] == "advanced")
    journal.write_text("".join(lines[:merged]))
    again = repo.run("harness-round", auto=True, full_eval=False).outcome["round"]
    assert again | {"applied_at": None} == round | {"applied_at": None}
    assert (repo.git("rev-list", "--count", "main"), len(repo.asked())) == ("2", 1)


def test_full_checks_run_only_when_asked_for(repo):
    configure(repo, [], full_checks=["test -f absent"])
    assert round_of(repo, patch(repo))["status"] == "evaluated"
    assert round_of(repo, patch(repo, "Other advice."), full_eval=True)["status"] == "rejected"


@pytest.mark.parametrize(
    ("content", "path", "said"),
    [
        ('{"research_gates": {"execute": false}}', ".planning/config.json", "may change"),
        ('{"research_spawn_retries": 99}', SETTINGS, "research_spawn_retries"),
        ('{"research_spawn_retries": 2}', SETTINGS, "no setting would change"),
        ("word " * 900, ADVICE, "limit"),
    ],
    ids=["fenced", "invalid", "idle", "long"],
)
def test_what_is_fenced_off_or_does_not_load_is_rejected(repo, content, path, said):
    round = round_of(repo, patch(repo, content, path), auto=True)
    assert (round["status"], said in round["detail"]) == ("rejected", True)
    assert repo.git("rev-list", "--count", "--branches") == "1"


def test_the_host_proposes_and_a_person_passes_the_gate_while_main_moves(repo):
    asked = repo.run("harness-round", "host", gates=True, auto=True, full_eval=False)
    assert "prints no metric" in asked.pending.prompt
    assert repo.answer(asked, {"summary": "No more"}).refused.code == "invalid_answer"
    gated = repo.answer(asked, patch(repo))
    assert (gated.pending.kind, repo.entries(gated, "check")) == ("gate", [])
    moved = repo.commit("Meanwhile")
    assert repo.approve(gated).outcome["round"]["status"] == "applied"
    assert (repo.git("rev-parse", "main^"), repo.read(ADVICE)) == (
        moved,
        "Print the metric last.\n",
    )


def test_a_persons_own_advice_is_never_overwritten(repo):
    asked = repo.run("harness-round", "host", auto=True, full_eval=False)
    repo.write(".gitignore", ".planning\n")
    repo.write(ADVICE, "Mine.")
    with pytest.raises(FindoutError, match="not committed"):
        repo.run("harness-round", "host", **USUAL)
    assert repo.answer(asked, patch(repo)).error.code == "uncommitted"
    repo.git("add", "--force", ADVICE)
    repo.commit()
    round = repo.run("harness-round", auto=True, full_eval=False).outcome["round"]
    assert (round["status"], repo.read(ADVICE)) == ("rejected", "Mine.")


def test_a_round_that_is_not_due_asks_no_model(repo):
    def skipped(**harness):
        configure(repo, [], **harness)
        return without_a_model(repo.store, USUAL, dry_run=False).round.detail

    assert "kill_switch" in skipped(kill_switch=True)
    assert "gave 1 new lesson, and a round needs 3" in skipped(min_evidence=3)
    configure(repo, [])
    round_of(repo, patch(repo))
    assert "min_interval_hours" in skipped(min_interval_hours=24)
    dry = repo.cli("harness", "round", "--dry-run", "--json")
    assert (dry.status, dry.json["round"]["status"]) == (0, "gathered")
    assert len(status(repo.store).rounds) == 5


def test_a_round_over_mcp(repo):
    configure(repo, [])
    repo.write(".planning/overrides/prompts/desing.md", "A slip.")
    with calling(build(repo.folder, "project,threads")) as send:
        asked = send("harness_round", {}).structured_content
        answer = {"id": asked["id"], "ask": asked["pending"]["id"], "answer": patch(repo)}
        assert send("thread_answer", answer).structured_content["round"]["status"] == "evaluated"
        (note,) = send("harness_status", {}).structured_content["notes"]
        assert "did you mean '.planning/overrides/prompts/design.md'" in note
        assert send("harness_conversion", {}).structured_content["conversion_rate"] == 0
        assert send("singularity", {}).structured_content["total_commits"] == 1


def test_evolve_points_to_the_harness(project):
    ran = project.cli("evolve", "--iterations", "3", "--json")
    assert (ran.status, "harness round" in ran.json["error"]["next"]) == (1, True)
