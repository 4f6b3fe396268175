import os
from pathlib import Path

from mcp import StdioServerParameters

from support.deciding import calling
from support.project import FINDOUT


def test_memory_papers_and_portfolios_work_over_mcp(project):
    refuted = project.run_plan("echo score: 0")
    waits = project.workspace.research(plan=project.plan("true", question="Another?"))
    arguments = ["-C", str(project.folder), "mcp", "--toolsets", "more"]
    server = StdioServerParameters(command=FINDOUT, args=arguments, env=dict(os.environ))
    with calling(server) as send:

        def call(tool, **given):
            return send(tool, given).structured_content

        assert Path(call("research_paper", id=refuted.id)["paper"]).name == "PAPER.md"
        assert call("research_portfolio", force=True, wait_seconds=0)["status"] == "running"
        ranked = call("research_portfolio", force=True, wait_seconds=60)["threads"]
        assert [(each["id"], each["status"]) for each in ranked] == [
            (waits.id, "paused"),
            (refuted.id, "refuted"),
        ]
        assert call("research_portfolio", concurrency=0)["error"]["code"] == "usage"
        added = call("dead_end_add", approach="Locks are faster", phase="1", evidence=["2x slower"])
        (repeated,) = call("dead_end_check", statement="Locks are quicker")["dead_ends"]
        assert repeated["slug"] == added["slug"]
        assert len(call("dead_end_list")["dead_ends"]) == 2
