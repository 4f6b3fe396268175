"""A project's advice and settings take effect."""

import json
from pathlib import Path

import pytest
from mcp import Client, MCPError

from findout.agents.backend import Question
from findout.agents.oracle import ask_once
from findout.server.app import build
from findout.server.prompts import SKILLS
from findout.setup.settings import get_setting, list_settings
from findout.store.errors import FindoutError
from findout.store.workspace import Store

SETTINGS = ".planning/overrides/settings.json"
ADVICE = "Prefer {{ 7 * 7 }} and {% include 'x' %} to $ARGUMENTS."


def test_a_roles_advice_follows_its_prompt_as_plain_text(project):
    project.write(".planning/overrides/prompts/frame.md", f"{ADVICE}\r\n".encode("utf-16"))
    prompt = project.workspace.research("Is it quick?", backend="host").pending.prompt
    assert "Is it quick?" in prompt
    assert prompt.endswith(ADVICE)

    backend = project.scripted_model(frame=[{}], review=[{}])
    for role in ("frame", "review"):
        ask_once(Store(project.folder), Question(role, "Well?", {}), dict, backend=backend)
    assert [ADVICE in each["prompt"] for each in project.asked()] == [True, False]


@pytest.mark.anyio
async def test_a_skills_advice_reaches_the_mcp_prompt_and_the_plugin(project):
    async with Client(build(project.folder, "all")) as client:
        project.write(".planning/overrides/skills/survey.md", ADVICE)
        assert (await client.get_prompt("survey")).messages[0].content.text.endswith(ADVICE)
        project.write(".planning/overrides/skills/survey.md", "x" * 4001)
        with pytest.raises(MCPError, match="limit is 4,000"):
            await client.get_prompt("survey")
    for name in (path.stem for path in SKILLS.glob("*.md")):
        skill = Path(__file__).parents[2] / "plugin/skills" / name / "SKILL.md"
        assert f".planning/overrides/skills/{name}.md" in skill.read_text("utf-8")


def test_settings_lie_beneath_the_persons_own(project):
    store = Store(project.folder)
    project.configure(research_spawn_retries=1, search={"language": "de"})
    project.write(SETTINGS, json.dumps({"research_spawn_retries": 4, "search": {"cache_hours": 2}}))
    config = store.config()
    assert (config.research_spawn_retries, config.search.language) == (1, "de")
    shown = get_setting(store, "search.cache_hours")
    assert (config.search.cache_hours, shown.value, shown.note) == (2, 2, f"From {SETTINGS}.")
    assert get_setting(store, "research_spawn_retries").value == 1


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"research_gates": {"execute": False}}, "cannot set 'research_gates.execute'"),
        ({"search.language": "de"}, "nested objects"),
        ({"research_spawn_retries": 99}, "research_spawn_retries"),
        ([], "keys and values"),
    ],
)
def test_settings_that_cannot_hold_are_refused_by_name(project, settings, said):
    project.write(SETTINGS, json.dumps(settings))
    with pytest.raises(FindoutError, match=f"settings.json.*{said}"):
        Store(project.folder).config()
    assert said in list_settings(Store(project.folder)).problems[0]
