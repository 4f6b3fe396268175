"""A server whose tools cost nothing until they are called, and whose errors are findout's."""

import inspect
import io
import json
import logging
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, RequestStateSecurity
from mcp.types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations
from mcp.types import Tool as ListedTool
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from findout.server.hints import naming_tools
from findout.server.replies import error_reply
from findout.server.schemas import Schema, input_schema, parameters_of, schema_of
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.records import describe, did_you_mean

Reply = CallToolResult | InputRequiredResult
Function = TypeVar("Function", bound=Callable[..., Awaitable[Reply]])

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
WRITES = ToolAnnotations(destructive_hint=False, open_world_hint=False)
REPLACES = ToolAnnotations(destructive_hint=True, open_world_hint=False)
# It writes, and may also reach the web or a model.
REACHES_OUT = ToolAnnotations(destructive_hint=False, open_world_hint=True)

# By default the SDK refuses a person's answer at a gate after ten minutes.
_SECONDS_TO_ANSWER = 30 * 24 * 3600


@dataclass
class Tool:
    """`commands` are those of the CLI that do the same. `returns` are the reply's main fields."""

    function: Callable[..., Awaitable[Reply]]
    hints: ToolAnnotations
    commands: tuple[str, ...]
    returns: dict[str, Any]

    @cached_property
    def schema(self) -> Schema:
        return input_schema(self.function)

    @property
    def listed(self) -> ListedTool:
        paragraphs = inspect.cleandoc(self.function.__doc__ or "").split("\n\n")
        returned = {name: schema_of(kind) for name, kind in self.returns.items()}
        return ListedTool(
            name=self.function.__name__,
            description="\n".join(" ".join(each.split()) for each in paragraphs),
            input_schema=self.schema,
            output_schema={"type": "object", "properties": returned},
            annotations=self.hints,
        )

    async def call(self, given: dict[str, Any], context: Context[Any, Any] | None) -> Reply:
        known = self.schema["properties"]
        unknown = [f"{name!r}{did_you_mean(name, known)}" for name in given if name not in known]
        # Others are only named, since research.md's and Kiro's clients could send any.
        if "dry_run" in given.keys() - known and given["dry_run"]:
            raise FindoutError(
                "usage",
                f"{self.function.__name__} has no parameter 'dry_run', and would act for real.",
                "Leave it out.",
            )
        values = {name: _unpacked(given[name], known[name]) for name in given.keys() & known}
        try:
            arguments = dict(self._model(**{k: v for k, v in values.items() if v is not None}))
        except ValidationError as error:
            raise FindoutError(
                "usage",
                f"{self.function.__name__}: {describe(error, self._model)}.",
                "Correct that argument.",
            ) from None
        if "context" not in known and "context" in inspect.signature(self.function).parameters:
            arguments["context"] = context
        try:
            reply = await self.function(**arguments)
        except FindoutError as error:
            reply = error_reply(error)
        if unknown and isinstance(reply, CallToolResult):
            said = f"Ignored, since it is no parameter: {', '.join(unknown[:10])}"
            reply.content.append(TextContent(type="text", text=said))
        return reply

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters_of(self.function)
        }
        config = ConfigDict(coerce_numbers_to_str=True)
        return create_model(self.function.__name__, __config__=config, **fields)


class Server(MCPServer):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        sealing = RequestStateSecurity.ephemeral(ttl=_SECONDS_TO_ANSWER)
        super().__init__(*arguments, request_state_security=sealing, **options)
        self.offered: dict[str, Tool] = {}
        self.unlisted: Callable[[str], Tool | None] = lambda name: None

    def offer(
        self, hints: ToolAnnotations, /, *commands: str, **returns: object
    ) -> Callable[[Function], Function]:
        def add(function: Function) -> Function:
            self.offered[function.__name__] = Tool(function, hints, commands, returns)
            return function

        return add

    async def run_stdio_async(self) -> None:
        # The SDK diverts output only while it serves, so nothing printed may wait in a buffer.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)
        await super().run_stdio_async()

    async def list_tools(self) -> list[ListedTool]:
        return [tool.listed for tool in self.offered.values()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> Reply:
        reply = await self._call(name, arguments, context)
        return naming_tools(reply, self.offered) if isinstance(reply, CallToolResult) else reply

    async def _call(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None
    ) -> Reply:
        try:
            if not (tool := self.offered.get(name) or self.unlisted(name)):
                raise FindoutError(
                    "usage",
                    f"There is no tool {name!r}{did_you_mean(name, self.offered)}.",
                    "`findout mcp --toolsets all` offers every tool.",
                )
            with plain_os_errors():
                return await tool.call(arguments, context)
        except FindoutError as error:
            return error_reply(error)
        except MCPError:
            raise
        except Exception as error:
            logging.getLogger(__name__).exception("The tool %s failed", name)
            message = f"findout has a bug: {type(error).__name__}: {error}"
            advice = "The server's log has the traceback. Please report it."
            return error_reply(FindoutError("internal", message, advice))


def _unpacked(value: object, schema: Schema) -> object:
    """Some clients send a list or an object as JSON text. Text that is meant as text stays text."""
    if isinstance(value, str) and "string" not in schema.get("type", "string"):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
