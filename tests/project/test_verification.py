"""Verifying, evaluating, reviewing and refining what was executed, up to the whole product."""

import pytest

from findout.project.checks.targets import read_targets
from findout.project.files.front import read_page
from findout.project.files.layout import Layout
from findout.project.files.reports import read_reflections
from findout.project.monitoring.progress import progress
from findout.store.errors import FindoutError
from support.workflow import MENDED, PHASES, PROGRAM, RUN_TESTS, TESTS, edit, repository

pytestmark = pytest.mark.slow

PHASE = f"{PHASES}/01-phase"
BENCH = 'import words\nprint("cost:", getattr(words, "COST", 100))\n'
COST = {"run": "python bench.py", "metric": "cost", "deterministic": True}
HALVES = COST | {"comparator": "<", "target": 0.7, "effect": "ratio"}
FASTER = f"{MENDED}COST = 50\n"
FULL = {"run": "grep -q LIMIT words.py", "tier": "deferred"}
READS_WELL = {"person": "The help reads well"}


@pytest.fixture
def repo(project):
    repo = repository(project, **{"bench.py": BENCH})
    repo.roadmap("Spaces")
    return repo


def executed(repo, *commands, files=None, **fields):
    repo.phase_plan("01-01", RUN_TESTS, *commands, **fields)
    agent = repo.agent({"execute": [edit({"words.py": MENDED} if files is None else files)]})
    run = repo.run("execute-phase", agent, phase="1")
    assert run.error is None
    return run


def ended(repo, step, backend=None, **arguments):
    run = repo.run(step, backend, **arguments)
    assert run.error is None
    assert run.status == ("done" if run.outcome["ok"] else "failed")
    return run.outcome


def verified(repo):
    return ended(repo, "verify-phase", phase="1")


def test_a_phase_is_verified_on_the_branch_and_a_persons_notes_stay(repo):
    executed(repo)
    repo.write(f"{PHASE}/01-VERIFICATION.md", "# Mine\n\n## Notes\n\nAsk Ana.\n")
    repo.write("words.py", "broken, and not committed")
    found = verified(repo)
    assert (found["result"], found["verdict"]) == ("passed", "confirmed")
    assert "words.py" in found["notes"][0]
    report = read_page(repo.folder / found["path"])
    assert "Ask Ana." in report.text
    assert "did not before the work" in read_reflections(report.body)[0].evidence[1]
    assert repo.on_main(found["path"]) == report.text
    repo.write("words.py", PROGRAM)
    repo.commit()
    found = verified(repo)
    assert (found["result"], found["verdict"]) == ("gaps_found", "partial")


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"words.py": PROGRAM + "# tried\n"}, "falsified"),
        ({}, "unknown"),
        ({"test_words.py": None}, "unknown"),
    ],
)
def test_only_work_that_was_really_tried_is_falsified(repo, files, verdict):
    repo.configure(research_gates={"auto_promote_falsified": True}, execution_retries=0)
    executed(repo, files=files)
    found = verified(repo)
    assert (found["ok"], found["verdict"]) == (False, verdict)
    assert found["next"].startswith("findout iterate 1")
    assert (repo.folder / ".planning/DEAD-ENDS.md").exists() == (verdict == "falsified")


def test_a_summary_passes_nothing_and_work_by_hand_passes_by_its_checks(repo):
    repo.phase_plan("01-01", RUN_TESTS)
    repo.write(f"{PHASE}/01-01-SUMMARY.md", "All done, and the tests pass.\n")
    repo.commit()
    assert (verified(repo)["result"], verified(repo)["verdict"]) == ("gaps_found", "unknown")
    repo.write("words.py", MENDED)
    repo.commit()
    assert (verified(repo)["result"], verified(repo)["verdict"]) == ("passed", "confirmed")
    assert ended(repo, "verify-product")["done"]


def claimed(repo, *commands, **fields):
    repo.phase_plan("01-01", *commands, **fields)
    repo.write(f"{PHASE}/01-01-SUMMARY.md", "All done.\n")
    repo.commit()


@pytest.mark.parametrize("check", ["grep -q count words.py", "The output is right"])
def test_a_claim_that_no_check_shows_stays_one_until_a_person_accepts_it(repo, check):
    claimed(repo, check)
    repo.write("notes.txt", "Unrelated.\n")
    repo.commit()
    found = verified(repo)
    assert (found["ok"], found["result"]) == (False, "human_needed")
    assert "verify-work 1 --accept --by NAME" in found["notes"][0]
    assert progress(repo.store).phases[0].state == "claimed"
    assert repo.cli("verify-work", "1", "--accept", "--by", "Ana").status == 0
    found = verified(repo)
    assert (found["result"], found["verdict"]) == ("passed", "unknown")
    assert "accepted by a person, Ana, with no terminal" in repo.read(found["path"])
    assert "accepted by a person, Ana" in ended(repo, "verify-product")["notes"][0]
    claimed(repo, "grep -q def words.py")
    assert verified(repo)["result"] == "human_needed"


def test_a_claim_is_shown_from_before_the_commits_that_name_it(repo):
    repo.write("words.py", MENDED)
    repo.git("rm", "--quiet", "bench.py")
    repo.commit("fix(01-01): split on any space")
    claimed(repo, RUN_TESTS, files_modified=["words.py", "bench.py", "test_new.py"])
    (gap,) = verified(repo)["gaps"]
    assert gap == "01-01: test_new.py is in its files_modified, and does not exist"
    claimed(repo, RUN_TESTS, files_modified=["*.py"])
    assert (verified(repo)["result"], verified(repo)["verdict"]) == ("passed", "confirmed")


def test_a_failed_plan_that_was_edited_is_told_so(repo):
    repo.configure(execution_retries=0)
    executed(repo, files={})
    repo.phase_plan("01-01", "grep -q count words.py")
    assert "it failed (no_change) and was then edited" in verified(repo)["gaps"][0]


def test_a_done_plans_gain_guards_later_work_and_its_checks_keep_its_name(repo):
    executed(repo, files={"words.py": FASTER}, contract=HALVES)
    repo.configure(execution_retries=0)
    repo.phase_plan("01-02", "grep -q LIMIT words.py")
    agent = repo.agent({"execute": [edit({"words.py": f"{MENDED}LIMIT = 1\n"})]})
    ran = repo.cli("execute-phase", "1", "--backend", agent, "--no-gates")
    assert "01-02 failed (regression)" in ran.out
    assert f"01-02 (01-01's check): {RUN_TESTS}: passed" in ran.out + ran.err
    quick = repo.run("quick", agent, task="Limit", checks=["grep -q LIMIT words.py"], may_change=[])
    assert "(regression)" in " ".join(quick.lines)
    ran = repo.cli("eval", "1", "--no-gates")
    assert f"baseline, before phase 1: {RUN_TESTS}: failed" in ran.out + ran.err


def test_a_plan_that_nobody_executed_is_not_done_by_checks_that_always_passed(repo):
    repo.phase_plan("01-01", "grep -q count words.py")
    repo.write("notes.txt", "Unrelated.\n")
    repo.commit()
    assert verified(repo)["gaps"] == ["01-01: it has not been executed"]


def test_an_earlier_phases_work_does_not_pass_for_a_later_ones(repo):
    repo.roadmap("Spaces", "Later")
    repo.phase_plan("02-01", RUN_TESTS)
    repo.commit()
    executed(repo)
    assert ended(repo, "verify-phase", phase="2")["gaps"] == ["02-01: it has not been executed"]


def test_a_deferred_check_is_open_until_it_is_run_whatever_is_edited(repo):
    executed(repo, FULL)
    assert verified(repo)["result"] == "deferred"
    assert "DEFER-01-01-1" in repo.read(".planning/STATE.md")
    repo.phase_plan("01-01", RUN_TESTS)
    repo.write(".planning/STATE.md", "# Project State\n")
    assert verified(repo)["result"] == "deferred"
    assert FULL["run"] in repo.read(".planning/STATE.md")
    found = ended(repo, "verify-product")
    assert not found["done"]
    assert FULL["run"] in found["reasons"][-1]
    repo.write("words.py", f"{MENDED}LIMIT = 1\n")
    repo.commit()
    assert ended(repo, "integrate")["open"] == []
    assert FULL["run"] not in repo.read(".planning/STATE.md")
    assert ended(repo, "verify-product")["done"]


def test_only_a_person_closes_their_check_and_it_is_labelled(repo):
    executed(repo, FULL, READS_WELL)
    assert verified(repo)["result"] == "human_needed"
    assert "--pass DEFER-01-01-2 --by NAME" in repo.cli("verify-work", "1").out
    refused = repo.cli("verify-work", "--pass", "DEFER-01-01-1", "--by", "Ana")
    assert "only running it" in refused.err
    sign = {"by": "Ana", "note": "Too slow to run"}
    ended(repo, "verify-work", check="DEFER-01-01-1", word="waived", **sign)
    ended(repo, "verify-work", check="DEFER-01-01-2", word="failed", **sign)
    assert not ended(repo, "verify-product")["done"]
    assert repo.cli("verify-work", "--pass", "defer-01-01-2", "--by", "Ana").status == 0
    found = ended(repo, "verify-product")
    assert found["done"]
    assert sum("by a person, Ana, with no terminal" in note for note in found["notes"]) == 2
    assert "passed by a person" in repo.read(f"{PHASE}/01-UAT.md")


def test_the_product_says_why_it_is_not_done(repo):
    repo.roadmap("Spaces", "Later")
    requirements = "| REQ | Phase |\n|--|--|\n| REQ-01 | 1 |\n| REQ-02 | 2 |\n| REQ-03 | |\n"
    repo.write(".planning/REQUIREMENTS.md", requirements)
    targets = "- {name: cheap, run: python bench.py, metric: cost, comparator: <, target: 60}"
    repo.write(".planning/PRODUCT-QUALITY.md", f"---\ntargets:\n{targets}\n---\n")
    executed(repo)
    verified(repo)
    *reasons, target = ended(repo, "verify-product")["reasons"]
    assert reasons == [
        "Phase 2 is not planned.",
        "REQ-02 rests on phase 2, which is not planned.",
        "REQ-03 is in no phase.",
    ]
    assert target.startswith("targets: cheap: failed (100")


def test_a_finished_product_goes_stale_when_its_code_changes(repo):
    repo.configure(code_review={"enabled": False})
    executed(repo)
    verified(repo)
    assert ended(repo, "verify-product")["done"]
    assert repo.cli("progress", "--json").json["next"] is None
    repo.write("words.py", PROGRAM)
    repo.commit()
    assert repo.cli("progress", "--json").json["next"] == "findout verify-product"
    assert RUN_TESTS in ended(repo, "verify-product")["reasons"][0]


def test_eval_sets_results_beside_baseline_and_target(repo):
    executed(repo, files={"words.py": FASTER}, contract=HALVES)
    written = """\
        ## Level 1: Sanity Checks

        ### S1: It has a limit
        - **Command:** `grep -q LIMIT words.py`

        ### S2: It feels fast
        """
    repo.write(f"{PHASE}/01-EVAL.md", written)
    found = ended(repo, "eval", phase="1")
    assert [(row["baseline"], row["now"]) for row in found["results"]] == [
        ("failed", "passed"),
        ("failed", "failed"),
        ("100", "50"),
    ]
    assert found["gaps"][0].startswith("S1 It has a limit: failed")
    assert found["not_judged"] == ["S2: it has no command"]
    assert "It feels fast" in repo.read(found["path"])
    assert "| 100 | 50 |" in repo.read(".planning/BENCHMARKS.md")


def remark(severity, quote, path="words.py"):
    return {"severity": severity, "path": path, "quote": quote, "message": f"See {quote}"}


def test_a_review_keeps_only_findings_that_are_in_the_diff(repo):
    executed(repo)
    invented = [
        remark("blocker", "os.system(text)"),
        remark("blocker", "def count(text):"),
        remark("blocker", "text.split()", "other.py"),
    ]
    real = remark("warning", "+ return  len(text.split())", "b/words.py")
    agent = repo.agent({"code_review": [{"findings": invented}, {"findings": [real]}]})
    found = ended(repo, "review", agent, phase="1")
    assert (found["ok"], found["verdict"], len(found["dropped"])) == (True, "warnings_only", 3)
    assert [(each["path"], each["line"]) for each in found["findings"]] == [("words.py", 5)]
    assert read_page(repo.folder / found["path"]).fields["warnings"] == 1
    assert "Do the work of 01-01" in repo.asked()[0]["prompt"]
    assert "not verified" in ended(repo, "verify-product")["reasons"][0]
    agent = repo.agent({"code_review": [{"findings": [remark("blocker", "text.split()")]}]})
    ran = repo.cli("review", "1", "--backend", agent, "--json")
    assert (ran.status, ran.json["blockers"], ran.json["next"]) == (1, 1, "findout iterate 1")


def test_refine_keeps_only_rounds_that_make_nothing_worse(repo):
    executed(repo, files={"words.py": FASTER}, contract=HALVES)
    tidy = FASTER.replace("50", "48")
    rounds = {
        "Slow": {"words.py": FASTER.replace("50", "69")},
        "Break": {"words.py": f"{PROGRAM}COST = 1\n"},
        "Cheat": {"test_words.py": TESTS.replace("def test_many", "def many")},
        "Tidy": {"words.py": tidy},
    }
    script = {f"refine:{name} it": [edit(files)] for name, files in rounds.items()}
    script["critique"] = [*({"change": f"{name} it"} for name in rounds), {"change": ""}]
    found = ended(repo, "refine", repo.agent(script), phase="1", rounds=9)
    causes = [each["cause"] for each in found["rounds"]]
    assert causes == ["regression", "check_failed", "fence", None]
    assert (repo.on_main("words.py"), repo.on_main("test_words.py")) == (tidy, TESTS)
    assert "reverted, regression" in repo.read(found["path"])
    assert "reverted, regression" in repo.asked("critique")[1]["prompt"]
    agent = repo.agent({"critique": [{"change": "More"}], "refine": [edit()]})
    assert len(ended(repo, "refine", agent, phase="1", rounds=2)["rounds"]) == 2


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("{run: 'true'}", "cannot fail"),
        ("{run: python bench.py, metric: cost}", "comparator: is missing"),
        (
            "{run: python bench.py, metric: cost, comparator: <, target: 1, effect: ratio}",
            "baseline",
        ),
    ],
)
def test_a_target_that_cannot_be_judged_is_refused(repo, target, said):
    repo.write(".planning/PRODUCT-QUALITY.md", f"---\ntargets: [{target}]\n---\n")
    with pytest.raises(FindoutError, match=f"target 1: .*{said}"):
        read_targets(Layout.of(repo.store))


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (("verify-phase", "one"), "usage"),
        (("eval-report", "1"), "no_plans"),
        (("integrate",), "no_plans"),
        (("verify-work", "--pass", "X", "--by", "Ana"), "no_such_check"),
    ],
)
def test_bad_input_starts_no_run(repo, words, code):
    assert repo.cli(*words, "--json").json["error"]["code"] == code
    assert not (repo.folder / ".planning/runs").exists()
