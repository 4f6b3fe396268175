"""The `research-md` command, beside research.md's own tools, stores and server."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import jsonschema
import pytest
from mcp import StdioServerParameters

from findout.decision import operations
from findout.decision.desk import Desk
from findout.decision.scoring import matrix_of
from findout.server import app
from findout.store.workspace import Store
from support import needs
from support.deciding import Agent, calling, files_in
from support.project import FINDOUT

DATA = needs.PUBLIC_DATA / "research-md"
OURS = Path(FINDOUT).with_name("research-md")


@contextmanager
def agent_on(program, folder):
    with calling(StdioServerParameters(command=str(program), env=dict(os.environ))) as send:
        yield Agent(send, folder, folder).open(folder)


def copied(name, project):
    return shutil.copytree(
        DATA / "stores" / name, project.folder / name, copy_function=shutil.copyfile
    )


@needs.public_data
def test_every_tool_and_parameter_is_kept_and_no_schema_is_narrower():
    offered = app.research_md().offered
    samples = [None, "x", 1, True, [], ["x"], [{}], [{"other": 1}], {}, {"a": 1}]
    for tool in json.loads((DATA / "tools.json").read_text()):
        theirs, ours = tool["inputSchema"], offered[tool["name"]].schema
        assert set(ours.get("required", ())) <= set(theirs.get("required", ()))
        for name, schema in theirs["properties"].items():
            fits = jsonschema.Draft202012Validator(schema).is_valid
            for sample in filter(fits, samples):
                jsonschema.validate(sample, ours["properties"][name])


@needs.public_data
@pytest.mark.parametrize("name", ["decided", "midway", "root"])
def test_its_stores_open_whole_and_reading_changes_nothing(agent, project, name):
    folder = copied(name, project)
    expected, before = json.loads((folder / "expected.json").read_text()), files_in(folder)
    agent.open(folder)
    if expected["root_id"]:
        assert "subprojects" in agent.refused("status")
    for each in expected["projects"]:
        agent.id, desk = each["id"], Desk(Store.open(folder / each["path"]))
        assert f"{each['id']} \u2192 {desk.store.root}" in agent.project_get()
        status = agent.status()
        assert f"**Phase:** {each['phase']}" in status
        assert f"**TBD items remaining:** {each['counts']['open_claims']}" in status
        assert f"**Criteria locked:** {'Yes' if each['criteria_locked'] else 'No'}" in status
        assert [r.reviewer for r in desk.state().reviews] == list(filter(None, [each["reviewer"]]))
        for finding, read in zip(
            each["findings"], desk.findings.read(desk.findings.rows()), strict=True
        ):
            sources = [{"text": s.text, "tier": s.tier} for s in read.sources]
            assert {key: read.to_json()[key] for key in finding} | {"sources": sources} == finding
        for candidate, read in zip(
            each["candidates"], operations.status(desk).candidates, strict=True
        ):
            assert all(
                candidate[key] == getattr(read, key) for key in ("slug", "title", "description")
            )
            assert candidate["claims"] == [
                {"text": c.text, "result": c.result} for c in read.claims
            ]
        if each["criteria_locked"]:
            totals = {
                c.slug: c.total if c.rank else None for c in matrix_of(desk.state()).candidates
            }
            assert totals == {c["slug"]: c["weighted_total"] for c in each["candidates"]}
    assert files_in(folder) == before


@needs.public_data
def test_a_store_that_is_midway_is_sealed_at_the_next_write_and_reaches_a_decision(agent, project):
    agent.open(copied("midway", project))
    assert "HIGH (flagged: counts as REASONED, asserted)" in agent.finding_list()
    agent.finding_update(id="3", status="confirmed")
    agent.edit("evaluations/decision-criteria.md", "Relevance | 4", "Relevance | 9")
    agent.review()
    agent.refused("candidate_score", slug="meilisearch", scores={"Relevance": 8})
    agent.edit("evaluations/decision-criteria.md", "Relevance | 9", "Relevance | 4")
    assert "Gate open_claims" in agent.refused(
        "candidate_score", slug="sqlite-fts5", scores={"Relevance": 8}
    )
    agent.candidate_score(slug="meilisearch", scores={"Relevance": 8})
    agent.decide()
    assert agent.settings["phase"] == "decided"


def test_an_id_must_be_registered_and_arguments_come_as_clients_send_them(agent):
    assert "project_set" in agent.refused("status", research_id="nobody")
    assert "project_init" in agent.refused("project_set", path=str(agent.folder / "none"))
    assert "claim: is missing" in agent.refused("finding_create", title="T")
    agent.finding_create(title=2026, claim="c", evidence=None, sources='[{"text": "a"}]')
    assert "title: '2026'" in agent.read("findings/0001-2026.md")
    misspelt = agent.send("finding_update", {"research_id": agent.id, "id": 1, "statu": "refuted"})
    assert "'statu' (did you mean 'status'?)" in misspelt.content[1].text


def test_findout_makes_strict_projects_and_research_md_honours_them(agent, project):
    assert agent.settings["evidence_policy"] == "compatible"
    with calling(app.build(project.folder, "decide")) as send:
        send("project_init", {"path": "new"})
    agent.open(project.folder / "new").no_finding(evidence="REASONED", source="a content_hash:ab12")


@pytest.mark.slow
def test_eight_servers_lose_nothing_and_repeat_no_id(agent):
    agent.candidate_create(title="Shared")

    def work(number):
        with agent_on(OURS, agent.folder) as other:
            for turn in range(6):
                other.candidate_add_claim(slug="shared", claim=f"claim {number}-{turn}")
                other.finding(claim=f"claim {number}-{turn}")
            other.candidate_create(title="C" + "+" * (number + 1))
            other.review()

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, range(8)))
    assert re.findall(r"(?m)^\d+", agent.finding_list()) == [f"{n:04}" for n in range(1, 49)]
    assert "**TBD items remaining:** 57" in agent.status()
    assert "**Candidates (9):**" in agent.status()
    assert agent.read("evaluations/peer-review.md").count("# Peer Review") == 8


@needs.research_md
def test_research_md_carries_on_with_a_store_that_we_wrote_and_we_with_its_changes(agent, web):
    sources = [web("The queue holds up well."), web("It never failed us.", second_site=True), "x"]
    awkward = "a: b\n---\n## Claim\n\\g \U0001f600"
    agent.finding_create(
        title=awkward, claim=awkward, evidence="CONFIRMED", sources=sources, disconfirmation=awkward
    )
    agent.ready_to_score("C++", "C#", "日本語")
    agent.review(f1="DISPUTED")
    agent.review(f1="ATTESTED")
    agent.candidate_score(slug="c", scores={"Speed": 9, "Cost": 2}, findings={"Speed": ["1"]})
    with agent_on(needs.RESEARCH_MD, agent.folder) as original:
        assert "GATE FAIL" not in original.status()
        assert "0001 | open       | CONFIRMED" in original.finding_list()
        original.finding_update(id="1", status="confirmed")
        original.finding()
        original.candidate_score(slug="c-2", scores={"Speed": 6, "Cost": 10})
        original.scoring_matrix_generate()
        assert "| C++ | 9 | 2 | **11** |" in agent.read("evaluations/scoring-matrix.md")
        original.decide()
        original.research_report()
    assert "0001 | confirmed | CONFIRMED | a: b" in agent.finding_list()
    assert "| C# | 6 | 10 | **40** |" in agent.scoring_matrix_generate()
    assert "ID: 0003" in agent.finding()
