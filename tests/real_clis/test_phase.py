"""A phase through the real Claude Code CLI, against a scripted model."""

from support.agent_models import Call
from support.workflow import MENDED, RUN_TESTS, repository


def test_claude_code_executes_a_phase_and_its_empty_claim_is_sent_back(project, models):
    repo = repository(project)
    repo.roadmap("Count")
    repo.phase_plan("01-01", RUN_TESTS)
    repo.configure(workflow={"research": False})
    repo.commit("Plan")
    reviewed = Call("StructuredOutput", {"findings": []})
    models.replies["claude"] = [
        "It is done, and all the tests pass.",
        Call("Read", {"file_path": "words.py"}),
        Call("Write", {"file_path": "words.py", "content": MENDED}),
        "It now splits on any run of spaces.",
        reviewed,
        reviewed,
    ]
    ran = repo.cli("autopilot", "--backend", "claude", "--no-gates", "--json")
    assert (ran.status, ran.json["status"]) == (0, "done"), ran.out + ran.err
    assert repo.on_main("words.py") == repo.read("words.py") == MENDED
    assert "It now splits" in repo.git("log", "--format=%b", "--", "words.py")
    assert "The agent changed no file" in models.requests[1].text
    assert "- [x] **Phase 1" in repo.on_main(".planning/ROADMAP.md")
    assert ran.json["usage"]["cost_usd"] > 0
