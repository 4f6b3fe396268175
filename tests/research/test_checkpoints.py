"""A scripted model tests how a thread is steered. It says nothing of any real model or panel."""

import json
import shlex
import sys
from pathlib import Path

import pexpect
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from findout import FindoutError
from findout.evidence.verdicts import audited_verdict
from findout.report.experiment import trials_of
from findout.research import operations
from findout.research.attendant import Attendant
from findout.research.threads import read_thread
from findout.store.workspace import Store
from support.answers import CONTRACT, design_printing, script
from support.project import FINDOUT

pytestmark = pytest.mark.slow

UNGATED = {"execute": False, "kg_write": False}


def steer(project, *points, gates=UNGATED, **keys):
    switches = {point: point in points for point in ("seed", "hypothesize", "design", "decide")}
    project.configure(research_gates=gates | {"interactive": {"enabled": True} | switches | keys})


def start(project, replies=None, **options):
    backend = project.scripted_model(**replies or script())
    return project.workspace.research("Does it work?", backend=backend, **options)


def answer(project, thread, **answers):
    return project.workspace.answer(thread.id, answers)


def refusal(project, thread, **answers):
    before = project.journal()
    with pytest.raises(FindoutError) as caught:
        answer(project, thread, **answers)
    assert project.journal() == before
    return caught.value


def labels(thread):
    return [option.label for option in thread.pending.questions[0].options]


def test_a_thread_is_steered_through_all_four_by_answers_files(project):
    unclear = [{"ask": "On which inputs?", "options": ["Small", "Large"]}]
    replies = script(
        frame=[{"mode": "search", "contract": CONTRACT, "questions": unclear}],
        design=[design_printing(0.55)],
    )
    backend = project.scripted_model(**replies)
    ran = project.cli("research", "Does it work?", "--backend", backend, "--interactive", "--json")

    def resume(point, answers):
        assert (ran.status, ran.json["pending"]["point"]) == (3, point)
        project.write("a.json", b"\xef\xbb\xbf" + json.dumps(answers).encode() + b"\r\n")
        return project.cli("research", "resume", ran.json["id"], "--answers", "a.json", "--json")

    ran = resume("seed", {"q1": {"label": " large"}, "q2": {"text": "Say {{ 7 * 7 }}"}})
    assert (
        "On which inputs? Large\nClarified: Say {{ 7 * 7 }}" in project.asked("frame")[1]["prompt"]
    )
    ran = resume("hypothesize", {"q1": "Idea 3 works"})
    edit = {"label": "Keep as designed", "text": "target: 0.6"}
    ran = resume("design", {"q1": {"label": "Approve & run"}, "q2": edit})
    assert "score > 0.6" in ran.json["pending"]["shown"]
    thread_id = ran.json["id"]
    refused = project.cli("research", "resume", thread_id, "--answers", "-", "--json", stdin="{}")
    assert (refused.json["error"]["code"], project.journal("trial")) == ("gate_waiting", [])
    ran = project.cli("research", "resume", thread_id, "--json")
    ran = resume("decide", {"q1": "Stop"})
    thread = project.workspace.resume(thread_id)
    assert (thread.status, thread.contract.target) == ("exhausted", 0.6)
    assert [(i.hypothesis, i.verdict) for i in thread.iterations] == [("Idea 3 works", "refuted")]
    assert [frame["contract"]["target"] for frame in project.journal("frame")] == [0.6]
    lines = (project.thread_folder / "checkpoints.jsonl").read_text().splitlines()
    assert [json.loads(line)["answers"][0]["answeredBy"] for line in lines] == ["human"] * 4
    assert "target: 0.6" in (project.thread_folder / "FINDING.md").read_text()
    assert {each["role"] for each in project.asked()} == set(replies)


@pytest.mark.parametrize("point", ["seed", "hypothesize", "design", "decide"])
def test_each_is_switched_on_alone_and_a_bare_resume_takes_what_is_recommended(project, point):
    steer(project, point)
    thread = start(project, script(design=[design_printing(0.1), design_printing(0.9)]))
    assert (thread.pending.kind, thread.pending.point) == ("checkpoint", point)
    assert project.workspace.resume(thread.id).status == "supported"
    assert [each["by"] for each in project.journal("checkpoint")] == ["default"]


def test_flags_choose_the_checkpoints_as_in_grd(project):
    plan = project.plan("echo score: 0", "echo score: 1")
    project.configure(research_gates=UNGATED)
    assert "'design'" in project.cli("research", "--plan", plan, "--interactive=desing").err
    thread = project.cli("research", "--plan", plan, "--interactive=design,decide", "--json").json
    assert thread["pending"]["point"] == "design"
    done = project.cli("research", "resume", thread["id"], "--no-interactive", "--json")
    assert done.json["status"] == "supported"


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"q1": "Aprove & run"}, "did you mean 'Approve & run'"),
        ({"q1": {"lable": "Abort this thread"}}, "must be a label"),
        ({"q1": False}, "not an option"),
        ({"q7": "Stop"}, "was not asked"),
        ({"q1": {"text": "x" * 5000}}, "over 4,000"),
        ({"q2": {"text": "alpha: 0.4"}}, "alpha cannot be edited"),
        ({"q2": {"text": "target: nan"}}, "finite"),
        ({"q2": {"text": "target: 0,6"}}, "valid number"),
        ({"q2": {"text": "make it lower"}}, "should read like"),
        ({"q2": {"text": "max_trials: 2"}}, "can never give a verdict"),
        ({"q2": {"text": "effect: ratio"}}, "needs a baseline"),
    ],
)
def test_a_wrong_answer_runs_nothing_and_records_nothing(project, answers, cause):
    steer(project, "design")
    thread = project.workspace.research(plan=project.plan("echo score: 1"))
    assert cause in refusal(project, thread, **answers).message
    assert answer(project, thread, q1="Abort this thread").status == "abandoned"
    assert project.journal("trial") == []


def test_the_contract_cannot_be_edited_after_the_first_trial(project):
    steer(project, "design", every_iteration=True)
    thread = project.workspace.research(plan=project.plan("echo score: 0.3", "echo score: 0.3"))
    thread = answer(project, thread, q2={"text": "target = 0.4; comparator: >="})
    assert (thread.pending.iteration, thread.contract.goal) == (2, ">= 0.4")
    assert refusal(project, thread, q2={"text": "target: 0.1"}).code == "contract_frozen"
    assert answer(project, thread, q2="Keep as designed").status == "exhausted"


def test_revisions_are_bounded_and_one_too_many_does_not_run_the_script(project):
    steer(project, "design", max_rounds=1)
    thread = start(project, script(design=[design_printing(0.1), design_printing(0.9)]))
    thread = answer(project, thread, q1={"label": "Revise the plan", "text": "Use more inputs"})
    prompt = project.asked("design")[1]["prompt"]
    assert "Use more inputs" in prompt
    assert "echo score: 0.1" in prompt
    assert "not an option" in refusal(project, thread, q1="Revise the plan").message
    assert "max_rounds" in refusal(project, thread, q2={"text": "metricKey: f1"}).message
    with pytest.raises(FindoutError, match="ck-1-design-r2 waits now"):
        project.workspace.answer(thread.id, {}, ask="ck-1-design-r1")
    assert answer(project, thread).iterations[0].estimate == 0.9


def test_another_metric_gets_another_design(project):
    steer(project, "design")
    designs = [design_printing(0.1), {"run": "echo f1: 0.8"}]
    thread = answer(project, start(project, script(design=designs)), q2={"text": "metricKey: f1"})
    assert "supported when f1 > 0.5" in project.asked("design")[1]["prompt"]
    assert answer(project, thread).iterations[0].estimate == 0.8


def test_a_hypothesis_of_ones_own_is_tested_unless_it_is_refuted_already(project):
    steer(project, "hypothesize", every_iteration=True, hypothesis_candidates=2)
    thread = start(project, script(design=[design_printing(0.1)]))
    assert labels(thread) == ["Idea 1 works", "Idea 2 works"]
    own = {"label": "Other", "text": "Caching lookups raises the score"}
    thread = answer(project, thread, q1=own)
    assert thread.iterations[0].hypothesis == own["text"]
    assert "repeats h1" in refusal(project, thread, q1=own).message


def test_a_pivot_surveys_again_and_passes_its_advice_on(project):
    steer(project, "decide")
    thread = start(project, script(design=[design_printing(0.1)]), max_iterations=2)
    assert refusal(project, thread, q1="Adjust budget").code == "person_only"
    thread = answer(project, thread, q1={"label": "Pivot", "text": "Try a trie"})
    prompt = project.asked("hypothesize")[1]["prompt"]
    assert ("Try a trie" in prompt, "has stalled" in prompt) == (True, True)
    assert (thread.status, len(thread.iterations)) == ("exhausted", 2)


def test_with_the_gates_off_nothing_blocks_and_no_call_is_wasted(project):
    steer(project, "seed", "hypothesize", "design", "decide")
    thread = start(
        project, script(design=[design_printing(0.1), design_printing(0.9)]), gates=False
    )
    assert (thread.status, len(project.asked())) == ("supported", 7)
    assert [each["by"] for each in project.journal("checkpoint")] == ["default"] * 4


def member(first, then=None, reason="Because"):
    """Votes `first`, and `then` once it has heard the others."""
    code = (
        "import json, sys; heard = 'The panel disagreed' in sys.stdin.read(); "
        f"vote = {then or first!r} if heard else {first!r}; "
        f"print(json.dumps({{'reason': {reason!r}, 'q1': vote}}))"
    )
    return "command:" + shlex.join([sys.executable, "-S", "-c", code])


def test_a_panel_discusses_and_its_majority_decides(project):
    panel = [member(2, reason="Two is cheap"), member(3, then=2), member(1)]
    steer(project, "hypothesize", fallback="panel", panel=panel)
    thread = start(project)
    assert (thread.status, thread.iterations[0].hypothesis) == ("supported", "Idea 2 works")
    (line,) = map(
        json.loads, (project.thread_folder / "checkpoints.jsonl").read_text().splitlines()
    )
    discussion = (project.thread_folder / line["discussionFile"]).read_text()
    assert (discussion.count("## Round"), line["answers"][0]["answeredBy"]) == (6, "panel")
    assert "Reason: Two is cheap" in discussion
    assert thread.usage.calls == len(project.asked()) + 6


@pytest.mark.parametrize(
    "panel", [[], [member(2), member(3)], [member(2), "command:false", "host"]]
)
def test_without_a_majority_the_default_stands_and_the_finding_says_why(project, panel):
    steer(project, "hypothesize", fallback="panel", panel=panel)
    assert start(project).iterations[0].hypothesis == "Idea 1 works"
    assert "so the default stands" in (project.thread_folder / "FINDING.md").read_text()


@pytest.mark.parametrize("vote", ["Approve & run", "Abort this thread"])
def test_a_panel_neither_passes_the_gate_nor_abandons(project, vote):
    steer(project, "design", gates={}, fallback="panel", panel=[member(vote)])
    thread = start(project)
    assert (thread.pending.gate, project.journal("gate"), project.journal("trial")) == (
        "execute",
        [],
        [],
    )
    assert project.journal("checkpoint")[0]["by"] == ("panel" if "run" in vote else "default")


def test_at_a_terminal(project):
    steer(project, "hypothesize", "design", gates={"kg_write": False}, fallback="panel")
    backend = project.scripted_model(**script())

    def converse(arguments, *turns):
        terminal = pexpect.spawn(FINDOUT, ["research", *arguments], encoding="utf-8", timeout=60)
        for prompt, reply in turns:
            terminal.expect_exact(prompt)
            terminal.sendline(reply)
        terminal.expect(pexpect.EOF)
        terminal.close()
        return terminal.exitstatus

    choose = "[p]ause: "
    first = ["Does it work?", "--backend", backend]
    assert converse(first, (choose, "9"), (choose, "y"), (choose, "2"), (choose, "p")) == 3
    status = converse(
        ["resume", project.thread_folder.name],
        *((choose, ""), (choose, "targte: 1")),
        ("did you mean 'target'", ""),
        *((choose, "target: 0.7"), ("Approve?", "y")),
    )
    thread = project.workspace.status(project.thread_folder.name)
    assert (status, thread.contract.target) == (0, 0.7)
    assert thread.iterations[0].hypothesis == "Idea 2 works"
    assert [each["how"] for each in project.journal("checkpoint")] == ["terminal"] * 2


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_by_elicitation_which_still_asks_at_the_gate(project, mode):
    steer(project, "design", gates={}, fallback="panel")
    edit = {"q1": "Approve & run", "q2_text": "target: 0.7"}
    replies = [ElicitResult(action="cancel"), *[ElicitResult(action="accept", content=edit)] * 2]
    forms = []

    async def person(context, request):
        forms.append(list(request.requested_schema["properties"]))
        return replies.pop(0)

    server = StdioServerParameters(command=FINDOUT, args=["-C", str(project.folder), "mcp"])
    async with Client(server, mode=mode, elicitation_callback=person) as client:
        plan = {"plan": str(project.plan("echo score: 1")), "wait_seconds": 60}
        first = (await client.call_tool("thread_start", plan)).structured_content
        again = {"id": first["id"], "wait_seconds": 60}
        second = (await client.call_tool("thread_status", again)).structured_content
    assert (first["pending"]["kind"], "thread_answer" in first["next"]) == ("checkpoint", True)
    assert (second["pending"]["gate"], second["contract"]["target"]) == ("execute", 0.7)
    assert forms[1:] == [["q1", "q1_text", "q2", "q2_text"], ["approve"]]
    assert [each["how"] for each in project.journal("checkpoint")] == ["elicitation"]


def as_a_person(project, thread, **answers):
    store, drive = Store.open(project.folder), operations.attended_by(Attendant())
    return operations.resume(store, thread.id, drive, how="unattended", answers=answers)


def test_iterations_that_a_person_adds_share_the_alpha_that_was_left(project):
    steer(project, "decide")
    replies = script(design=[design_printing(0.1)])
    thread = start(project, replies, max_iterations=2, budget="4calls")
    thread = as_a_person(project, thread, q1="Adjust budget")
    assert (thread.max_iterations, thread.error.code) == (4, "budget_spent")
    thread = project.workspace.resume(thread.id, budget="7calls")
    thread = as_a_person(project, thread, q1={"label": "Adjust budget", "text": "20calls"})
    thread = answer(project, thread)
    assert (thread.status, len(thread.iterations)) == ("exhausted", 4)
    history = read_thread(Store.open(project.folder), thread.id)
    assert [history.frame_at(number).experiments for number in (1, 2, 3, 4)] == [2, 6, 6, 6]
    assert thread.iterations[1].trials > thread.iterations[0].trials
    assert json.loads((project.thread_folder / "thread.json").read_text())["maxIterations"] == 4
    cited = audited_verdict(history.store, thread.id, 2, []).verdict
    assert cited.level == history.iterations[1].verdict.level > history.iterations[0].verdict.level
    assert trials_of(history, 2, cited).steps[-1].so_far.level == cited.level
    assert project.cli("audit").status == 0
    assert "20calls" not in project.asked("hypothesize")[-1]["prompt"]


def test_at_a_terminal_text_may_follow_a_number_and_an_early_yes_approves_nothing(project):
    steer(project, "decide", gates={"kg_write": False})
    backend = project.scripted_model(**script(design=[design_printing(0.1)]))
    arguments = ["research", "Does it work?", "--backend", backend]
    with pexpect.spawn(FINDOUT, arguments, encoding="utf-8", timeout=60) as terminal:
        for prompt, reply in (("Approve", "y"), ("ause: ", "1 try caching\ny"), ("Approve", "n")):
            terminal.expect(prompt)
            terminal.sendline(reply)
        terminal.expect(pexpect.EOF)
    assert len(project.journal("gate")) == 1
    assert "try caching" in project.asked("hypothesize")[-1]["prompt"]


def test_another_name_for_the_same_python_needs_no_second_approval(project):
    names = [Path(sys.executable).with_name(name) for name in ("python3", "python")]
    project.configure(research_python=str(names[0]))
    thread = project.workspace.research(plan=project.plan("echo score: 1"))
    project.configure(research_python=str(names[1]))
    assert project.workspace.resume(thread.id).pending.gate == "kg_write"


def test_autonomous_mode_answers_checkpoints_and_passes_no_gate(project):
    project.configure(autonomous_mode=True, research_gates={"interactive": {"enabled": True}})
    thread = start(project)
    assert thread.pending.gate == "execute"
    assert [each["how"] for each in project.journal("checkpoint")] == ["autonomous_mode"] * 3


def test_a_crash_after_any_stage_of_a_steered_thread_resumes_to_the_same_end(project):
    interactive = {"interactive": {"enabled": True, "hypothesis_candidates": 1}}
    project.configure(
        research_gates=UNGATED | interactive,
        research_max_debug_depth=1,
        research_persist_knowledge=False,
    )
    replies = script(contract=CONTRACT | {"deterministic": True})
    steering = {
        "ck-1-seed-r1": {"q1": {"text": "On large inputs"}},
        "ck-1-design-r1": {"q1": "Revise the plan", "q2": {"text": "target: 0.6"}},
        "ck-1-decide-r1": {"q1": "Pivot"},
    }
    runs = ["true", "false", "echo score: 0.55", "echo score: 0.550", *["echo score: 0.9"] * 2]

    def finish(thread):
        while pending := thread.pending:
            if pending.kind == "checkpoint":
                given = steering.get(pending.id, {})
            else:
                turn = sum(each["role"] == pending.role for each in project.journal("answer"))
                given = {"run": runs[turn]} if pending.role == "design" else None
                given = given or replies[pending.role][turn * (pending.role == "hypothesize")]
            thread = project.workspace.answer(thread.id, given)
        return thread.contract, thread.iterations, len(project.journal("answer"))

    thread = project.workspace.research("Does it work?", backend="host")
    expected = finish(thread)
    assert [each.verdict for each in expected[1]] == ["refuted", "supported"]
    journal = project.thread_folder / "journal.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    kinds = [json.loads(line)["kind"] for line in lines]
    assert {"draft_frame", "repair", "replica", "resurvey"} <= set(kinds)
    for kept, kind in enumerate(kinds[:-1], 1):
        if kind in ("checkpoint", "draft_frame", "repair", "replica", "resurvey"):
            journal.write_bytes(b"".join(lines[:kept]))
            assert finish(project.workspace.resume(thread.id)) == expected, kind
