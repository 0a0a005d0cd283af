"""A tool: a use case, with the words and schemas that an assistant sees."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import mcp_types
from pydantic import BaseModel

from keepwell.http.context import Caller
from keepwell.http.failures import describe
from keepwell.http.schemas import plain_schema
from keepwell.mcp.brevity import structured

_NEVER_BLANK = {"key", "author", "session", "kind", "tags", "occurred_at"}


class Effect(Enum):
    READS = mcp_types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    ADDS = mcp_types.ToolAnnotations(destructive_hint=False, open_world_hint=False)
    DESTROYS = mcp_types.ToolAnnotations(destructive_hint=True, open_world_hint=False)


@dataclass(frozen=True, kw_only=True)
class Tool[I: BaseModel, O: BaseModel]:
    name: str
    description: str
    effect: Effect
    arguments: type[I]
    listed: Sequence[str]
    """The arguments worth an assistant's context. It may pass the others too."""
    result: type[O]
    run: Callable[[Caller, I], Awaitable[O]]
    say: Callable[[I, O], str]
    main_argument: tuple[str, str] | None = None
    """MCP Memory's name for a field, and ours."""

    @cached_property
    def definition(self) -> mcp_types.Tool:
        accepted, given = plain_schema(self.arguments), plain_schema(self.result)
        theirs = {self.main_argument[1]: self.main_argument[0]} if self.main_argument else {}
        properties = {theirs.get(name, name): accepted["properties"][name] for name in self.listed}
        required = [theirs.get(name, name) for name in accepted["required"]]
        always_given = {name: _undescribed(given["properties"][name]) for name in given["required"]}
        return mcp_types.Tool(
            name=self.name,
            description=self.description,
            input_schema={"type": "object", "properties": properties}
            | ({"required": required} if required else {}),
            output_schema={"type": "object", "properties": always_given},
            annotations=self.effect.value,
        )

    async def call(self, caller: Caller, arguments: dict[str, Any]) -> mcp_types.CallToolResult:
        # Some models send null or "" for each argument that they do not mean to give.
        given = {
            name: value
            for name, value in arguments.items()
            if value is not None and (value != "" or name not in _NEVER_BLANK)
        }
        theirs, ours = self.main_argument or ("", "")
        if theirs and theirs in given:
            given[ours] = given.pop(theirs)
        try:
            request = self.arguments.model_validate(given)
            result = await self.run(caller, request)
        except Exception as error:
            message = describe(error).message
            return tool_error(message.replace(f"{ours}: ", f"{theirs}: ") if theirs else message)
        return mcp_types.CallToolResult(
            content=[mcp_types.TextContent(text=self.say(request, result))],
            structured_content=structured(result),
        )


def tool_error(message: str) -> mcp_types.CallToolResult:
    return mcp_types.CallToolResult(content=[mcp_types.TextContent(text=message)], is_error=True)


def _undescribed(field: dict[str, Any]) -> dict[str, Any]:
    return {name: field[name] for name in ("type", "items") if name in field}
