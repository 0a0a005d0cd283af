"""The SDK's low-level server, stateless, so that any process can answer any request."""

from typing import Any, cast

import mcp_types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request

from keepwell import __version__
from keepwell.http.context import caller_in
from keepwell.http.failures import describe
from keepwell.mcp.catalogue import INSTRUCTIONS, TOOLS

type _Context = ServerRequestContext[Any]


def make_manager(max_body_bytes: int) -> StreamableHTTPSessionManager:
    """Host, Origin and the body's size have been checked by the gate."""
    server = Server(
        "keepwell",
        title="Keepwell",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        get_tool_input_schema=lambda name: (
            TOOLS[name].definition.input_schema if name in TOOLS else None
        ),
    )
    server.middleware.clear()  # The default is OpenTelemetry tracing.
    return StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=max_body_bytes
    )


def tool_error(message: str) -> mcp_types.CallToolResult:
    return mcp_types.CallToolResult(content=[mcp_types.TextContent(text=message)], is_error=True)


async def _list_tools(context: _Context, _params: object) -> mcp_types.ListToolsResult:
    tools = cast("Request", context.request).scope["state"]["tools"]
    return mcp_types.ListToolsResult(tools=[tool.definition for tool in tools])


async def _call_tool(
    context: _Context, params: mcp_types.CallToolRequestParams
) -> mcp_types.CallToolResult:
    if params.name not in TOOLS:
        raise MCPError(mcp_types.INVALID_PARAMS, f"Unknown tool. Use one of: {', '.join(TOOLS)}.")
    caller = caller_in(cast("Request", context.request).scope)
    try:
        return await TOOLS[params.name].call(caller, params.arguments or {})
    except Exception as error:
        return tool_error(describe(error).message)
