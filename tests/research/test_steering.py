"""Re-surveys, repairs, EVAL.md and replication, with a scripted model."""

import json

import pytest

from findout.evidence.verdicts import audited_verdict
from findout.store.workspace import Store
from support.answers import CONTRACT, design_printing, script
from support.services import serve_services, tavily_results

MISS, HIT = design_printing(0.1), design_printing(0.9)
CRASH = {"files": {"run.sh": "echo no such column >&2; exit 1\n"}, "run": "sh run.sh"}
TRIES = "A trie stores the shared prefixes of words once, which makes lookups fast. " * 8


def research(project, replies, question="Does it work?", **options):
    backend = project.scripted_model(**replies)
    return project.workspace.research(question, backend=backend, **{"gates": False} | options)


def verdicts(thread):
    return [each.cause or each.verdict for each in thread.iterations]


@pytest.mark.parametrize(("most", "after"), [(0, []), (2, [2, 4])])
def test_resurveys_are_spaced_and_capped_and_add_no_iterations(project, most, after):
    project.configure(research_plateau_window=2, research_max_resurveys=most)
    thread = research(project, script(design=[MISS]), max_iterations=7)
    assert [each["after"] for each in project.journal("resurvey")] == after
    prompts = [each["prompt"] for each in project.asked("hypothesize")]
    assert [at for at, prompt in enumerate(prompts) if "has stalled" in prompt] == after
    assert (thread.status, len(thread.iterations)) == ("exhausted", 7)


def test_a_resurvey_finds_what_the_takeaways_point_to_and_it_can_be_cited(project):
    project.configure(research_plateau_window=1)
    project.workspace.ingest([project.write("tries.md", TRIES)])
    passage = project.workspace.retrieve("trie")[0].passage
    ideas = [{"statement": "Idea 1 works", "rationale": ""}]
    ideas.append({"statement": "A trie helps", "rationale": "", "cites": [passage]})
    lesson = [{"takeaway": "Shared prefixes matter"}]
    thread = research(project, script(hypothesize=ideas, design=[MISS, HIT], learn=lesson))
    assert ["stores the shared" in each["prompt"] for each in project.asked("hypothesize")] == [
        False,
        True,
    ]
    assert thread.iterations[1].cites == (passage,)


@pytest.mark.parametrize(
    ("fetch", "status", "sources"), [(False, 200, 0), (True, 200, 3), (True, 401, 0)]
)
def test_fetching_is_opt_in_and_bounded_and_its_failure_is_told(
    project, monkeypatch, fetch, status, sources
):
    project.configure(research_plateau_window=1, research_resurvey_fetch=fetch)
    with serve_services() as services:
        for name, value in (services.environment() | {"TAVILY_API_KEY": "a-key-12345"}).items():
            monkeypatch.setenv(name, value)
        pages = [services.page(f"/{n}", f"Tries {n}", f"Part {n}. {TRIES}") for n in range(5)]
        services.reply("tavily", tavily_results(*pages), status)
        thread = research(project, script(design=[MISS, HIT]), "Which lookups are fast?")
    (resurvey,) = project.journal("resurvey")
    assert (thread.status, len(resurvey["fetched"])) == ("supported", sources)
    assert bool(services.requests) == fetch
    assert ("stores the shared" in project.asked("hypothesize")[1]["prompt"]) == bool(sources)
    assert ("not fetched" in (project.thread_folder / "FINDING.md").read_text()) == (status == 401)


def test_a_crash_is_repaired_within_its_iteration_and_the_repair_is_gated(project):
    project.configure(research_max_debug_depth=2, research_gates={"kg_write": False})
    looser = HIT | {"contract": CONTRACT | {"target": 0}}
    thread = research(project, script(design=[CRASH, looser]), gates=True)
    thread = project.workspace.resume(thread.id)
    assert "repair 1 of a script that gave no number" in thread.pending.shown
    assert "echo score: 0.9" in thread.pending.shown
    assert all(trial["failure"] for trial in project.journal("trial"))
    assert "output\nno such column" in project.asked("design")[1]["prompt"]
    thread = project.workspace.resume(thread.id)
    assert (verdicts(thread), thread.contract.target) == (["supported"], 0.5)
    assert {"repaired", "restarted"} & set(thread.iterations[0].labels) == {"repaired"}
    attempt = json.loads((project.thread_folder / "experiments/1/debug-attempt-1.json").read_text())
    assert (attempt["fixed"], attempt["folder"]) == (True, "1-repair-1")
    assert audited_verdict(Store.open(project.folder), thread.id, None, []).verdict.estimate == 0.9


SOMETIMES = {
    "files": {"run.sh": "test -e {seen} && exit 1; touch {seen}; echo score: 0.1\n"},
    "run": "sh run.sh",
}


def test_a_missing_metric_is_repaired_with_the_error_in_view_and_the_number_out_of_it(project):
    project.configure(research_max_debug_depth=1)
    misnamed = {"files": {"run.sh": "echo scor: 0.$((7000 + 123))"}, "run": "sh run.sh"}
    (iteration,) = research(project, script(design=[misnamed, HIT])).iterations
    assert (iteration.verdict, "repaired" in iteration.labels) == ("supported", True)
    prompt = project.asked("design")[1]["prompt"]
    assert ("did you mean 'scor'" in prompt, "7123" in prompt) == (True, False)


@pytest.mark.parametrize(
    ("depth", "design", "outcome", "asks"),
    [
        (0, CRASH, "crashed", 1),
        (2, CRASH, "crashed", 3),
        (2, MISS, "refuted", 1),
        (2, {"run": "echo nothing"}, "no_metric", 3),
        (2, {"run": "echo score: nan"}, "not_a_number", 3),
        (2, SOMETIMES, "crashed", 1),
    ],
)
def test_repairs_are_bounded_and_never_follow_a_measurement(project, depth, design, outcome, asks):
    project.configure(research_max_debug_depth=depth, research_sandbox="subprocess")
    design = json.loads(json.dumps(design).replace("{seen}", f"'{project.folder}/seen'"))
    thread = research(project, script(design=[design]), max_iterations=1)
    assert (verdicts(thread), len(project.asked("design"))) == ([outcome], asks)


def test_eval_md_is_opt_in_and_holds_the_recorded_numbers(project):
    research(project, script())
    assert not list(project.folder.rglob("EVAL.md"))
    project.configure(research_eval_report=True)
    thread = project.run_plan("echo score: 0.1", "echo score: 0.9")
    text = project.read(f"{thread.folder}/experiments/2/EVAL.md")
    assert text.startswith("iteration=2 metric=score verdict=supported\n")
    assert "| > 0.5 | 0.4 |" in text
    assert "0.8, from 0.1 to 0.9" in text


def analysis(expression):
    source = (
        "import os\n"
        "xs = [float(x) for x in open(os.environ['FINDOUT_DATA']).read().split()[1:]]\n"
        f"print('score:', {expression})\n"
    )
    return {"files": {"run.py": source}, "run": "python -S run.py"}


MEAN = analysis("sum(xs) / len(xs)")


def analyse(project, *designs, **options):
    data = project.write("data.csv", "x\n0.9\n0.7\n0.2\n0.8\n0.95\n0.65\n0.3\n")
    replies = script("test", CONTRACT | {"deterministic": True}, design=list(designs))
    return research(project, replies, data=data, max_iterations=1, **options)


@pytest.mark.parametrize(
    ("second", "outcome"),
    [
        (analysis("round(sum(xs) / len(xs), 3)"), "supported"),
        (analysis("sum(xs) / (len(xs) - 1)"), "not_replicated"),
        (analysis("sum(xs) / len(xs) / 2"), "not_replicated"),
        (CRASH, "replication_failed"),
    ],
)
def test_a_deterministic_analysis_counts_only_if_a_second_one_agrees(project, second, outcome):
    thread = analyse(project, MEAN, second)
    assert verdicts(thread) == [outcome]
    again = project.asked("design")[1]["prompt"]
    assert ("Idea 1 works" in again, "sum(xs)" in again, "0.6429" in again) == (True, False, False)
    assert (project.folder / "KNOWHOW.md").exists() == (outcome == "supported")
    if outcome == "supported":
        audited = audited_verdict(Store.open(project.folder), thread.id, None, [])
        assert audited.verdict.estimate == pytest.approx(4.5 / 7)
        assert "the analysis gave 0.643." in (project.thread_folder / "FINDING.md").read_text()
    else:
        assert thread.iterations[0].estimate is None


def test_an_analysis_that_ignores_its_seed_is_replicated_though_not_declared_so(project):
    data = project.write("data.csv", "x\n0.9\n0.7\n0.2\n0.8\n")
    replies = script("test", design=[analysis("sum(xs)"), MEAN])
    assert verdicts(research(project, replies, data=data, max_iterations=1)) == ["not_replicated"]


def test_a_replica_is_gated(project):
    thread = project.workspace.resume(analyse(project, MEAN, analysis("max(xs)"), gates=True).id)
    assert "written a second time" in thread.pending.shown
    assert {trial["iteration"] for trial in project.journal("trial")} == {1}
    assert verdicts(project.workspace.resume(thread.id)) == ["not_replicated"]


@pytest.mark.parametrize(("is_on", "label"), [(True, "same_replica"), (False, "replication_off")])
def test_a_verdict_says_when_replication_checked_nothing(project, is_on, label):
    project.configure(research_replicate=is_on)
    thread = analyse(project, MEAN)
    assert (thread.status, label in thread.iterations[0].labels) == ("supported", True)
    assert len(project.journal("gate")) == 2
