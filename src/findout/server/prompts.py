"""Guidance for any client, as MCP prompts. The plugin's skills are copies of the same files."""

import re
from collections.abc import Collection
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.prompts.base import Prompt, PromptArgument

from findout.store.workspace import Store

SKILLS = Path(__file__).with_name("skills")

# Only these fields, in this order: a YAML parser would slow the server's start.
_SKILL = re.compile(
    r"---\nname: (?P<name>.+)\ndescription: (?P<description>.+)\n"
    r'argument-hint: "(?P<hint>.+)"\nmetadata:\n  toolsets: "(?P<toolsets>.*)"\n'
    r"---\n\n(?P<text>[\s\S]+)"
)
_NO_REQUEST = "(not given: take it from the conversation, or ask)"


def register(server: MCPServer, store: Store, toolsets: Collection[str] = ("all",)) -> None:
    """A prompt is offered only together with the tools that it names."""
    for path in sorted(SKILLS.glob("*.md")):
        skill = _SKILL.fullmatch(path.read_text("utf-8"))
        assert skill, f"{path} does not have a skill's front matter"
        if "all" in toolsets or set(skill["toolsets"].split()) <= set(toolsets):
            server.add_prompt(_prompt(skill))


def _prompt(skill: re.Match[str]) -> Prompt:
    def text(request: str = "") -> str:
        return skill["text"].replace("$ARGUMENTS", request.strip() or _NO_REQUEST)

    # Built directly: from_function would make a model and a schema for each prompt.
    return Prompt(
        name=skill["name"],
        title=None,
        description=skill["description"],
        arguments=[PromptArgument(name="request", description=skill["hint"])],
        fn=text,
        context_kwarg=None,
    )
