"""A skill may name only what exists. Tools are written `tool(parameter, ...)`."""

import json
import re
import shlex
from pathlib import Path

import anyio
import pytest
import typer
import yaml
from mcp import Client, StdioServerParameters

from findout.cli.program import whole_program
from findout.server import prompts
from findout.server.app import build
from support.project import FINDOUT

SKILLS = {path.stem: path.read_text("utf-8") for path in sorted(prompts.SKILLS.glob("*.md"))}


def front_matter(skill):
    return yaml.safe_load(skill.split("---\n")[1])


def tools_of(toolsets, folder):
    tools = anyio.run(build(folder, ",".join(toolsets)).list_tools) if toolsets else []
    return {tool.name: tool.input_schema["properties"] for tool in tools}


def command_named(words):
    command = typer.main.get_command(whole_program())
    while words and not words[0].startswith("-") and hasattr(command, "commands"):
        if words[0].isupper() and "start" in command.commands:
            return command.commands["start"]
        if (command := command.commands.get(words.pop(0))) is None:
            return None
    return command


def missing_from(text, tools):
    missing, flags = [], set()
    for code in re.findall(r"`([^`]+)`", text):
        if call := re.fullmatch(r"(\w+)\((.*)\)", code, re.DOTALL):
            given = set(re.findall(r"\w+", re.sub(r'"[^"]*"', "", call[2])))
            exists = call[1] in tools and given <= set(tools[call[1]])
        elif code.startswith("--"):  # belongs to the command before it
            exists = code.split()[0] in flags
        else:
            program, *words = shlex.split(code)
            command = command_named(words) if program == "findout" else None
            flags = {flag for each in command.params for flag in each.opts} if command else set()
            exists = command and {word for word in words if word.startswith("--")} <= flags
        missing += [] if exists else [code]
    return missing + re.findall(r"\b[a-z]+_\w+", re.sub(r"`[^`]+`", "", text))


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_names_only_tools_and_commands_that_exist(name, tmp_path):
    fields = front_matter(SKILLS[name])
    assert fields["name"] == name
    tools = tools_of(fields["metadata"]["toolsets"].split(), tmp_path)
    assert missing_from(SKILLS[name], tools) == []
    assert "$ARGUMENTS" in SKILLS[name]
    assert len(SKILLS[name]) < 2000, "rules belong in code"


def test_the_plugins_server_has_the_tools_of_every_skill(tmp_path):
    servers = json.loads((Path(__file__).parents[2] / "plugin/.mcp.json").read_bytes())
    _, _, toolsets = servers["mcpServers"]["findout"]["args"]
    tools = tools_of([toolsets], tmp_path)
    assert [name for name, skill in SKILLS.items() if missing_from(skill, tools)] == []


@pytest.mark.parametrize(
    "text",
    [
        "`thread_begin(question)`",
        "`thread_start(query)`",
        "`retrieve(query)`",
        "call thread_begin",
        "`findout diagnose`",
        "`findout settings erase KEY`",
        "`findout scan --everything`",
        "`findout scan` with `--seed`",
    ],
)
def test_what_does_not_exist_is_caught(text, tmp_path):
    assert len(missing_from(text, tools_of(["threads"], tmp_path))) == 1


@pytest.mark.anyio
async def test_each_skill_is_a_prompt(project):
    async with Client(
        StdioServerParameters(command=FINDOUT, args=["mcp", "--toolsets", "all"])
    ) as client:
        listed = (await client.list_prompts()).prompts
        asked = await client.get_prompt("research", {"request": r"Is \1 {x} $ARGUMENTS faster?"})
        bare = await client.get_prompt("status")
    assert {each.name: each.description for each in listed} == {
        name: front_matter(skill)["description"] for name, skill in SKILLS.items()
    }
    said = asked.messages[0].content.text
    assert said.startswith("Settle this with a findout thread: Is \\1 {x} $ARGUMENTS faster?\n")
    assert "$ARGUMENTS" not in bare.messages[0].content.text


def test_a_prompt_is_offered_only_with_its_tools(tmp_path):
    names = {each.name for each in anyio.run(build(tmp_path, "library").list_prompts)}
    assert ("retrieve" in names, "research" in names) == (True, False)
