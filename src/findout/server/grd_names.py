"""GRD's tool names, `grd_<command>_<subcommand>`, as other names of our tools."""

import re
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import Tool as ListedTool

from findout.server.tools import Reply, Server, Tool
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean

# Where GRD's words for a command are not ours.
_COMMANDS = {
    "progress": "progress_show",
    "autopilot_run": "autopilot",
    "config_set": "settings_set",
    "config_get": "settings_get",
}
_WORKFLOWS = (
    "new_project survey feasibility product_plan plan_phase execute_phase code_review eval_report "
    "iterate verify_work quick"
)
_PARAMETERS = {
    "from": "phase_from",
    "to": "phase_to",
    "skip_post_pipeline": "skip_review",
    **dict.fromkeys(("phase", "topic", "description"), "argument"),
}


@dataclass
class Alias(Tool):
    """`fixed` are the arguments that its name implies."""

    name: str
    fixed: dict[str, Any]

    @property
    def listed(self) -> ListedTool:
        listed, schema = super().listed, self.schema
        free = {
            "properties": {k: v for k, v in schema["properties"].items() if k not in self.fixed},
            "required": [name for name in schema.get("required", ()) if name not in self.fixed],
        }
        said = f"GRD's name for {self.function.__name__}. {listed.description}"
        return listed.model_copy(
            update={"name": self.name, "description": said, "input_schema": schema | free}
        )

    async def call(self, given: dict[str, Any], context: Context[Any, Any] | None) -> Reply:
        known = self.schema["properties"]
        ours = {theirs: name for theirs, name in _PARAMETERS.items() if name in known}
        given = {ours.get(name, name): value for name, value in given.items()}
        if "resume" not in known:  # an unfinished run always goes on
            given.pop("resume", None)
        # One of GRD's parameters may have been meant to hold the work back.
        if not self.hints.read_only_hint and (unknown := sorted(given.keys() - known)):
            raise FindoutError(
                "usage",
                f"{self.name} has no parameter {unknown[0]!r}{did_you_mean(unknown[0], known)}.",
                f"It takes: {', '.join(known)}.",
            )
        return await super().call(given | self.fixed, context)


def add_grd_names(server: Server) -> None:
    """Only the names in GRD's own manual are listed, or the list would be twice as long."""
    ours = dict(server.offered)
    server.unlisted = lambda name: _alias(ours, name)
    inits = (f"init_{workflow}" for workflow in _WORKFLOWS.split())
    for name in (f"grd_{words}" for words in (*_COMMANDS, *inits)):
        alias = _alias(ours, name)
        assert alias, f"{name} stands for no tool"
        server.offered[name] = alias


def _alias(tools: dict[str, Tool], name: str) -> Alias | None:
    def of(tool: Tool, **fixed: Any) -> Alias:
        return Alias(tool.function, tool.hints, (), tool.returns, name, fixed)

    if (words := name.removeprefix("grd_")) == name:
        return None
    if words.startswith("init_"):  # these only read what a step would start from
        return of(tools["workflow_context"], workflow=words.removeprefix("init_").replace("_", "-"))
    for tool in tools.values():
        for command in tool.commands:
            if _joined(command) == _COMMANDS.get(words, words):
                return of(tool, **_implied(tool, command.split()[-1]))
    return None


def _implied(tool: Tool, subcommand: str) -> dict[str, Any]:
    """A tool for several commands has a parameter that says which."""
    return {
        parameter: choice
        for parameter, schema in tool.schema["properties"].items()
        for choice in schema.get("enum", ())
        if len(tool.commands) > 1 and _joined(str(choice)) == _joined(subcommand)
    }


def _joined(words: str) -> str:
    return re.sub("[ -]", "_", words)
