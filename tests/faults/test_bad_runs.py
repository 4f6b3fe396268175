"""Experiments, models and libraries that misbehave. The models are scripts."""

import json
import secrets
import subprocess
import sys

import pytest

from support.answers import design_printing, script
from support.project import processes_named
from support.runs import ANSWER, Run
from support.stand_in_cli import StandIns, claude_refuses, claude_says, codex_says, printing


def test_a_gain_within_the_noise_is_shown_with_it_and_is_no_win(project, monkeypatch):
    monkeypatch.setattr(secrets, "randbits", lambda bits: 7)
    project.write("run.sh", "echo score: $((100 + $1 + (FINDOUT_SEED / $2) % 41))")
    arms = {"run": "sh run.sh 9 3", "baseline": "sh run.sh 0 1000"}
    (verdict,) = project.run_plan(arms, contract={"target": 0, "max_trials": 20}).iterations
    low, high = verdict.interval
    assert (verdict.verdict, low < 0 < verdict.estimate < high) == ("inconclusive", True)
    assert f"{low:g} to {high:g}" in (project.thread_folder / "FINDING.md").read_text()


def test_a_trial_that_overruns_takes_its_stubborn_children_with_it(project):
    marker = secrets.token_hex(8)
    project.configure(research_sandbox="subprocess")
    project.write("stay.sh", "trap '' TERM INT HUP; while :; do sleep 1; done")
    project.write("run.sh", f"setsid sh stay.sh {marker} & sh stay.sh {marker}")
    thread = project.run_plan("sh run.sh", contract={"timeout_seconds": 0.5})
    assert (thread.iterations[0].cause, processes_named(marker)) == ("timeout", [])


def test_a_model_that_never_stops_is_stopped_across_resumes_with_prompts_of_bounded_size(project):
    replies = script(design=[design_printing(0.1)])
    long = "It might, for many reasons. " * 140
    workspace, sizes = project.workspace, []
    thread = workspace.research("Does it work?", backend="host", gates=False)
    while ask := thread.pending:
        turn = len(thread.iterations) * (ask.role == "hypothesize")
        given = replies[ask.role][turn] | {"rationale": long, "takeaway": long}
        if ask.role == "design":
            given |= {"files": {"run.sh": "echo score: 0.1\n" + "# More.\n" * 5000}}
        sizes.append(len(ask.prompt))
        thread = workspace.resume(workspace.answer(thread.id, given).id)
    assert (thread.status, len(thread.iterations)) == ("exhausted", 5)
    assert max(sizes) < 20_000
    assert "limit of 5 iterations" in (project.thread_folder / "FINDING.md").read_text()


@pytest.mark.parametrize("limit", ["rate", "size"])
def test_a_limit_late_in_a_thread_loses_no_verdict_and_says_how_to_go_on(project, tmp_path, limit):
    replies = script(design=[design_printing(0.1)])
    refusal, code, cause = {
        "rate": (claude_refuses(429, wait=9 * 3600), "backend_rate_limit", "claude"),
        "size": (claude_refuses(400, said="Prompt is too long"), "backend_failed", "too long"),
    }[limit]
    agents = StandIns(tmp_path / "agents")
    agents.install("claude", *(claude_says(each[0]) for each in replies.values()), refusal)
    thread = project.workspace.research("Does it work?", backend="claude", gates=False)
    assert (thread.error.code, thread.iterations[0].verdict) == (code, "refuted")
    assert cause in thread.error.message
    assert f"research resume {thread.id}" in thread.next
    assert project.cli("report", thread.id, "--html", "page.html").status == 0
    assert all(words in project.read("page.html") for words in ("Idea 1 works", "refuted"))
    rest = (replies["hypothesize"][1], design_printing(0.9), replies["learn"][0])
    agents.install("claude", *map(claude_says, rest))
    again = project.workspace.resume(thread.id)
    assert [each.verdict for each in again.iterations] == ["refuted", "supported"]


@pytest.mark.parametrize("kind", ["research", "survey", "run"])
def test_with_nothing_to_resume_nothing_starts(project, kind):
    ran = project.cli(kind, "resume", "nothing", "--json")
    assert (ran.status, ran.json["error"]["code"][:8]) == (1, "no_such_")
    assert not list(project.folder.rglob("journal.jsonl"))


ANSWERING = {
    "claude": claude_says(),
    "codex": codex_says(),
    "gemini": printing(
        {"type": "message", "role": "assistant", "content": json.dumps(ANSWER)},
        {"type": "result", "status": "success"},
    ),
    "opencode": printing({"type": "text", "part": {"text": json.dumps(ANSWER)}}),
    "command": printing(ANSWER),
}


@pytest.mark.parametrize("name", ANSWERING)
def test_a_prompt_too_long_for_an_argument_arrives_whole(project, tmp_path, name):
    StandIns(tmp_path / "agents").install(name, f"cat > '{tmp_path}/heard'; {ANSWERING[name]}")
    backend = f"command:{tmp_path}/agents/command" if name == "command" else name
    prompt = "word " * 600_000
    assert Run(project, backend).ask(prompt=prompt) == ANSWER
    assert prompt in (tmp_path / "heard").read_text()


NOISY_SERVER = """
import os, subprocess
from findout.cli.main import main
from findout.library.operations import Library

retrieve = Library.retrieve

def noisily(*arguments, **options):
    print("from Python")
    os.write(1, b"from a library\\n")
    subprocess.run(["echo", "from a child"])
    return retrieve(*arguments, **options)

Library.retrieve = noisily
main(["mcp", "--toolsets", "library"])
"""


def test_the_servers_output_is_only_the_protocols_whoever_prints(project, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "retrieve", "arguments": {"query": "q"}},
        },
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", NOISY_SERVER], text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                assert json.loads(server.stdout.readline())["id"] == message["id"]
        rest, log = server.communicate()
    assert rest == ""
    assert all(f"from {who}" in log for who in ("Python", "a library", "a child"))
