"""grd-mcp-server answers to GRD's tool names."""

import os
from pathlib import Path

import anyio
import jsonschema
from mcp import StdioServerParameters

from findout.server.app import build
from findout.server.grd_names import add_grd_names
from support.deciding import calling
from support.project import FINDOUT
from support.workflow import RUN_TESTS, repository


def test_every_command_has_its_name_and_the_listed_ones_are_valid(project):
    add_grd_names(server := build(project.folder, "all"))
    for command in [command for tool in server.offered.values() for command in tool.commands]:
        alias = server.unlisted("_".join(["grd", *command.replace("-", " ").split()]))
        assert command in server.offered[alias.function.__name__].commands
    listed = {each.name: each.input_schema for each in anyio.run(server.list_tools)}
    assert {"grd_progress", "grd_autopilot_run", "grd_config_set"} <= listed.keys()
    jsonschema.validate({}, listed["grd_init_new_project"])


def test_grds_calls_do_what_they_did(project):
    repo = repository(project)
    repo.roadmap("Count", "Sort")
    repo.phase_plan("01-01", RUN_TESTS)
    program = str(Path(FINDOUT).with_name("grd-mcp-server"))
    with calling(
        StdioServerParameters(command=program, env=dict(os.environ), cwd=repo.folder)
    ) as send:

        def call(tool, **arguments):
            return send(tool, arguments).structured_content

        assert len(call("grd_progress")["phases"]) == 2
        assert call("grd_init_execute_phase", phase=1)["plan_count"] == 1
        call("grd_config_set", key="research_spawn_retries", value=1)
        assert repo.store.config().research_spawn_retries == 1
        refused = call("grd_config_set", key="research_gates.execute", value=False)
        assert refused["error"]["code"] == "persons_alone"
        call("grd_genome_init")
        assert (repo.folder / ".planning/GENOME.md").exists()
        shown = send("grd_autopilot_run", {"to": 1, "resume": True, "dry_run": True})
        assert ("Count" in shown.content[0].text, "Sort" in shown.content[0].text) == (True, False)
        assert "skip_all" in call("grd_autopilot_run", skip_all=True)["error"]["message"]
        assert "no tool" in call("grd_dead_end_retire")["error"]["message"]
    assert not (repo.folder / ".planning/runs").exists()
