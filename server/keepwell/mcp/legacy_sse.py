"""The HTTP+SSE transport of 2024-11-05, as a pipe in front of the stateless server."""

import asyncio
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

import mcp_types
from litestar.response.base import ASGIResponse
from litestar.response.streaming import ASGIStreamingResponse
from litestar.types import ASGIApp, Receive, Scope, Send
from mcp.server import Server

from keepwell.http.access import identify
from keepwell.http.context import HttpRequest, caller_of, runtime_of
from keepwell.mcp.handshake_era import answer, client_named_in, read_call, reply
from keepwell.mcp.streams import Stream, Streams
from keepwell.mcp.tool import tool_error
from keepwell_tenants.errors import NotFoundError, RateLimitedError, RefusalError

_KEEP_ALIVE_SECONDS = 15
REFUSED = -32000
"""The JSON-RPC error code of a refusal."""


def open_stream(request: HttpRequest, streams: Streams) -> ASGIApp:
    prefix = runtime_of(request).services.settings.path_prefix
    path = f"{prefix}{request.scope['path'].removesuffix('/sse')}/messages"
    options = {name: request.query_params.get(name) for name in ("namespace", "tools")}

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        with streams.open(caller_of(request).scope) as stream:
            query = {"session_id": stream.id} | {k: v for k, v in options.items() if v}
            await ASGIStreamingResponse(
                iterator=_events(request, stream, f"{path}?{urlencode(query)}"),
                media_type="text/event-stream",
                headers={"X-Accel-Buffering": "no"},
            )(scope, receive, send)

    return serve


async def _events(request: HttpRequest, stream: Stream, endpoint: str) -> AsyncIterator[bytes]:
    # With an id, a client that reconnects sends Last-Event-ID, by which we know it.
    yield f"event: endpoint\ndata: {endpoint}\nid: 0\n\n".encode()
    while True:
        try:
            async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                message = await stream.next()
        except TimeoutError:
            message = b""
        except asyncio.QueueShutDown:
            return
        try:
            if await identify(request) is None:  # Revoked or rotated since the stream opened.
                return
        except RefusalError:
            return
        yield b"event: message\ndata: " + message + b"\n\n" if message else b": keep-alive\n\n"


async def accept_message(request: HttpRequest, streams: Streams, server: Server[Any]) -> ASGIApp:
    """Answer 202 at once, then send the server's reply down the stream."""
    caller = caller_of(request)
    stream = streams.find(caller.scope, request.query_params.get("session_id", ""))
    refusal = None
    try:
        caller.runtime.allowance.spend(caller.scope)
    except RateLimitedError as error:
        refusal = str(error)  # These clients wait on the stream, and would never see a 429.
    if stream is None:
        raise NotFoundError("That stream is closed. Open a new one.")
    call = await read_call(request)
    stream.client = (client_named_in(call) if call else None) or stream.client
    request.scope["state"]["client"] = stream.client

    async def relay(scope: Scope, receive: Receive, send: Send) -> None:
        await ASGIResponse(status_code=HTTPStatus.ACCEPTED)(scope, receive, send)
        if call:
            stream.send(_refuse(call, refusal) if refusal else await answer(server, request, call))

    return relay


def _refuse(call: mcp_types.JSONRPCRequest, message: str) -> bytes:
    if call.method == "tools/call":
        return reply(call, result=tool_error(message))
    return reply(call, error=mcp_types.ErrorData(code=REFUSED, message=message))
