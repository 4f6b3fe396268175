"""Budgets, waits and checkpoints through the installed server. The models here are scripts."""

import os

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from support.deciding import FILLER
from support.project import FINDOUT, wait_until
from support.searches import commit_program, scripted_agent, setting
from support.stand_in_cli import StandIns, claude_refuses

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


def connect(project, **options):
    arguments = ["-C", str(project.folder), "mcp", "--toolsets", "threads,more"]
    server = StdioServerParameters(command=FINDOUT, args=arguments, env=dict(os.environ))
    return Client(server, **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_person_steers_a_change_search_in_forms(project, mode):
    commit_program(project)
    backend = scripted_agent(project, setting("first", 5), setting("second", 5))
    project.configure(research_backend=backend, research_gates={"kg_write": False})
    forms = [{"approve": True}, {}, {"q1": "Adjust budget", "q1_text": "5calls"}, {"q1": "Stop"}]

    async def person(context, request):
        return ElicitResult(action="accept", content=forms.pop(0))

    search = {"edit": ["src"], "eval": "sh score.sh", "metric": "cost", "direction": "minimize"}
    options = {"screen": True, "interactive": True, "budget": "1call", "wait_seconds": 90}
    async with connect(project, mode=mode, elicitation_callback=person) as client:
        thread = await call(client, "thread_start", question="Cut", **search, **options)
    assert (thread["change"]["kept"], thread["change"]["ended_by"]) == ([1, 2], "stopped")


async def test_an_agent_raises_only_its_own_budget(project):
    theirs = project.workspace.research("Theirs?", backend="host", budget="1call")
    project.write("notes.md", f"# Queues\n\n{FILLER}")
    options = ("--sources", "notes.md", "--backend", "host", "--budget", "1call", "--json")
    survey = project.cli("survey", "What of queues?", *options).json
    async with connect(project) as client:
        for_survey = await client.call_tool("run_resume", {"id": survey["id"], "budget": "none"})
        refused = await client.call_tool("run_resume", {"id": theirs.id, "budget": "9calls"})
        own = await call(client, "thread_start", question="Mine?", budget="1call")
        raised = await call(client, "run_resume", id=own["id"], budget="9calls")
    for reply in (refused, for_survey):
        assert "only a person can raise it" in reply.content[0].text
    assert raised["status"] in ("paused", "running")


async def test_a_thread_that_waits_out_a_limit_can_be_abandoned(project, tmp_path):
    StandIns(tmp_path / "agents").install("claude", claude_refuses(429, wait=120))
    async with connect(project) as client:
        thread = await call(client, "thread_start", question="Q?", backend="claude", wait_seconds=0)
        wait_until(lambda: project.journal("wait"))
        thread = await call(client, "run_resume", id=thread["id"], abandon=True, wait_seconds=60)
    assert thread["status"] == "abandoned"


async def test_a_paused_synthesis_is_shown_by_both_doors(project):
    project.write("notes.md", f"# Queues\n\n{FILLER}")
    project.workspace.ingest(["notes.md"])
    async with connect(project) as client:
        paused = await call(client, "synthesize", topic="queue", backend="host")
        listed = await call(client, "thread_status")
        shown = await call(client, "thread_status", id=paused["id"])
    assert [each["id"] for each in listed["syntheses"]] == [paused["id"]]
    assert shown["pending"]["id"] == paused["pending"]["id"]
    assert paused["id"] in project.cli("research", "status").out
    assert f"findout answer {paused['id']}" in project.cli("research", "status", paused["id"]).out
