"""The SDK's low-level server, stateless, so that any process can answer any request."""

from typing import Any, cast

import mcp_types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from keepwell import __version__
from keepwell.http.context import caller_in
from keepwell.mcp.catalogue import INSTRUCTIONS, TOOLS

type _Context = ServerRequestContext[Any]


def make_server() -> Server[Any]:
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
    return server


async def _list_tools(context: _Context, _params: object) -> mcp_types.ListToolsResult:
    tools = _asgi_scope(context)["state"]["tools"]
    return mcp_types.ListToolsResult(tools=[tool.definition for tool in tools])


async def _call_tool(
    context: _Context, params: mcp_types.CallToolRequestParams
) -> mcp_types.CallToolResult:
    if params.name not in TOOLS:
        raise MCPError(mcp_types.INVALID_PARAMS, f"Unknown tool. Use one of: {', '.join(TOOLS)}.")
    asgi_scope, told = _asgi_scope(context), context.session.client_params
    name = told.client_info.name if told else asgi_scope["state"].get("client")
    caller = caller_in(asgi_scope).calling_itself(name)
    return await TOOLS[params.name].call(caller, params.arguments or {})


def _asgi_scope(context: _Context) -> Any:
    return cast("Any", context.request).scope
