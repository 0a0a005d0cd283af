"""The HTTP+SSE transport of 2024-11-05, as a pipe in front of the stateless server."""

import asyncio
import json
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import urlencode

import mcp_types
from litestar.response.base import ASGIResponse
from litestar.response.streaming import ASGIStreamingResponse
from litestar.types import ASGIApp, HTTPRequestEvent, Message, Receive, Scope, Send

from keepwell.http.context import HttpRequest, caller_of, runtime_of
from keepwell.mcp.server import tool_error
from keepwell.mcp.streams import Stream, Streams
from keepwell_tenants.errors import InvalidInputError, NotFoundError, RateLimitedError

_KEEP_ALIVE_SECONDS = 15
_JSON_HEADERS = {
    b"accept": b"application/json, text/event-stream",
    b"content-type": b"application/json",
}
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
                iterator=_events(stream, f"{path}?{urlencode(query)}"),
                media_type="text/event-stream",
                headers={"X-Accel-Buffering": "no"},
            )(scope, receive, send)

    return serve


async def _events(stream: Stream, endpoint: str) -> AsyncIterator[bytes]:
    # With an id, a client that reconnects sends Last-Event-ID, by which we know it.
    yield f"event: endpoint\ndata: {endpoint}\nid: 0\n\n".encode()
    while True:
        try:
            async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                event = b"event: message\ndata: " + await stream.next() + b"\n\n"
        except TimeoutError:
            event = b": keep-alive\n\n"
        except asyncio.QueueShutDown:
            return
        yield event


async def accept_message(request: HttpRequest, streams: Streams, server: ASGIApp) -> ASGIApp:
    """Answer 202 at once, then send the server's reply down the stream."""
    caller = caller_of(request)
    stream = streams.find(caller.scope, request.query_params.get("session_id", ""))
    if stream is None:
        caller.runtime.allowance.spend(caller.scope)
        raise NotFoundError("That stream is closed. Open a new one.")
    body = await request.body()
    try:
        message = mcp_types.jsonrpc_message_adapter.validate_json(body)
    except ValueError:
        caller.runtime.allowance.spend(caller.scope)
        raise InvalidInputError("The body is not a JSON-RPC message.") from None

    async def relay(scope: Scope, receive: Receive, send: Send) -> None:
        await ASGIResponse(status_code=HTTPStatus.ACCEPTED)(scope, receive, send)
        try:
            caller.runtime.allowance.spend(caller.scope)
        except RateLimitedError as error:
            # These clients wait on the stream, and would never see a 429.
            if isinstance(message, mcp_types.JSONRPCRequest):
                stream.send(_refusal(message, str(error)))
            return
        if isinstance(message, mcp_types.JSONRPCRequest):
            stream.send(await _ask(server, scope, body))

    return relay


async def _ask(server: ASGIApp, scope: Scope, body: bytes) -> bytes:
    reply = bytearray()
    unread: asyncio.Queue[HTTPRequestEvent] = asyncio.Queue()
    unread.put_nowait({"type": "http.request", "body": body, "more_body": False})

    async def capture(message: Message) -> None:
        if message["type"] == "http.response.body":
            reply.extend(message["body"])

    headers = dict(scope["headers"]) | _JSON_HEADERS
    await server(cast("Scope", {**scope, "headers": [*headers.items()]}), unread.get, capture)
    return bytes(reply)


def _refusal(request: mcp_types.JSONRPCRequest, message: str) -> bytes:
    outcome: dict[str, Any] = {"error": {"code": REFUSED, "message": message}}
    if request.method == "tools/call":
        outcome = {"result": tool_error(message).model_dump(by_alias=True, exclude_none=True)}
    return json.dumps({"jsonrpc": "2.0", "id": request.id} | outcome).encode()
