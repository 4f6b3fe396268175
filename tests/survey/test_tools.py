import json

import pytest
from mcp import Client, StdioServerParameters

from findout import FindoutError
from findout.store import imprint
from findout.store.budgets import parse_budget
from findout.store.workspace import Store
from findout.survey.run.history import read_history
from findout.survey.run.operations import resume
from support.project import FINDOUT
from support.services import tavily_results

pytestmark = pytest.mark.anyio

RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year since 1990."
TEXT = RISE + " The station is kept by the port, which publishes its readings every month." * 3
KIRO = {
    "web_search": {"query", "maxResults", "sessionId"},
    "add_source": {"sessionId", "url", "title", "author", "publishedDate", "siteName"},
    "research_session": {"action", "query", "sessionId", "findings", "gaps"},
    "get_citations": {"sessionId", "format"},
    "generate_report": {"sessionId", "title", "includeSources", "includeGaps"},
}


def connect(project, services, toolsets="web,runs,threads"):
    arguments = ["-C", str(project.folder), "mcp", "--toolsets", toolsets]
    env = services.environment("tavily")
    return Client(StdioServerParameters(command=FINDOUT, args=arguments, env=env))


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content[0].text
    assert len(result.model_dump_json().encode()) < 25_000
    return result.structured_content | {"said": result.content[0].text}


@pytest.mark.slow
async def test_kiros_workflow_runs_and_survives_a_restart(project, services):
    url = services.page("/gauge", "Gauge", TEXT)
    long = [{"url": f"{url}/{n}", "title": "潮" * 300, "content": "潮" * 900} for n in range(20)]
    services.reply("tavily", tavily_results(url))
    services.reply("tavily", {"results": long})
    services.reply("tavily", {"detail": {"error": "Plan limit"}}, 432)
    async with connect(project, services) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        created = await call(client, "research_session", action="create", query="What is a tide?")
        session = {"sessionId": created["sessionId"]}
        found = await call(client, "web_search", query="tides", maxResults=5, **session)
        crowded = await call(client, "web_search", query="more tides", maxResults=20)
        failed = await call(client, "web_search", query="gauges", fails=True)
        added = await call(client, "add_source", url=url, title="Gauge", **session)
        findings = [
            *(f"{n} {'潮' * 900}" for n in range(12)),
            {"claim": "Up.", "source": 1, "quote": RISE},
        ]
        gaps = [f"{n} {'潮' * 900}" for n in range(30)]
        await call(
            client, "research_session", action="update", findings=findings, gaps=gaps, **session
        )
        await call(client, "research_session", action="update", fails=True)
    assert all(names <= set(tools[name].input_schema["properties"]) for name, names in KIRO.items())
    ours = [
        tools[name].model_dump_json(by_alias=True, exclude_none=True)
        for name in (*KIRO, "survey_start")
    ]
    assert len(",".join(ours)) < 5000
    assert session["sessionId"] in created["said"]
    assert "3-10 searches and 3-5 sources" in created["said"]
    assert (found["results"][0]["provider"], found["results"][0]["score"]) == ("tavily", 5)
    assert "did not fit" in crowded["notes"][0]
    assert (failed["error"]["code"], added["number"]) == ("quota_spent", 1)
    async with connect(project, services) as client:
        done = await call(client, "research_session", action="complete", **session)
        cited = await call(client, "get_citations", format="csl-json", **session)
        pages = [await call(client, "generate_report", includeGaps=False, **session)]
        while offset := pages[-1]["next_offset"]:
            more = {"includeGaps": False, "offset": offset}
            pages.append(await call(client, "generate_report", **more, **session))
    assert (done["status"], done["searches"]) == ("complete", 1)
    assert done["findings"] == {"UNVERIFIED": 12, "REASONED": 1}
    assert json.loads(cited["said"])[0]["title"] == "Gauge"
    written, _ = imprint.parted(project.read(pages[0]["report"]))
    assert "".join(page["text"] for page in pages) == written


async def test_an_update_needs_no_id_while_the_server_has_one_open_session(project, services):
    update = {"action": "update", "gaps": ["Why?"]}
    async with connect(project, services) as client:
        created = await call(client, "research_session", action="create", query="Tides?")
        assert (await call(client, "research_session", **update))["sessionId"] == created[
            "sessionId"
        ]
        await call(client, "research_session", action="create", query="Waves?")
        await call(client, "research_session", **update, fails=True)


@pytest.mark.slow
async def test_an_agent_may_narrow_a_surveys_providers_but_not_widen_them(project, services):
    async with connect(project, services) as client:
        asked = {"question": "Tides?", "effort": "complex", "wait_seconds": 0}
        refused = await call(client, "survey_start", **asked, providers="brave", fails=True)
        survey = await call(client, "survey_start", **asked, providers=["tavily"])
        while survey["status"] == "running":
            survey = await call(client, "thread_status", id=survey["id"], wait_seconds=60)
    brief = read_history(Store.open(project.folder), survey["id"]).brief
    assert (refused["error"]["code"], brief.providers, brief.effort) == (
        "person_only",
        ("tavily",),
        "complex",
    )


@pytest.mark.slow
async def test_an_agent_runs_a_survey_as_its_host(project, services):
    for number in range(6):
        project.write(f"docs/{number}.md", f"{RISE} " + f"潮位 {number} tide. " * 120)
    aspects = [{"question": f"What of the {t}?", "broad_query": t} for t in ("tide", "gauge")]
    claims = [
        {"passage": "p1", "quote": RISE, "statement": f"The tide rose{', and rose' * n}."}
        for n in range(12)
    ]
    answers = {
        "plan": {"effort": "comparison", "aspects": aspects},
        "write": {"answer": [{"text": "The tide rose 3.2 mm a year.", "claims": ["c1"]}]},
    }
    async with connect(project, services) as client:
        refused = await call(
            client, "survey_start", question="Q", backend="command:true", fails=True
        )
        survey = await call(client, "survey_start", question="Tides?", sources="docs")
        named, prompts = {"id": survey["id"], "wait_seconds": 60}, []
        while survey["status"] in ("paused", "running"):
            if survey["status"] == "running":
                survey = await call(client, "thread_status", **named)
                continue
            ask = (survey["queue"] or [survey["pending"]])[-1]
            prompts.append("")
            offset = 0
            while offset is not None:
                page = await call(client, "thread_status", ask=ask["id"], offset=offset, **named)
                prompts[-1], offset = prompts[-1] + page["pending"]["prompt"], page["next_offset"]
            answer = answers.get(ask["role"], {"claims": claims})
            survey = await call(client, "thread_answer", ask=ask["id"], answer=answer, **named)
        report = await call(client, "thread_report", id=survey["id"])
        listed = await call(client, "thread_status")
    assert refused["error"]["code"] == "person_only"
    assert (survey["status"], services.requests) == ("done", [])
    assert "Your aspect of it\nWhat of the gauge?" in prompts[1]
    assert all("# Your task" in prompt for prompt in prompts)
    assert report["text"].startswith("# Tides?\n\nThe tide rose 3.2 mm a year [1]")
    assert [each["id"] for each in listed["surveys"]] == [survey["id"]]


async def test_the_web_tools_alone_give_a_pages_text(project, services):
    url = services.page("/long", "Gauge", TEXT * 40 + " The last word is ebb.")
    async with connect(project, services, "web") as client:
        created = await call(client, "research_session", action="create", query="What is a tide?")
        given = {"sessionId": created["sessionId"], "url": url}
        pages = [await call(client, "add_source", **given)]
        while offset := pages[-1]["next_offset"]:
            pages.append(await call(client, "add_source", **given, offset=offset))
    assert (RISE in pages[0]["said"], "source_read" in pages[0]["said"]) == (True, False)
    assert "".join(page["text"] for page in pages).rstrip().endswith("The last word is ebb.")
    assert (len(pages) > 1, len(services.asked("/long"))) == (True, 1)


@pytest.mark.slow
async def test_a_budget_stop_names_the_tool_that_goes_on(project, services):
    project.write("docs/a.md", RISE)
    plan = {"effort": "simple", "aspects": [{"question": "Tides?", "broad_query": "tide"}]}
    given = "--backend", project.scripted_model(plan=[plan]), "--budget", "1calls,10m"
    survey = project.cli("survey", "Tides?", "--sources", "docs", *given, "--json").json
    async with connect(project, services) as client:
        status = await client.call_tool("thread_status", {"id": survey["id"]})
    assert "call run_resume" in status.content[0].text
    offered = survey["next"].partition("--budget ")[2].split()[0]
    assert parse_budget(offered) == parse_budget("2calls,20m")


@pytest.mark.slow
async def test_an_agent_cannot_resume_a_survey_with_a_program_of_its_choosing(project, services):
    project.write("docs/a.md", RISE)
    survey = project.cli("survey", "Tides?", "--sources", "docs", "--backend", "host", "--json")
    plan = {"effort": "simple", "aspects": [{"question": "Tides?", "broad_query": "tide"}]}
    model = project.scripted_model(plan=[plan])
    again = {"id": survey.json["id"], "backend": model, "budget": "1calls", "wait_seconds": 60}
    with pytest.raises(FindoutError, match="no person has approved"):
        resume(Store.open(project.folder), again["id"], print, backend=model, by_agent=True)
    async with connect(project, services, "more") as client:
        refused = await call(client, "run_resume", **again, fails=True)
        kept = read_history(Store.open(project.folder), again["id"]).settings.backend
        assert (refused["error"]["code"], kept) == ("person_only", "host")
        project.configure(research_backend=model)
        await client.call_tool("run_resume", again)
    assert len(project.asked("plan")) == 1
