"""Each kind of run is killed before and after every journal entry, and ends as a calm one does.

The models are scripts, which answer by what they are asked and not by how often.
"""

import json
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass

import pytest

from findout.project.planning import roadmap
from findout.project.planning.init import Brief, initialise
from findout.store.scratch import scratch_folder
from support import harness, searches
from support.answers import CONTRACT
from support.faults import VARYING, record_in
from support.plans import draft
from support.workflow import MENDED, PROGRAM, RUN_TESTS, Repo, edit, repository

slow = pytest.mark.slow
RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year since 1990."


@dataclass
class Ending:
    status: str
    files: dict
    steps: Counter
    asks: Counter


def ending_of(repo, status):
    files = record_in(repo.folder)
    for kinds in (each for each in files.values() if isinstance(each, list)):
        # A branch that moved just before a kill is not moved again. The commits are compared.
        kinds[:] = [kind for kind in kinds if kind != "advanced"]
    steps = Counter(kind for each in files.values() if isinstance(each, list) for kind in each)
    if (repo.folder / ".git").exists():
        files["commits"] = sorted(
            VARYING.sub("#", repo.git("log", "--all", "--format=%s")).split("\n")
        )
        files["worktrees"] = len(repo.git("worktree", "list").splitlines())
        files["uncommitted"] = VARYING.sub("#", repo.git("status", "--porcelain"))
    return Ending(status, files, steps, Counter(each["key"] for each in repo.asked()))


@pytest.fixture
def repo(project):
    repo = Repo(project.folder)
    repo.agent({})
    return repo


@pytest.fixture
def survives(repo, forks, tmp_path, monkeypatch):
    """Runs `first`, and then what `then(run)` gives until a command says that all has ended."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def finish(first, then, **fault):
        def run(*words, **given):
            return forks.run(repo.folder, *words, **given)

        words, stdin = first, ""
        for _ in range(1000):
            ran = run(*words, stdin=stdin, **fault)
            if not ran.was_killed and ran.status != 3:
                assert not ran.json.get("error"), ran.out
                return ending_of(repo, ran.json["status"])
            words, stdin = then(run) if then else (first, "")
        raise AssertionError(f"it never ends: {ran}")

    def survives(*first, then=None, status="done"):
        start, log = shutil.copytree(repo.folder, tmp_path / "start"), tmp_path / "kills"
        earlier, calm = ending_of(repo, "").steps, finish(first, then)
        shutil.rmtree(repo.folder)
        start.rename(repo.folder)
        (repo._script / "asked.jsonl").write_text("")
        killed = finish(first, then, kill_once_at_each=log)
        kills = Counter(tuple(json.loads(line)[:2]) for line in log.read_text().splitlines())

        assert (calm.status, killed.status) == (status, status)
        assert killed.files == calm.files
        assert calm.steps - earlier <= Counter({kind: kills["after", kind] for kind in calm.steps})
        # Each answer was lost once, just before it was journalled.
        assert killed.asks == calm.asks + calm.asks
        with scratch_folder() as latest:
            assert [path for path in scratch.iterdir() if path.is_dir()] == [latest]
        if repo.folder.joinpath(".planning/research").exists():
            audit = forks.run(repo.folder, "audit")
            assert audit.status == 0, audit.out
        return kills

    return survives


def thread_going_on(steering=None):
    def then(run):
        (thread,) = run("research", "status").json["threads"]
        pending = thread["pending"] or {}
        if pending.get("kind") == "checkpoint":
            answers = json.dumps(steering.get(pending["id"], {}))
            return ("research", "resume", thread["id"], "--answers", "-"), answers
        return ("research", "resume", thread["id"]), ""

    return then


def test_a_plan_thread(repo, survives):
    repo.write("run.sh", "echo $1 $FINDOUT_SEED >> out/log; echo score: $1")
    plan = repo.plan(
        "sh run.sh 0", "sh run.sh 1", sandbox={"write": ["out"]}, contract={"deterministic": True}
    )
    survives("research", "--plan", plan, then=thread_going_on(), status="supported")
    assert "Idea 1 works" in repo.read(".planning/DEAD-ENDS.md")
    # Each trial was lost once, just before it was journalled.
    assert list(Counter(repo.read("out/log").splitlines()).values()) == [2] * 6


@slow
def test_a_model_thread_with_checkpoints(repo, survives):
    interactive = {"enabled": True, "hypothesis_candidates": 1}
    repo.configure(research_gates={"interactive": interactive}, research_max_debug_depth=1)
    first, second = "Sorting first works", "A cache helps"
    backend = repo.agent(
        {
            "frame": [{"mode": "search", "contract": CONTRACT | {"deterministic": True}}],
            f"hypothesize:{first}": [{"statement": second, "rationale": "It might."}],
            "hypothesize": [{"statement": first, "rationale": "It might."}],
            f"design:{second}": [{"run": "echo score: 0.9"}],
            "design:exit 9": [{"run": "echo score: 0.55"}],
            "design": [{"run": "sh -c 'exit 9'"}],
            "learn": [{"takeaway": "Something was learned"}],
        }
    )
    steering = {
        "ck-1-seed-r1": {"q1": {"text": "On large inputs"}},
        "ck-1-design-r1": {"q2": {"text": "target: 0.6"}},
        "ck-1-decide-r1": {"q1": "Pivot"},
    }
    command = ("research", "Does it work?", "--backend", backend)
    kills = survives(*command, then=thread_going_on(steering), status="supported")
    assert {"checkpoint", "gate", "repair", "resurvey"} <= {kind for _, kind in kills}


@slow
def test_a_change_search(repo, survives):
    searches.commit_program(repo)
    work = searches.FILES["src/work.sh"]
    better = work.replace("second=10", "second=5")
    backend = repo.agent(
        {
            "change:Halve": [edit({"src/work.sh": better.replace("42", "41")}, summary="Break")],
            "change": [edit({"src/work.sh": better}, summary="Halve")],
        }
    )
    survives(
        *("research", "Make it cheaper", *searches.FLAGS, "--check", "sh check.sh"),
        *("--holdout", "sh held.sh held.txt", "--backend", backend, "--max-iterations", "2"),
        then=thread_going_on(),
        status="supported",
    )


def test_a_survey(repo, survives):
    repo.write("docs/tides.md", f"# Tides\n\n{RISE}")
    claim = {"passage": "p1", "quote": RISE, "statement": "The tide has risen 3.2 mm a year."}
    aspects = [{"question": "What of the tide?", "broad_query": "tide"}]
    backend = repo.agent(
        {
            "plan": [{"effort": "simple", "aspects": aspects}],
            "research": [{"claims": [claim]}],
            "write": [{"answer": [{"text": "The tide rose.", "claims": ["c1"]}]}],
        }
    )

    def then(run):
        (survey,) = run("survey", "status").json["surveys"]
        return ("survey", "resume", survey["id"]), ""

    survives("survey", "Is the tide rising?", "--sources", "docs", "--backend", backend, then=then)
    assert len(list(repo.folder.glob(".research/findings/*.md"))) == 1


def test_a_synthesis(repo, survives, forks):
    forks.run(repo.folder, "ingest", repo.write("tides.md", f"# Tides\n\n{RISE}"))
    (hit,) = forks.run(repo.folder, "retrieve", "tide").json["hits"]
    claim = {"passage": hit["passage"], "quote": RISE, "statement": "It rises 3.2 mm a year."}
    idea = {"statement": "The land sinks", "rationale": "It would explain it.", "claims": ["c1"]}
    layers = {"overall": [{"text": "It rises.", "claims": ["c1"]}], "hypotheses": [idea]}
    backend = repo.agent(
        {"extract": [{"claims": [claim]}], "synthesize": [{"themes": []} | layers]}
    )
    survives("synthesize", "tide rise", "--seed", "--backend", backend)
    assert repo.thread_folder.name.startswith("the-land-sinks")


def run_going_on(run):
    last = run("run", "status").json["runs"][-1]
    return ("run", "resume", last["id"]), ""


@slow
@pytest.mark.parametrize("flags", [(), ("--auto",)], ids=["on a branch", "merged"])
def test_a_harness_round(repo, survives, flags):
    harness.with_a_gotcha(repo)
    backend = repo.agent({"harness": [harness.patch(repo)]})
    survives("harness", "round", *flags, "--backend", backend, then=run_going_on)
    assert "Ask for the metric" in repo.git("log", "--all")


@slow
def test_a_harness_revert(repo, survives):
    harness.with_a_gotcha(repo)
    merged = harness.round_of(repo, harness.patch(repo), auto=True)
    repo.agent({})
    survives("harness", "revert", merged["round_id"], then=run_going_on)
    assert repo.on_main(harness.ADVICE) is None
    assert repo.git("log", "--format=%s").count("Revert harness round") == 1


TARGET = {"name": "Quick", "run": "python words.py", "metric": "wall_seconds"}
OPINION = [{"text": "It will be easy."}]
PHASE = {"name": "Top", "goal": "Top", "requirements": ["REQ-02"], "success_criteria": ["It runs"]}
PLANNER = {
    "feasibility": [
        dict.fromkeys(("dependencies", "scale", "licence", "infrastructure"), OPINION)
        | {"verdict": "feasible", "reason": "Why not."}
    ],
    "product_plan": [
        {
            "requirements": [{"title": "Unicode", "text": "Any script.", "priority": "P1"}],
            "targets": [TARGET | {"comparator": "<", "target": 2}],
        }
    ],
    "roadmap": [{"phases": [PHASE]}],
    "research_phase": [{"findings": OPINION}],
    "clarify": [
        {"questions": [{"ask": "Hyphens?", "options": [{"label": "No"}, {"label": "Yes"}]}]}
    ],
    "plan_phase": [{"plans": [draft(), draft(title="Second")]}],
}


@pytest.fixture
def phased(repo):
    repository(repo)
    initialise(repo.store, Brief("Count words", requirements=["Any spacing", "Top words"]))
    roadmap.add(repo.store, "Spacing", "Splitting handles white space", covers=["REQ-01"])
    return repo


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(("feasibility", "Splitting"), marks=slow),
        pytest.param(("product-plan",), marks=slow),
        pytest.param(("roadmap", "plan"), marks=slow),
        pytest.param(("research-phase", "1"), marks=slow),
        ("plan-phase", "1"),
    ],
    ids=" ".join,
)
def test_a_planning_step(phased, survives, command):
    survives(*command, "--backend", phased.agent(PLANNER), then=run_going_on)


@slow
def test_plans_written_by_hand_are_checked(repo, survives):
    repository(repo).roadmap("Spaces")
    repo.phase_plan("01-01", RUN_TESTS, {"person": "It reads well"})
    kills = survives("plan-phase", "1", then=run_going_on)
    assert kills["after", "end"] == 1


@slow
@pytest.mark.parametrize("how", ["again", "--accept", "--lower"])
def test_a_step_after_a_miss(phased, survives, how):
    phased.configure(execution_retries=0)
    wrong = draft(hypothesis="Stripping the text is enough")
    program = PROGRAM + "#\n"
    if how == "--lower":
        scored = {"run": "python words.py", "metric": "score", "comparator": ">", "target": 5}
        wrong = draft(contract=scored | {"deterministic": True})
        program = MENDED + "print('score: 4')\n"
    script = {"plan_phase": [{"plans": [wrong]}], "execute": [edit({"words.py": program})]}
    backend = phased.agent(PLANNER | script)
    phased.run("plan-phase", backend, phase="1")
    assert phased.run("execute-phase", backend, phase="1").status == "failed"
    backend = phased.agent(PLANNER)
    conceding = (how, *["01-01=3"] * (how == "--lower"), "--reason", "It is enough")
    flags = ("--backend", backend) if how == "again" else conceding
    survives("iterate", "1", *flags, then=run_going_on)
    if how == "--lower":
        (plan,) = phased.folder.glob(".planning/**/01-01-PLAN.md")
        assert plan.read_text().count("a person lowered the target from 5 to 3") == 1


@slow
@pytest.mark.parametrize(
    "command",
    [
        ("verify-phase", "1"),
        ("eval", "1"),
        ("review", "1", "--backend"),
        ("refine", "1", "--rounds", "1", "--backend"),
        ("verify-work", "--pass", "DEFER-01-01-2", "--by", "Ana"),
        ("integrate",),
        ("verify-product",),
    ],
    ids=lambda command: command[0],
)
def test_a_verification_step(repo, survives, command):
    repository(repo).roadmap("Spaces")
    later = [{"run": "grep -q count words.py", "tier": "deferred"}]
    later += [{"person": "It reads well"}] * (command[0] == "verify-work")
    repo.phase_plan("01-01", RUN_TESTS, *later)
    remark = {"severity": "warning", "path": "words.py", "quote": "text.split()", "message": "Hm."}
    script = {
        "execute": [edit({"words.py": MENDED})],
        "code_review": [{"findings": [remark]}],
        "critique": [{"change": "Tidy it"}],
        "refine": [edit({"words.py": MENDED + "# Tidy.\n"})],
    }
    assert repo.run("execute-phase", repo.agent(script), phase="1").status == "done"
    if command[0] in ("integrate", "verify-work", "verify-product"):
        repo.run("verify-phase", phase="1")
    if command[0] == "verify-product":
        repo.run("integrate")
    backend = [repo.agent(script)] * (command[-1] == "--backend")
    survives(*command, *backend, then=run_going_on)
