"""The MCP endpoints: by secret URL, and by bearer key."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any, cast

from litestar import Litestar, Response, Router, get, post
from litestar.exceptions import MethodNotAllowedException
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from keepwell.http.access import HAS_HOME, METERS_ITSELF
from keepwell.http.context import HttpRequest, caller_of
from keepwell.http.failures import describe
from keepwell.mcp import catalogue, handshake_era, legacy_sse
from keepwell.mcp.server import make_server

# `user_id` is never a handler's argument: where the path lacks it, the query could supply it.
_BY_URL = "/{user_id:str}"


@asynccontextmanager
async def lifespan(app: Litestar) -> AsyncIterator[None]:
    server = app.state["mcp"] = make_server()
    # Host, Origin and the body's size are the gate's to check.
    manager = app.state["mcp_manager"] = StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=sys.maxsize
    )
    loop, streams = asyncio.get_running_loop(), app.state["streams"]
    app.state["runtime"].services.authenticator.listeners.append(
        lambda tenant_id: loop.is_closed() or loop.call_soon_threadsafe(streams.recheck, tenant_id)
    )
    async with manager.run():
        yield


@post(["/mcp", "/sse", f"{_BY_URL}/mcp", f"{_BY_URL}/sse"])
async def streamable_http(request: HttpRequest) -> ASGIApp:
    _choose_tools(request)
    if handshake_era.revision_of(request) is None:
        return cast("ASGIApp", request.app.state["mcp_manager"].handle_request)
    call = await handshake_era.read_call(request)
    if call is None:
        return ASGIResponse(status_code=HTTPStatus.ACCEPTED)
    request.scope["state"]["client"] = handshake_era.client_in_session(request)
    reply = await handshake_era.answer(request.app.state["mcp"], request, call)
    client = handshake_era.client_named_in(call)
    headers = handshake_era.session_header(client) if client else None
    return ASGIResponse(body=reply, media_type="application/json", headers=headers)


@get(["/sse", f"{_BY_URL}/sse"])
async def open_stream(request: HttpRequest) -> ASGIApp:
    # After its handshake a Streamable HTTP client asks for a stream too, which would only idle.
    if handshake_era.VERSION_HEADER in request.headers and "last-event-id" not in request.headers:
        raise MethodNotAllowedException(headers={"Allow": "POST"})
    _choose_tools(request)
    return legacy_sse.open_stream(request, request.app.state["streams"])


@post(["/messages", f"{_BY_URL}/messages"], opt=METERS_ITSELF)
async def post_message(request: HttpRequest) -> ASGIApp:
    _choose_tools(request)
    state = request.app.state
    return await legacy_sse.accept_message(request, state["streams"], state["mcp"])


def _choose_tools(request: HttpRequest) -> None:
    as_mcp_memory = "user_id" in request.path_params and not request.scope["path"].endswith("/mcp")
    name = request.query_params.get("tools") or caller_of(request).scope.toolset
    request.scope["state"]["tools"] = catalogue.toolset(name, as_mcp_memory=as_mcp_memory)


def _failure(request: HttpRequest, error: Exception) -> Response[Any]:
    failure = describe(error, request)
    details = {"code": legacy_sse.REFUSED, "message": failure.message}
    return failure.response({"jsonrpc": "2.0", "id": None, "error": details})


router = Router(
    "/",
    route_handlers=[streamable_http, open_stream, post_message],
    exception_handlers={Exception: _failure},
    opt=HAS_HOME,
    include_in_schema=False,
)
