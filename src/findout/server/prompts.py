"""Guidance for any client, as MCP prompts. The plugin's skills are made from the same files."""

import re
from collections.abc import Collection
from pathlib import Path

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.prompts.base import Prompt, PromptArgument
from mcp.types import INTERNAL_ERROR

from findout.store.errors import FindoutError
from findout.store.overrides import advice_path, read_advice, with_advice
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
            server.add_prompt(_prompt(skill, store))


def for_plugin(path: Path) -> str:
    """A plugin's files are the same for every project, so a skill says where its advice is."""
    pointer = f"If the project has `{advice_path('skills', path.stem)}`, read that first."
    return f"{path.read_text('utf-8')}\n{pointer}\n"


def _prompt(skill: re.Match[str], store: Store) -> Prompt:
    def text(request: str = "") -> str:
        asked = skill["text"].replace("$ARGUMENTS", request.strip() or _NO_REQUEST)
        try:
            return with_advice(asked, read_advice(store.root, "skills", skill["name"]))
        except FindoutError as error:  # the SDK would hide the cause
            raise MCPError(INTERNAL_ERROR, str(error)) from None

    # Built directly: from_function would make a model and a schema for each prompt.
    return Prompt(
        name=skill["name"],
        title=None,
        description=skill["description"],
        arguments=[PromptArgument(name="request", description=skill["hint"])],
        fn=text,
        context_kwarg=None,
    )
