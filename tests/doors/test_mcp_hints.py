"""What a reply says to do next names tools, where a tool does the same as the command."""

import pytest

from findout.server import app
from findout.server.hints import naming_tools
from findout.server.replies import reply
from support.deciding import calling


def hinted(folder, hint, toolsets="all"):
    """A user's text comes first, and holds the same words."""
    given = reply(f"Next: {hint}\nNext: {hint}", {"next": hint, "text": hint})
    said = naming_tools(given, app.build(folder, toolsets).offered)
    new = said.structured_content["next"]
    assert said.content[0].text == f"Next: {hint}\nNext: {new}"
    assert said.structured_content["text"] == hint
    return new


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("review 1 -C '/a b'", 'review_phase with phase="1"'),
        ("plan-phase 1", 'plan_phase with phase="1"'),
        ("eval 1", 'eval_phase with phase="1"'),
        ("iterate 1", 'iterate with phase="1"'),
        ("execute-phase 2 --claimed", 'execute_phase with phase="2", claimed=true'),
        ("init", "init"),
        ("product-plan", "product_plan"),
        ("roadmap", "roadmap"),
        ("verify-product", "verify_product"),
        ("progress", "progress"),
        ("progress health", 'progress with view="health"'),
        ("genome init", 'genome with action="init"'),
        ("run status quick-1", 'run_status with id="quick-1"'),
    ],
)
def test_the_project_toolset_has_a_call_for_each_step(tmp_path, command, call):
    assert hinted(tmp_path, f"findout {command}", "project") == f"Call {call}."
    assert hinted(tmp_path, f"Run `findout {command}` first.", "project") == f"Call {call} first."


@pytest.mark.parametrize(
    "hint",
    [
        "findout verify-work",
        "findout iterate 1 --accept",
        "findout progress phase 2",
        "Ask them to run `findout research resume t-1`.",
        "findout run resume quick-1",
        "A person can set any key with `findout settings set`.",
        "findout can't say.",
    ],
)
def test_what_no_tool_does_stays_a_command(tmp_path, hint):
    assert hinted(tmp_path, hint) == hint


def test_a_tool_that_is_not_offered_is_not_named(tmp_path):
    assert hinted(tmp_path, "See `findout doctor`.", "threads") == "See `findout doctor`."
    assert hinted(tmp_path, "See `findout doctor`.", "more") == "See doctor."


@pytest.mark.slow
def test_an_error_names_the_tool(project):
    with calling(app.build(project.folder, None)) as call:
        refused = call("thread_status", {"id": "nothing"})
    hint = refused.structured_content["error"]["next"]
    assert hint.startswith("thread_status lists the threads")
    assert refused.content[0].text.endswith(hint)


@pytest.mark.slow
def test_a_refusal_at_a_gate_never_tells_the_agent_to_approve_it(project):
    project.write("run.sh", "echo score: 1")
    with calling(app.build(project.folder, None)) as call:
        thread = call("thread_start", {"plan": str(project.plan("sh run.sh"))}).structured_content
        named = {"id": thread["id"]}
        report = call("thread_report", named)
        answer = call("thread_answer", named | {"answer": {}})
    assert thread["pending"]["kind"] == "gate"
    assert f'Next: Call thread_status with id="{thread["id"]}"' in report.content[0].text
    assert "resume" not in report.model_dump_json()
    assert "Next: A person approves it with: findout research resume" in answer.content[0].text
