"""The MCP endpoints: by secret URL, and by bearer key."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from litestar import Litestar, Response, Router, get, post
from litestar.exceptions import MethodNotAllowedException
from litestar.types import ASGIApp, HTTPRequestEvent, Receive, Scope, Send

from keepwell.http.access import HAS_HOME, METERS_ITSELF
from keepwell.http.context import HttpRequest
from keepwell.http.failures import describe
from keepwell.mcp import catalogue, legacy_sse
from keepwell.mcp.server import make_manager

# `user_id` is never a handler's argument: where the path lacks it, the query could supply it.
_BY_URL = "/{user_id:str}"


@asynccontextmanager
async def lifespan(app: Litestar) -> AsyncIterator[None]:
    manager = make_manager(app.state["runtime"].services.settings.max_body_bytes)
    app.state["mcp"] = manager.handle_request
    async with manager.run():
        yield


@post(["/mcp", "/sse", f"{_BY_URL}/mcp", f"{_BY_URL}/sse"])
async def streamable_http(request: HttpRequest) -> ASGIApp:
    _choose_tools(request)
    server = cast("ASGIApp", request.app.state["mcp"])
    # Read here, so that a body over the limit gets our message and not the SDK's.
    body: HTTPRequestEvent = {
        "type": "http.request",
        "body": await request.body(),
        "more_body": False,
    }

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        unread = [body]

        async def replay() -> Any:
            return unread.pop() if unread else await receive()

        await server(scope, replay, send)

    return serve


@get(["/sse", f"{_BY_URL}/sse"])
async def open_stream(request: HttpRequest) -> ASGIApp:
    # After its handshake a Streamable HTTP client asks for a stream too, which would only idle.
    if "mcp-protocol-version" in request.headers and "last-event-id" not in request.headers:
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
    name = request.query_params.get("tools")
    request.scope["state"]["tools"] = catalogue.toolset(name, as_mcp_memory=as_mcp_memory)


def _failure(_request: HttpRequest, error: Exception) -> Response[Any]:
    failure = describe(error)
    details = {"code": legacy_sse.REFUSED, "message": failure.message}
    return failure.response({"jsonrpc": "2.0", "id": None, "error": details})


router = Router(
    "/",
    route_handlers=[streamable_http, open_stream, post_message],
    exception_handlers={Exception: _failure},
    opt=HAS_HOME,
    include_in_schema=False,
)
