"""Answering one message of the revisions up to 2025-11-25, by any transport.

The SDK's own HTTP transport for these starts a session, two tasks and four channels for each
request, which is a seventh of a search's cost. This hands the message straight to its kernel.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

import anyio
import mcp_types
from mcp.server import Server
from mcp.server.connection import Connection
from mcp.server.runner import modern_error_data, serve_one
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import to_json

from keepwell.http.context import HttpRequest
from keepwell_tenants.errors import InvalidInputError

VERSION_HEADER = "mcp-protocol-version"

_SESSION_HEADER = "mcp-session-id"
_NAME_CHARS = 300
_TRANSPORT = TransportContext(kind="streamable-http", can_send_request=False)


@dataclass
class _Exchange:
    """The SDK's `DispatchContext`, for a server that sends nothing but the reply."""

    request_id: mcp_types.RequestId | None
    message_metadata: ServerMessageMetadata
    transport: TransportContext = _TRANSPORT
    can_send_request: bool = False
    cancel_requested: anyio.Event = field(default_factory=anyio.Event)

    async def send_raw_request(self, method: str, *_: Any, **__: Any) -> dict[str, Any]:
        raise NoBackChannelError(method)

    async def notify(self, *_: Any, **__: Any) -> None:
        pass

    async def progress(self, *_: Any, **__: Any) -> None:
        pass


def revision_of(request: HttpRequest) -> str | None:
    """None unless the request belongs to this era."""
    revision = request.headers.get(VERSION_HEADER, mcp_types.DEFAULT_NEGOTIATED_VERSION)
    return revision if revision in HANDSHAKE_PROTOCOL_VERSIONS else None


async def read_call(request: HttpRequest) -> mcp_types.JSONRPCRequest | None:
    """None for a notification or a response, which mean nothing to a server without sessions."""
    try:
        message = mcp_types.jsonrpc_message_adapter.validate_json(await request.body())
    except ValueError:
        raise InvalidInputError("The body must be one JSON-RPC message, in UTF-8.") from None
    return message if isinstance(message, mcp_types.JSONRPCRequest) else None


def client_named_in(call: mcp_types.JSONRPCRequest) -> str | None:
    """In this era a client names itself only in its handshake."""
    match call.params:
        case {"clientInfo": {"name": str(name)}} if call.method == "initialize":
            return name[:_NAME_CHARS]
    return None


def session_header(client: str) -> dict[str, str]:
    """There are no sessions. The client sends this id back with each call, and so its own name."""
    return {_SESSION_HEADER: f"{secrets.token_hex(16)}.{quote(client, safe='')}"}


def client_in_session(request: HttpRequest) -> str:
    return unquote(request.headers.get(_SESSION_HEADER, "").partition(".")[2])


async def answer(
    server: Server[Any], request: HttpRequest, call: mcp_types.JSONRPCRequest
) -> bytes:
    revision = revision_of(request) or mcp_types.DEFAULT_NEGOTIATED_VERSION
    try:
        result = await serve_one(
            server,
            _Exchange(call.id, ServerMessageMetadata(request_context=request)),
            call.method,
            call.params,
            connection=Connection.from_envelope(revision, None, None),
            lifespan_state={},
        )
    except Exception as error:
        return reply(call, error=modern_error_data(error))
    return reply(call, result=result)


def reply(call: mcp_types.JSONRPCRequest, **outcome: Any) -> bytes:
    return to_json({"jsonrpc": "2.0", "id": call.id} | outcome, by_alias=True, exclude_none=True)
