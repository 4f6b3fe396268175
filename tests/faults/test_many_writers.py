"""The command line and two MCP servers write to one workspace at once."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from mcp import StdioServerParameters

from findout.evidence.findings import Findings
from findout.library.operations import Library
from findout.memory.dead_ends import read_dead_ends
from findout.store.workspace import Store
from support.deciding import calling
from support.project import FINDOUT, Project

ROUNDS = 2
# Each writer has a setting of its own, which the others' writes must leave as it is.
SETTINGS = {
    "alder": "research_spawn_retries",
    "birch": "research_max_debug_depth",
    "cedar": "research_max_candidates",
}


def calls_of(name, number, session):
    """Each as a command and as a tool."""
    title, file = f"{name} {number}", f"{name}-{number}.md"
    claim = f"The {name} queue holds {number} messages a second"
    key = SETTINGS[name]
    return [
        (("ingest", file, "shared.md"), "ingest", {"sources": [file, "shared.md"]}),
        (("finding", "create", title, claim), "finding_create", {"title": title, "claim": claim}),
        (("candidate", "create", title), "candidate_create", {"title": title}),
        (
            ("session", "update", session, "--finding", f"{claim}, too", "--gap", title),
            "research_session",
            {
                "action": "update",
                "sessionId": session,
                "findings": [f"{claim}, too"],
                "gaps": [title],
            },
        ),
        (
            ("dead-end", "add", "--approach", claim, "--phase", "1", "--evidence", file),
            "dead_end_add",
            {"approach": claim, "phase": "1", "evidence": [file]},
        ),
        (("settings", "set", key, number), "settings_set", {"key": key, "value": str(number)}),
        (
            ("research", "--plan", f"lab/{name}-{number}/plan.toml"),
            "thread_start",
            {"plan": f"lab/{name}-{number}/plan.toml", "wait_seconds": 60},
        ),
    ]


@pytest.mark.slow
def test_nothing_that_any_of_them_acknowledged_is_lost(project, forks):
    def run(*words):
        ran = forks.run(project.folder, *words)
        assert ran.status == 0, ran.out
        return ran.json

    numbers = range(1, ROUNDS + 1)
    every = [(name, number) for name in SETTINGS for number in numbers]
    project.configure(research_gates={"execute": False, "kg_write": False})
    project.write("shared.md", "Everyone reads this note on queues.")
    for name, number in every:
        project.write(f"{name}-{number}.md", f"The {name} queue holds {number} messages.")
        idea = {"statement": f"A {name} of size {number} is enough", "run": "echo score: 0"}
        place = Project(project.folder / f"lab/{name}-{number}")
        place.plan(idea, contract={"deterministic": True})
    run("decision", "init", "--question", "Which queue?")
    session, together = run("session", "create", "Which?")["sessionId"], Barrier(3, timeout=300)

    def in_step(name, do):
        try:
            for number in numbers:
                for call in calls_of(name, number, session):
                    together.wait()
                    do(*call)
        except BaseException:
            together.abort()
            raise

    def serve(name):
        arguments = ["-C", str(project.folder), "mcp", "--toolsets", "all"]
        server = StdioServerParameters(command=FINDOUT, args=arguments, env=dict(os.environ))
        with calling(server) as send:
            opened = send("project_set", {"path": str(project.folder)}).content[0].text
            decision = {"research_id": re.search(r"ID: (\S+)", opened)[1]}

            def call(_, tool, arguments):
                result = send(tool, arguments | (decision if tool.endswith("_create") else {}))
                assert not result.is_error, result.content[0].text

            in_step(name, call)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(serve, name) for name in ("birch", "cedar")]
        writers.append(pool.submit(in_step, "alder", lambda words, *_: run(*words)))
        assert [each.exception() for each in writers] == [None] * 3

    store, titles = Store.open(project.folder), {f"{name} {number}" for name, number in every}
    sources = Library(store).sources(old_versions=True).sources
    assert sorted(each.origin for each in sources if each.kind == "local") == [
        *(f"{name}-{number}.md" for name, number in every),
        "shared.md",
    ]
    rows = Findings(store).rows()
    assert len({row.id for row in rows}) == len(rows) == 2 * len(every)
    assert {each["title"] for each in run("candidate", "list")["candidates"]} == titles
    assert set(run("session", "status", session)["gaps"]) == titles
    assert len(read_dead_ends(store)) == 2 * len(every)
    assert [getattr(store.config(), key) for key in SETTINGS.values()] == [ROUNDS] * 3
    threads = run("research", "status")["threads"]
    assert [each["iterations"][0]["verdict"] for each in threads] == ["refuted"] * len(every)
    run("audit")
