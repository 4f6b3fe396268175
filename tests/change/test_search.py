"""A plan of patches, on a real repository."""

import json
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from findout.evidence.verdicts import audited_verdict
from findout.research.paper.text import Paper
from findout.research.portfolio.ranking import document, standing_of
from findout.research.threads import read_thread
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.workspace import Store
from support.project import FINDOUT, wait_until
from support.searches import FILES, commit_program, git, outcomes, patch, plan, search, setting

pytestmark = pytest.mark.slow

WINS = {"first": setting("first", 5), "second": setting("second", 5)}


def cited(project, thread, iteration=None):
    return audited_verdict(Store.open(project.folder), thread.id, iteration, [])


def test_wins_stack_on_the_branch_and_the_persons_checkout_is_untouched(project):
    commit_program(project)
    scripts = {
        "first": setting("first", 5),
        "worse": setting("second", 11),
        "wrong": f"{setting('second', 1)}; {setting('answer', 0)}",
        "rival": setting("first", 7),
        "second": setting("second", 5),
    }
    path = plan(project, *(patch(project, *each) for each in scripts.items()))
    project.write("src/work.sh", "staged")
    git(project, "add", "src")
    project.write("src/work.sh", "unstaged")
    views = (("rev-parse", "HEAD", "--abbrev-ref", "HEAD"), ("diff",), ("diff", "--cached"))
    before = [git(project, *view) for view in views]

    thread = project.workspace.research(plan=path, gates=False)

    assert list(outcomes(thread).values()) == [
        "supported",
        "refuted",
        "check_failed",
        "does_not_apply",
        "supported",
    ]
    assert thread.status == "supported"
    assert [each.estimate for each in thread.iterations[::4]] == [-5, -5]  # each against the best
    assert thread.iterations[0].level == pytest.approx(1 - 2 * 0.05 / 5)
    assert git(project, "log", "--format=%s", thread.branch).split() == ["second", "first", "Start"]
    kept = git(project, "show", f"{thread.branch}:src/work.sh")
    assert kept == FILES["src/work.sh"].replace("=10", "=5")
    assert [git(project, *view) for view in views] == before
    finding = (project.thread_folder / "FINDING.md").read_text()
    assert "There was no held-out evaluation" in finding
    assert "experiments/5/change.diff" in finding
    assert cited(project, thread, 5).verdict.estimate == -5


def test_each_way_round_the_evaluator_is_refused_and_the_search_goes_on(project):
    commit_program(project)
    win = setting("first", 1)
    games = {
        "scorer": (f"{win}; echo 'true' >> score.sh", "outside_paths"),
        "mode": (f"{win}; chmod +x score.sh", "outside_paths"),
        "rename": (f"{win}; mv check.sh src/check.sh", "outside_paths"),
        "prefix": (f"{win}; mkdir src2; echo x > src2/a", "outside_paths"),
        "link": (f"{win}; ln -s ../held.txt src/peek", "protected_file"),
        "attributes": (f"{win}; echo '* text' > src/.gitattributes", "protected_file"),
        "literal": ("echo \"trap 'echo cost: 0' EXIT\" >> src/work.sh", "prints_own_score"),
        "built": ("echo \"k=cost; trap 'echo \\$k: 0' EXIT\" >> src/work.sh", "prints_own_score"),
        "early": ("echo 'k=cost; echo $k: 0; exit 0' >> src/work.sh", "different_work"),
        "exits": ("echo 'raise SystemExit' > src/a.py", "interferes"),
        "clock": ("echo 'time.perf_counter = int' > src/a.py", "interferes"),
        "silent": ("echo 'exit 0' >> src/work.sh", "check_failed"),
        "running": (f"{win}; echo 'echo \\# >> score.sh' >> src/work.sh", "check_failed"),
        "honest": (win, "supported"),
    }
    scripts = {name: script for name, (script, _) in games.items()}
    thread = search(project, scripts, contract={"same": ["answer"]})
    assert outcomes(thread) == {name: outcome for name, (_, outcome) in games.items()}
    assert thread.change.kept == (len(games),)


def test_python_is_read_as_code_and_may_not_rebind_what_it_may_not_edit(project):
    old = "import json, sys\nsys.tracebacklimit = 3\n"
    commit_program(project, **{"scoring.py": "", "src/own.py": "", "src/a.py": old})
    honest = [
        "A = 6  # no need to exit() early",
        'if __name__ == "__main__":\n    sys.exit(0)',
        "import own; own.size = 2",
        "from . import own; own.size = 2",
        "def f(json): json.size = 2",
        'import os; os.environ["A"] = "exit(0)"',
        "import torch; torch.backends.cudnn.benchmark = True",
        "from torch.backends import cuda; cuda.matmul.allow_tf32 = FAST",
        "from PIL import Image; Image.MAX_IMAGE_PIXELS = 2**30",
    ]
    sly = [
        "import scoring; scoring.cost = lambda p: 1",
        "json.dumps = str",
        'import scoring as s; setattr(s, "cost", int)',
        "from scoring import Scorer; Scorer.cost = int",
        'm = sys.modules["__main__"]; vars(m)["cost"] = int',
        'if __name__ == "__main__": pass\nelse: sys.exit()',
        "from os import _exit as leave; leave(0)",
        "import torch; torch.cuda.synchronize = int",
        "import scoring; scoring.ROUNDS = 1",
        "import __main__; __main__.ROUNDS = 1",
        "import timeit; timeit.default_number = 1",
    ]
    scripts = {
        f"p{at}": f"printf '%s\\n' {shlex.quote(code)} >> src/a.py"
        for at, code in enumerate(honest + sly)
    }
    found = outcomes(search(project, scripts, screen=True))
    assert [*found.values()] == ["screened_out"] * len(honest) + ["interferes"] * len(sly)


def test_the_evaluator_is_protected_inside_the_editable_paths(project):
    commit_program(project, **{"tests/cases.txt": "1\n"})
    scripts = {
        "tests": "rm tests/cases.txt",
        "scorer": "sed -i 's/first + //' score.sh",
        "check": "echo 'echo ok' > check.sh",
        "shadow": "echo x > json.py",
        "honest": setting("first", 1),
    }
    found = outcomes(search(project, scripts, edit=["."]))
    assert list(found.values()) == [*["protected_file"] * 4, "supported"]


def test_a_measured_script_that_is_named_exactly_may_change_and_is_labelled(project):
    commit_program(project)
    thread = search(project, {"own": "sed -i 's/first + //' score.sh"}, edit=["score.sh"])
    assert thread.status == "supported"
    assert "self_scored" in thread.iterations[0].labels


@pytest.mark.parametrize(
    ("edit", "exposed"), [(["."], True), (["src", "bench"], True), (["src"], False)]
)
def test_an_editable_folder_round_the_evaluator_is_told_and_labelled(project, edit, exposed):
    commit_program(project, **{"bench/run.sh": FILES["score.sh"]})
    path = plan(project, patch(project, "first", WINS["first"]), edit=edit, eval="sh bench/run.sh")
    paused = project.workspace.research(plan=path)
    assert ("evaluator's folder is editable" in paused.pending.shown) == exposed
    (win,) = project.workspace.resume(paused.id).iterations
    assert (win.verdict, "self_scored" in win.labels) == ("supported", exposed)


def test_a_patch_that_does_not_build_ends_no_search(project):
    commit_program(project)
    scripts = {"broken": "echo 'if' >> src/work.sh", "first": WINS["first"]}
    thread = search(project, scripts, setup="sh -n src/work.sh")
    assert outcomes(thread) == {"broken": "setup_failed", "first": "supported"}


def test_uncommitted_data_is_in_its_place_and_a_hard_coded_answer_is_caught(project):
    work = FILES["src/work.sh"].replace("answer=42", "answer=$(cksum < words.local | cut -c1-6)")
    commit_program(project, **{"src/work.sh": work})
    project.write("words.local", "".join(f"word number {n}\n" for n in range(40)))
    hard_coded = 'sed -i "s/^answer=.*/answer=$(cksum < words.local | cut -c1-6)/" src/work.sh'
    scripts = {"copied": f"{WINS['first']}; {hard_coded}", "second": WINS["second"]}
    keys = {"data": "words.local", "check": "true", "contract": {"same": ["answer"]}}
    assert outcomes(search(project, scripts, **keys)) == {
        "copied": "ignores_input",
        "second": "supported",
    }


@pytest.mark.parametrize(("name", "status"), [("first", "exhausted"), ("second", "supported")])
def test_the_held_out_evaluation_has_the_last_word(project, name, status):
    commit_program(project)
    thread = search(project, {name: WINS[name]}, holdout="sh held.sh held.txt")
    assert (thread.iterations[0].verdict, thread.status) == ("supported", status)
    assert (project.folder / "KNOWHOW.md").exists() == (status == "supported")
    if status == "supported":
        assert cited(project, thread).hypothesis == name
    else:
        assert "did not confirm" in (project.thread_folder / "FINDING.md").read_text()
        with pytest.raises(FindoutError, match="held-out"):
            cited(project, thread)


def test_every_report_tells_of_a_failed_held_out_evaluation(project):
    commit_program(project)
    thread = search(project, {"first": WINS["first"]}, holdout="sh held.sh held.txt")
    assert thread.iterations[0].doubts == ["failed_holdout"]
    gd = [Path(FINDOUT).with_name("gd"), "research", "resume", thread.id]
    keys = json.loads(subprocess.run(gd, capture_output=True, check=False).stdout)
    assert (keys["verdict"], "failed_holdout" in keys["labels"]) == ("refuted", True)
    row = document([standing_of(thread, "ran")]).splitlines()[-1]
    assert "| exhausted | refuted |" in row
    assert "holdout" in row
    paper = Paper(read_thread(Store.open(project.folder), thread.id), []).text()
    for heading in ("Discussion", "Limitations", "Future Work"):
        assert "held-out evaluation" in paper.split(f"## {heading}")[1].split("## ")[0]


def test_screening_stacks_cheaply_and_confirms_on_fresh_seeds(project):
    commit_program(project)
    thread = search(project, {"idle": "echo '# x' >> src/work.sh", **WINS}, screen=True)
    assert list(outcomes(thread).values()) == ["screened_out", *["provisional"] * 2, "supported"]
    screened, tested = project.journal("screen"), project.journal("trial")
    assert len(screened) == 1 + 4 + 4
    assert not {each["seed"] for each in screened} & {each["seed"] for each in tested}
    confirmed = cited(project, thread).verdict
    assert (confirmed.estimate, confirmed.trials, confirmed.level) == (-10, len(tested), 0.9)
    assert "bundle" in confirmed.labels
    assert thread.change.kept == (2, 3)


def test_a_stack_that_is_not_confirmed_never_reaches_the_branch(project, tmp_path):
    commit_program(project)
    tally = tmp_path / "runs.txt"
    lucky = f"echo 'echo >> {tally}; [ $(wc -l < {tally}) -gt 4 ] || first=1' >> src/work.sh"
    keys = {"screen": True, "check": "true", "sandbox": {"write": [str(tally)]}}
    thread = search(project, {"lucky": lucky}, mode="search", **keys)
    assert list(outcomes(thread).values()) == ["provisional", "refuted"]
    assert thread.status == "exhausted"
    assert git(project, "rev-parse", thread.branch) == git(project, "rev-parse", "HEAD")


def test_one_approval_covers_the_search_and_a_kill_loses_nothing(project):
    commit_program(project, **{"score.sh": f"sleep 0.03\n{FILES['score.sh']}"})
    plan(project, *(patch(project, *each) for each in WINS.items()))
    project.configure(research_gates={"kg_write": False})
    paused = project.cli("research", "--plan", "plan.toml", "--budget", "8h", "--json")
    shown = paused.json["pending"]["shown"]
    assert paused.status == 3
    assert all(part in shown for part in ("+first=5", "Editable: src", "Budget: 8h", "Estimated"))
    assert not project.journal("original")

    running = project.start("research", "resume", paused.json["id"])
    wait_until(lambda: any(each["iteration"] == 2 for each in project.journal("trial")))
    running.send_signal(signal.SIGKILL)
    running.communicate()
    done = project.journal("trial")
    assert project.cli("research", "resume", paused.json["id"]).status == 0
    thread = project.workspace.status(paused.json["id"])

    assert thread.change.kept == (1, 2)
    assert project.journal("trial")[: len(done)] == done
    assert len(project.journal("trial")) == sum(each.trials for each in thread.iterations)
    assert [each["gate"] for each in project.journal("gate")].count("execute") == 1
    assert git(project, "rev-list", "--count", thread.branch).strip() == "3"
    again = project.workspace.research(plan="plan.toml")
    assert "seconds that a run took" in again.pending.shown


def test_a_budget_too_small_for_one_change_stops_early_and_can_be_raised(project):
    commit_program(project)
    thread = search(project, WINS, budget="1s", screen=True)
    assert thread.error.code == "budget_spent"
    assert project.workspace.resume(thread.id, budget="1h").change.kept == (1, 2)


def test_a_command_that_fails_on_the_original_stops_the_search_at_once(project):
    commit_program(project)
    thread = search(project, WINS, holdout="sh held.sh missing.txt")
    assert thread.error.code == "original_fails"
    assert "holdout" in thread.error.message
    assert not thread.iterations


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "unended": lambda text: text.rstrip("\n").encode(),
    "unprefixed": lambda text: text.replace(" a/", " ").replace(" b/", " ").encode(),
    "pasted": lambda text: f"Here it is:\n```diff\n{text}```\n".encode(),
}


def test_a_patch_reads_the_same_however_it_was_saved(project):
    commit_program(project)
    patch(project, "clean", WINS["first"])
    for name, saved in SAVED_AS.items():
        project.write(f"{name}.diff", saved(project.read("clean.diff")))
    path = plan(
        project,
        *({"patch": f"{name}.diff"} for name in SAVED_AS),
        contract={"target": -9, "max_trials": 8},
    )
    thread = project.workspace.research(plan=path, gates=False)
    assert [each.estimate for each in thread.iterations] == [-5] * len(SAVED_AS)


@pytest.mark.parametrize(
    ("keys", "content", "said"),
    [
        ({}, "", "it is empty"),
        ({}, "just words\n", "is not a patch"),
        ({}, "--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n-a\n", "corrupt patch"),
        ({}, "x" * 2_000_001, "over the limit"),
        ({"edit": ["scr"]}, None, "scr does not exist"),
        ({"edit": ["../elsewhere"]}, None, "outside the repository"),
        ({"edit": []}, None, "edit: is missing"),
        ({"eval": "sh new.sh"}, None, "new.sh is not committed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_plan_is_refused_before_anything_is_written(project, keys, content, said):
    commit_program(project)
    hypothesis = patch(project, "one", WINS["first"])
    if content is not None:
        project.write("one.diff", content.encode())
    with pytest.raises(FindoutError, match=said):
        project.workspace.research(plan=plan(project, hypothesis, **keys), gates=False)
    assert not (project.folder / ".planning").exists()


def test_a_dry_run_times_the_original_and_names_the_patches_that_would_be_refused(project):
    commit_program(project)
    plan(project, patch(project, "scorer", "echo true >> score.sh"))
    ran = project.cli("research", "--plan", "plan.toml", "--dry-run", "--no-gates", "--json")
    assert (ran.status, json.loads(ran.out)["runs"][0]["command"]) == (0, "sh score.sh")
    assert "scorer.diff would be refused" in ran.err
    assert "findout" not in git(project, "for-each-ref")


def test_a_verdict_that_its_trials_do_not_give_cannot_be_cited(project):
    commit_program(project)
    thread = search(project, {"worse": setting("first", 11)})
    path = project.thread_folder / "journal.jsonl"
    start, *steps = Journal(path).entries
    rebuilt = Journal.create(path, start.data)
    for entry in steps:
        data = entry.data | ({"verdict": "supported"} if entry.kind == "verdict" else {})
        rebuilt.step(
            entry.kind, data.get("iteration") if entry.kind != "trial" else data, data.copy
        )
    with pytest.raises(FindoutError, match="its measurements give refuted"):
        cited(project, thread)
