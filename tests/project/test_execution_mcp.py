"""A project's runs through the installed server, with the client as the agent."""

import os
from pathlib import Path

import pytest
from mcp import StdioServerParameters
from mcp.types import ElicitResult

from support.deciding import calling
from support.project import FINDOUT
from support.workflow import MENDED, RUN_TESTS, repository

pytestmark = pytest.mark.slow


def serving(repo, **options):
    arguments = ["-C", str(repo.folder), "mcp", "--toolsets", "all"]
    server = StdioServerParameters(command=FINDOUT, args=arguments, env=dict(os.environ))
    return calling(server, **options)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_client_does_a_quick_task_once_a_person_approves(project, mode):
    repo, shown = repository(project), []

    async def person(context, request):
        shown.append(request.message)
        return ElicitResult(action="accept", content={"approve": True})

    with serving(repo, mode=mode, elicitation_callback=person) as send:

        def answer(run, given):
            named = {"id": run["id"], "ask": run["pending"]["id"], "wait_seconds": 100}
            return send("thread_answer", named | {"answer": given}).structured_content

        asked = send("quick", {"task": "Mend words", "wait_seconds": 100}).structured_content
        commitment = {"predicted_outcome": "It passes", "verification_commands": ["true"]}
        assert "cannot fail" in answer(asked, commitment)["error"]["message"]
        task = answer(asked, commitment | {"verification_commands": [RUN_TESTS]})
        Path(task["pending"]["folder"], "words.py").write_text(MENDED)
        done = answer(task, {"summary": "Mended."})
    assert (done["status"], repo.on_main("words.py")) == ("done", MENDED)
    assert [RUN_TESTS in message for message in shown] == [True]


def test_no_tool_approves_a_gate(project):
    repo = repository(project)
    repo.roadmap("Count")
    repo.phase_plan("01-01", RUN_TESTS)
    with serving(repo) as send:

        def call(tool, **arguments):
            return send(tool, arguments | {"wait_seconds": 100}).structured_content

        assert call("autopilot", dry_run=True)["phases"][0]["state"] == "planned"
        run = call("execute_phase", phase=1)
        assert f"findout run resume {run['id']}" in run["next"]
        refused = call("thread_answer", id=run["id"], answer={"approve": True})
        assert refused["error"]["code"] == "gate_waiting"
        for again in (
            call("execute_phase", phase="01"),
            call("run_resume", id=run["id"]),
            call("thread_status", id=run["id"], retry=True),
        ):
            assert again["pending"] == run["pending"]
        assert call("run_resume", id=run["id"], abandon=True)["status"] == "abandoned"
        assert [each["status"] for each in call("run_status")["runs"]] == ["abandoned"]
