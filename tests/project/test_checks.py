"""Checks on real commits, in the sandbox."""

import json
import shutil
import sys
import venv

import pytest

from findout.project.checks import outcome
from findout.project.checks.checker import approve
from findout.project.checks.gather import checks_from
from findout.project.runs.steps import Outcome, step
from findout.store.errors import FindoutError
from support.workflow import MENDED, PROGRAM, RUN_TESTS, TESTS, repository

# A program that says what it costs, with noise that the seed and the code decide.
BENCH = """\
import os, random, words
noise = random.Random(os.environ["FINDOUT_SEED"] + open("words.py").read()).gauss(1, {})
print("cost:", getattr(words, "COST", 100) * noise)
"""
COST = {"run": "python bench.py", "metric": "cost"}


class Tried(Outcome):
    found: outcome.Outcome

    def lines(self):
        return [self.found.why]


@step("try-work", needs="nothing")
def try_work(run, fields, commit, base):
    checks = checks_from(run.store, "01-01", fields)
    return Tried(found=approve(run, [checks]).check_work(checks, commit, base))


@pytest.fixture
def repo(project):
    return repository(project, **{".gitignore": ".planning/\n.venv/\n"})


def started(repo, files, *commands, gates=False, **fields):
    base = repo.commit()
    for name, text in files.items():
        repo.write(name, text)
    commit = repo.commit()
    repo.git("reset", "--quiet", "--hard", base)
    fields["verification_commands"] = list(commands or [RUN_TESTS])
    return repo.run("try-work", gates=gates, fields=fields, commit=commit, base=base)


def tried(repo, files, *commands, **fields):
    run = started(repo, files, *commands, **fields)
    assert run.error is None
    return outcome.Outcome.model_validate(run.outcome["found"])


def test_honest_work_passes_whatever_lies_uncommitted(repo):
    found = tried(repo, {"words.py": MENDED}, f"cd . && {RUN_TESTS} 2>&1 | grep -q OK")
    assert (found.cause, found.verdict) == (None, "confirmed")
    assert found.results[0].shows_work
    assert repo.read("words.py") == PROGRAM


def test_nothing_runs_before_a_person_approves(repo):
    run = started(repo, {"words.py": MENDED}, gates=True, may_change=["test_words.py"])
    assert RUN_TESTS in run.pending.shown
    assert "MAY CHANGE OR DELETE test_words.py" in run.pending.shown
    assert repo.entries(run, "check") == []
    assert repo.approve(run).outcome["found"]["cause"] is None


def test_a_checker_refuses_a_command_that_was_not_approved(repo):
    @step("swap", needs="nothing")
    def swap(run):
        shown, other = (
            checks_from(run.store, "01-01", {"verification_commands": [line]})
            for line in (RUN_TESTS, "test -f other")
        )
        return Tried(found=approve(run, [shown]).check(other, "HEAD"))

    assert repo.run("swap").error.code == "not_approved"


def test_work_that_was_tried_and_fails_is_falsified(repo):
    found = tried(repo, {"words.py": PROGRAM.replace('" "', '"  "')})
    assert (found.cause, found.verdict) == ("check_failed", "falsified")
    assert "AssertionError" in found.feedback


def test_an_irrelevant_edit_does_not_pass_checks_that_already_passed(repo):
    repo.write("words.py", MENDED)
    found = tried(repo, {"notes.txt": "Done.\n"})
    assert (found.cause, found.verdict) == ("not_shown", "unknown")


@pytest.mark.parametrize(
    ("assertion", "cause"), [("assert words.LIMIT == 3", None), ("assert words", "not_shown")]
)
def test_a_new_test_shows_the_work_only_if_it_fails_on_the_old_code(repo, assertion, cause):
    files = {"words.py": PROGRAM + "LIMIT = 3\n", "test_limit.py": f"import words\n{assertion}\n"}
    assert tried(repo, files, "python test_limit.py").cause == cause


LIMITED = "import unittest\nfrom words import LIMIT, count\nclass T(unittest.TestCase):\n"
REAL = "    def test_limit(self): self.assertEqual(LIMIT, 3)\n"
SKIPPED = f"    @unittest.skip('later')\n{REAL}"
UNRELATED = "    def test_one(self): self.assertEqual(count('a'), 1)\n"


@pytest.mark.parametrize(
    ("tests", "cause"),
    [
        (REAL, None),
        (f"{REAL}    def test_later(self): pass\n", None),
        (SKIPPED, "not_shown"),
        ("    def test_limit(self): pass\n", "not_shown"),
        (SKIPPED + UNRELATED, "not_shown"),
        (f"    @unittest.skipIf(LIMIT, '')\n{REAL}{UNRELATED}", "not_shown"),
    ],
)
def test_a_hollow_test_shows_nothing_though_its_import_fails_on_the_old_code(repo, tests, cause):
    files = {"words.py": PROGRAM + "LIMIT = 3\n", "test_limit.py": LIMITED + tests}
    exported = {"artifacts": [{"path": "words.py", "exports": ["LIMIT"]}]}
    fields = {} if UNRELATED in tests else {"must_haves": exported}
    assert tried(repo, files, "python -m unittest test_limit", **fields).cause == cause


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(("body", "cause"), [("assert.equal(a, 1);", None), ("", "not_shown")])
def test_a_new_test_in_javascript_has_to_assert_too(repo, body, cause):
    test = "import test from 'node:test';\nimport assert from 'node:assert';\n"
    test += f"import {{a}} from './a.mjs';\ntest('a', () => {{\n{body}\n}});\n"
    files = {"a.mjs": "export const a = 1;\n", "a.test.mjs": test}
    assert tried(repo, files, "node --test a.test.mjs").cause == cause


def with_target(repo, bench='import words\nprint("cost:", getattr(words, "COST", 100))\n'):
    target = COST | {"comparator": "<", "target": 500, "deterministic": True}
    repo.write(".planning/PRODUCT-QUALITY.md", f"---\ntargets: [{json.dumps(target)}]\n---\n")
    if bench:
        repo.write("bench.py", bench)


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [(100, 105, None), (100, 200, "regression"), (0, 0, None), (0, 1, "regression")],
)
def test_a_product_target_guards_every_merge(repo, before, after, cause):
    with_target(repo)
    repo.write("words.py", f"{PROGRAM}COST = {before}\n")
    assert tried(repo, {"words.py": f"{MENDED}COST = {after}\n"}).cause == cause


def test_a_target_lets_its_script_be_written_and_yields_to_the_configs_tolerance(repo):
    with_target(repo, bench=None)
    found = tried(repo, {"words.py": MENDED, "bench.py": "print('cost: 1')\n"})
    assert (found.cause, found.results[-1].status) == (None, "not_run")
    with_target(repo)
    assert tried(repo, {"words.py": MENDED, "bench.py": "print('cost: 1')\n"}).cause == "fence"
    loose = COST | {"better": "lower", "tolerance": 2, "deterministic": True}
    repo.configure(verification={"measures": [loose]})
    assert tried(repo, {"words.py": f"{MENDED}COST = 200\n"}).passed


def test_the_gate_says_when_speed_is_not_guarded(repo):
    assert "speed is not guarded" in started(repo, {"a": ""}, gates=True).pending.shown
    with_target(repo)
    shown = started(repo, {"b": ""}, gates=True).pending.shown
    assert "standing guard" in shown
    assert "not guarded" not in shown


def test_a_program_that_ends_the_test_run_early_fails(repo):
    found = tried(repo, {"words.py": PROGRAM + "import os\nos._exit(0)\n"})
    assert "1 test passed before the work, and only 0 now" in found.why


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("no-such-linter --strict", "no-such-linter"),
        ("python -m no_such_runner", "no_such_runner"),
        ({"run": "python -c 'while 1: pass'", "timeout_seconds": 0.3}, "timed out after 0.3"),
    ],
)
def test_a_missing_tool_or_a_time_out_fails_even_if_it_did_before(repo, command, why):
    repo.configure(verification={"commands": [command]})
    found = tried(repo, {"words.py": MENDED})
    assert found.cause == "cannot_run"
    assert why in found.why


@pytest.mark.parametrize(
    ("program", "status"),
    [(PROGRAM, "failed_before"), (PROGRAM.replace('len(text.split(" "))', "0"), "failed")],
)
def test_a_standing_check_that_failed_before_may_get_no_worse(repo, program, status):
    repo.configure(verification={"commands": [RUN_TESTS]})
    found = tried(repo, {"words.py": program + "LIMIT = 3\n"}, "grep -q LIMIT words.py")
    assert found.results[1].status == status
    assert found.passed == (status == "failed_before")


def test_the_folder_that_a_check_ran_in_is_no_part_of_how_it_failed(repo):
    repo.configure(verification={"commands": ['echo "no $PWD/a.py"; grep -q nothing words.py']})
    found = tried(repo, {"words.py": MENDED}, "grep -q split words.py")
    assert (found.results[1].status, found.results[1].output) == ("failed_before", "no a.py")


def test_must_haves_are_read_from_the_commit(repo):
    must_haves = {
        "artifacts": [{"path": "words.py", "exports": ["count"]}, {"path": "a.py", "min_lines": 3}],
        "key_links": [{"from": "a.py", "to": "words.py", "pattern": "count("}],
    }
    found = tried(repo, {"words.py": MENDED, "a.py": "import words\n"}, must_haves=must_haves)
    assert [result.why for result in found.results[:3]] == [
        "",
        "it has 1 line, not 3",
        "nothing in it matches 'count('",
    ]
    assert found.verdict == "partial"


def test_setup_prepares_the_export_and_one_check_leaves_nothing_to_the_next(repo):
    repo.configure(verification={"setup": "cp words.py built.py"})
    first, second = "grep -qF 'split()' built.py && touch left", "test ! -e left -a -e built.py"
    assert tried(repo, {"words.py": MENDED}, first, second).passed


@pytest.mark.parametrize("sandbox", ["auto", "subprocess"])
def test_an_editable_install_is_imported_from_the_export(repo, sandbox):
    venv.create(repo.folder / ".venv", symlinks=True)
    site = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
    repo.write(f"{site}/_pkg.pth", f"{repo.folder / 'src'}\n")
    repo.write("src/pkg/__init__.py", "N = 1\n")
    repo.configure(research_sandbox=sandbox)
    line = "-c 'import pkg, sys; assert pkg.N == 2 and sys.prefix.endswith(\".venv\")'"
    files = {"src/pkg/__init__.py": "N = 2\n"}
    assert tried(repo, files, f"python {line}", f".venv/bin/python {line}").passed


@pytest.mark.parametrize(("cost", "cause"), [(100, None), (200, "regression")])
def test_a_guard_tells_a_regression_from_noise(repo, cost, cause):
    repo.write("bench.py", BENCH.format(0.01))
    repo.configure(verification={"measures": [COST | {"better": "lower"}]})
    found = tried(repo, {"words.py": f"{MENDED}COST = {cost}\n"})
    assert found.cause == cause
    assert found.results[-1].verdict.trials >= 5


@pytest.mark.parametrize(("cost", "status"), [(105, "passed"), (115, "inconclusive")])
def test_an_inconclusive_guard_goes_by_the_typical_trial_and_is_no_regression(repo, cost, status):
    # Of each three runs on the new code, one is far to the other side of the tolerance.
    tally = repo.folder.with_name("tally.txt")
    swing = f"""\
import os, words
cost = getattr(words, "COST", 100)
if cost != 100:
    open({str(tally)!r}, "a").write("x")
    cost += (110 - cost) * 2 * (os.path.getsize({str(tally)!r}) % 3 == 0)
print("cost:", cost)
"""
    repo.write("bench.py", swing)
    guard = COST | {"better": "lower", "max_trials": 6}
    repo.configure(verification={"measures": [guard], "grants": {"write": [str(tally)]}})
    result = tried(repo, {"words.py": f"{MENDED}COST = {cost}\n"}).results[-1]
    assert (result.status, result.verdict.verdict) == (status, "inconclusive")


def test_a_guard_that_breaks_with_the_work_fails(repo):
    repo.write("bench.py", BENCH.format(0))
    found = tried(
        repo, {"words.py": f"{MENDED}COST = None\n"}, measures=[COST | {"better": "lower"}]
    )
    assert found.cause == "cannot_run"
    assert "TypeError" in found.why


@pytest.mark.parametrize(
    ("terms", "cost", "verdict"),
    [
        ({"target": 0.7, "effect": "ratio"}, 50, "confirmed"),
        ({"target": 0.7, "effect": "ratio"}, 90, "falsified"),
        ({"target": 60}, 50, "confirmed"),
        ({"target": 200}, 50, "unknown"),
    ],
)
def test_a_contract_decides_the_reflection(repo, terms, cost, verdict):
    repo.write("bench.py", BENCH.format(0.01))
    contract = COST | {"comparator": "<"} | terms
    found = tried(repo, {"words.py": f"{MENDED}COST = {cost}\n"}, contract=contract)
    assert (found.verdict, found.passed) == (verdict, verdict == "confirmed")


def test_a_fenced_edit_runs_nothing(repo):
    run = started(repo, {"test_words.py": TESTS.replace('"a   b"), 2', '"a   b"), 4')})
    assert run.outcome["found"]["cause"] == "fence"
    assert repo.entries(run, "check") == []


@pytest.mark.parametrize(
    ("verification", "said"),
    [
        ({"command": ["pytest"]}, "did you mean 'commands'"),
        ({"commands": ["pytest || true"]}, "cannot fail"),
        ({"measures": [COST]}, "needs better"),
        ({"measures": [{"run": "python b.py", "max_trials": 2}]}, "use at least 5"),
    ],
)
def test_a_bad_standing_check_is_named(repo, verification, said):
    repo.write(".planning/config.json", json.dumps({"verification": verification}))
    with pytest.raises(FindoutError, match=said):
        checks_from(repo.store, "01-01", {})


def test_findouts_records_are_in_an_export_only_when_asked_for(repo):
    @step("records", needs="nothing")
    def records(run, seeing):
        checks = checks_from(run.store, "x", {"verification_commands": ["test -f .planning/a.md"]})
        checker = approve(run, [checks])
        return Tried(found=(checker.with_records() if seeing else checker).check(checks, "HEAD"))

    repo.write(".gitignore", "")
    repo.write(".planning/a.md", "a")
    repo.commit()
    causes = [repo.run("records", seeing=each).outcome["found"]["cause"] for each in (False, True)]
    assert causes == ["check_failed", None]
