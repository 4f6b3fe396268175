"""The installed server, driven by the SDK's own client over stdio."""

import os

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from findout.store import imprint
from support.answers import script
from support.project import FINDOUT
from support.runs import git

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
each_protocol = pytest.mark.parametrize("mode", ["auto", "legacy"])


def connect(project, **options):
    arguments = ["-C", str(project.folder), "mcp", "--toolsets", "threads"]
    return Client(StdioServerParameters(command=FINDOUT, args=arguments), **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


def person(*replies):
    async def reply(context, request):
        reply.shown.append(request.message)
        return replies[min(len(reply.shown), len(replies)) - 1]

    reply.shown = []
    return reply


YES = ElicitResult(action="accept", content={"approve": True})


@each_protocol
async def test_an_agent_drives_a_whole_thread_and_a_person_approves(project, mode):
    replies, approver = script("test"), person(YES)
    async with connect(project, mode=mode, elicitation_callback=approver) as client:
        thread = await call(client, "thread_start", question="Does it work?", wait_seconds=60)
        while pending := thread["pending"]:
            answer = replies[pending["role"]][0]
            thread = await call(
                client,
                "thread_answer",
                id=thread["id"],
                ask=pending["id"],
                answer=answer,
                wait_seconds=60,
            )
        report = await call(client, "thread_report", id=thread["id"])
        listed = await call(client, "thread_status")
    assert (thread["status"], thread["iterations"][0]["estimate"]) == ("supported", 0.9)
    assert ["echo score: 0.9" in approver.shown[0], "KNOWHOW.md" in approver.shown[1]] == [
        True,
        True,
    ]
    assert [gate["how"] for gate in project.journal("gate")] == ["elicitation"] * 2
    assert "**verdict:** supported" in report["text"]
    assert [each["id"] for each in listed["threads"]] == [thread["id"]]


@each_protocol
async def test_only_a_clear_yes_approves(project, mode):
    refusals = [
        ElicitResult(action="decline"),
        ElicitResult(action="cancel"),
        ElicitResult(action="accept", content={"approve": False}),
    ]
    approver = person(*refusals, YES)
    async with connect(project, mode=mode, elicitation_callback=approver) as client:
        thread = await call(
            client, "thread_start", plan=str(project.plan("echo score: 1")), wait_seconds=60
        )
        for _ in refusals[1:]:
            assert (await call(client, "thread_status", id=thread["id"]))["status"] == "paused"
        assert (len(approver.shown), project.journal("gate")) == (3, [])
        assert (await call(client, "thread_status", id=thread["id"], wait_seconds=60))[
            "status"
        ] == "supported"


@each_protocol
async def test_without_elicitation_the_gate_holds_and_names_the_command(project, mode):
    project.plan("echo score: 1")
    async with connect(project, mode=mode) as client:
        arguments = {"plan": "plan.toml", "no_gates": True, "gates": False, "wait_seconds": 60}
        result = await client.call_tool("thread_start", arguments)
        thread_id = result.structured_content["id"]
        assert f"findout research resume {thread_id} -C" in result.content[0].text
        refused = await client.call_tool(
            "thread_answer", {"id": thread_id, "answer": {"approve": True}}
        )
        assert (refused.is_error, refused.structured_content["error"]["code"]) == (
            True,
            "gate_waiting",
        )
        assert (await call(client, "thread_status", id=thread_id, retry=True))["status"] == "paused"
    assert project.journal("trial") == []


async def test_an_agent_cannot_run_code_through_a_back_end_or_grant_itself_anything(project):
    project.configure(research_gates={"execute": False})
    project.plan("echo score: 1", sandbox={"network": True})
    async with connect(project) as client:
        refused = await client.call_tool(
            "thread_start", {"question": "Q?", "backend": "command:touch ran"}
        )
        thread = await call(client, "thread_start", plan="plan.toml", wait_seconds=60)
    assert refused.structured_content["error"]["code"] == "person_only"
    assert thread["pending"]["gate"] == "execute"
    assert not (project.folder / "ran").exists()


async def test_long_work_returns_at_once_and_outlives_the_client(project):
    project.configure(
        research_gates={"execute": False, "kg_write": False}, research_sandbox="subprocess"
    )
    project.write(
        "wait.sh", f"while [ ! -e '{project.folder}/go' ]; do sleep 0.02; done; echo score: 1"
    )
    async with connect(project) as client:
        thread = await call(
            client, "thread_start", plan=str(project.plan("sh wait.sh")), wait_seconds=0
        )
    assert (thread["status"], project.workspace.status(thread["id"]).status) == (
        "running",
        "running",
    )
    project.write("go", "")
    async with connect(project) as client:
        assert (await call(client, "thread_status", id=thread["id"], wait_seconds=60))[
            "status"
        ] == "supported"


@each_protocol
async def test_cancelling_a_call_ends_the_wait_and_not_the_work(project, mode):
    began, go = project.folder / "began", project.folder / "go"
    project.configure(
        research_gates={"execute": False, "kg_write": False}, research_sandbox="subprocess"
    )
    waits = f': > "{began}"; until [ -e "{go}" ]; do sleep 0.05; done'
    project.write("wait.sh", f"{waits}; echo score: 1")
    arguments = {"plan": str(project.plan("sh wait.sh")), "wait_seconds": 60}
    async with connect(project, mode=mode) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "thread_start", arguments)
            with anyio.fail_after(60):
                while not began.exists():
                    await anyio.sleep(0.05)
            calls.cancel_scope.cancel()
        [thread] = (await call(client, "thread_status"))["threads"]
        go.touch()
        ended = await call(client, "thread_status", id=thread["id"], wait_seconds=60)
    assert (thread["status"], ended["status"]) == ("running", "supported")


async def test_a_list_says_that_a_budget_stopped_a_thread(project):
    async with connect(project) as client:
        thread = await call(client, "thread_start", question="Does it work?", budget="1call")
        await call(client, "thread_answer", id=thread["id"], answer=script("test")["frame"][0])
        listed = await client.call_tool("thread_status", {})
    [row] = listed.structured_content["threads"]
    assert (row["status"], row["why"][:29]) == ("failed", "The budget of 1 call is spent")
    assert row["why"] in listed.content[0].text
    assert "[The budget of 1 call is spent" in project.cli("research", "status").out


async def test_a_long_report_comes_in_pages(project):
    thread = project.run_plan(
        *({"statement": "Long " * 300, "run": "echo score: 0"} for _ in range(4))
    )
    text, offset, pages = "", 0, 0
    async with connect(project) as client:
        while offset is not None:
            page = await call(client, "thread_report", id=thread.id, offset=offset)
            assert len(page["text"].encode()) <= 9_000
            text, offset, pages = text + page["text"], page["next_offset"], pages + 1
    written, _ = imprint.parted((project.thread_folder / "FINDING.md").read_text())
    assert (text, pages > 1) == (written, True)


async def test_outside_any_workspace_the_server_uses_a_per_user_folder(project):
    server = StdioServerParameters(
        command=FINDOUT, args=["mcp"], env=dict(os.environ), cwd=project.folder
    )
    async with Client(server) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        thread = await call(client, "thread_start", question="Does it work?", wait_seconds=60)
    assert thread["folder"].startswith(os.environ["FINDOUT_HOME"])
    assert tools >= {"thread_start", "thread_answer", "thread_status", "thread_report", "ingest"}
    assert list(project.folder.iterdir()) == []


async def test_an_agent_starts_a_change_search_which_waits_for_a_person(project):
    project.write("speed.txt", "1\n")
    project.write("bench.sh", "echo seconds: $(cat speed.txt)\n")
    git(project.folder, "init", "--quiet")
    git(project.folder, "add", "speed.txt", "bench.sh")
    git(project.folder, "commit", "--quiet", "-m", "Start")
    search = {"edit": ["speed.txt"], "eval": "sh bench.sh", "metric": "seconds"}
    search |= {"question": "Make it faster", "direction": "minimize", "wait_seconds": 60}
    async with connect(project) as client:
        thread = await call(client, "thread_start", **search)
    assert (thread["pending"]["gate"], thread["contract"]["comparator"]) == ("execute", "<")
    assert "sh bench.sh" in thread["pending"]["shown"]
