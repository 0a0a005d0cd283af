"""The official Python client, on every endpoint."""

from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, Implementation, MCPError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from tests.harness import bearer

pytestmark = pytest.mark.anyio

WAYS = [
    ("url", "mcp", "http", "auto"),
    ("url", "mcp", "http", "legacy"),
    ("url", "sse", "http", "auto"),
    ("url", "sse", "http", "legacy"),
    ("url", "sse", "sse", "auto"),
    ("key", "mcp", "http", "auto"),
    ("key", "sse", "http", "legacy"),
    ("key", "sse", "sse", "legacy"),
]


@asynccontextmanager
async def connect(user, credential, ending, transport, mode):
    url = user.url(ending) if credential == "url" else f"{user.server.url}/{ending}"
    headers = bearer(user.api_key) if credential == "key" else {}
    async with httpx2.AsyncClient(headers=headers) as http:
        pipe = (
            sse_client(url, headers)
            if transport == "sse"
            else streamable_http_client(url, http_client=http)
        )
        async with Client(
            pipe, mode=mode, client_info=Implementation(name="Tëst client", version="1")
        ) as client:
            yield client


@pytest.mark.parametrize("way", WAYS, ids="-".join)
async def test_remember_recall_correct_and_forget(server, user, way):
    async with connect(user, *way) as client, connect(server.new_user(), *way) as stranger:

        async def call(name, through=client, **arguments):
            result = await through.call_tool(name, arguments)
            assert not result.is_error, result
            return result.structured_content

        assert "without being asked" in client.instructions
        listed = [tool.name for tool in (await client.list_tools()).tools]
        assert listed[0] == ("addToMCPMemory" if way[:2] == ("url", "sse") else "store_memory")
        saved = await call("store_memory", content="I am allergic to penicillin")
        question = {"query": "which medicines must I avoid?"}
        assert (await call("retrieve_memory", **question))["results"][0]["id"] == saved["id"]
        assert (await call("retrieve_memory", stranger, **question))["results"] == []
        await call("update_memory", id=saved["id"], content="I am allergic to aspirin")
        assert (await call("list_memories"))["items"][0]["content"] == "I am allergic to aspirin"
        await call("delete_memory", id=saved["id"])
        assert (await call("retrieve_memory", **question))["results"] == []
        with pytest.raises(MCPError, match="Unknown tool"):
            await client.call_tool("no_such_tool", {})


async def test_the_newest_revision_is_served(user):
    async with connect(user, "url", "mcp", "http", "auto") as client:
        assert client.protocol_version == "2026-07-28"


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_handshake_revision_is_served(user, revision):
    hello = {
        "protocolVersion": revision,
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    assert user.rpc("initialize", hello).json()["result"]["protocolVersion"] == revision


async def test_a_legacy_stream_keeps_its_home_namespace(user):
    async with connect(user, "url", "sse?namespace=acme/shop", "sse", "legacy") as client:
        await client.call_tool("addToMCPMemory", {"thingToRemember": "Uses pnpm"})
    assert user.listed(namespace="acme/shop") == ["Uses pnpm"]
