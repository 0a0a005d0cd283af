"""Every route and tool, tried by a second tenant. One that has no case here fails the test."""

import json

import pytest
from litestar import Litestar

from keepwell.http.access import Access, access_of
from keepwell.mcp.catalogue import TOOLS
from keepwell.serving.app import ROUTERS
from tests.harness import ADMIN_KEY, MCP_HEADERS, bearer
from tests.mcp.streams import open_stream

ROUTES = {
    (method, route.path_format): access_of(handler)
    for route in Litestar(ROUTERS, openapi_config=None, logging_config=None).routes
    for handler in route.route_handlers
    for method in handler.http_methods - {"OPTIONS"}
}
GUARDED = sorted(route for route, access in ROUTES.items() if access is not Access.PUBLIC)

SEARCH = {"query": "where do I live", "namespace": "*"}
CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "retrieve_memory", "arguments": SEARCH},
}
# For each route: the body that a stranger sends, and the status that they get.
ATTEMPTS = {
    ("POST", "/v1/memories"): ({"content": "Mine", "replaces": "ID"}, 404),
    ("POST", "/v1/memories/batch"): ({"memories": [{"content": "Mine", "key": "home"}]}, 201),
    ("GET", "/v1/memories"): (None, 200),
    ("GET", "/v1/memories/{memory_id}"): (None, 404),
    ("PATCH", "/v1/memories/{memory_id}"): ({"content": "Mine"}, 404),
    ("DELETE", "/v1/memories/{memory_id}"): (None, 404),
    ("GET", "/v1/memories/{memory_id}/history"): (None, 404),
    ("GET", "/v1/memories/{memory_id}/links"): (None, 404),
    ("POST", "/v1/memories/clear"): ({"confirm": True}, 200),
    ("GET", "/v1/stats"): (None, 200),
    ("GET", "/v1/audit"): (None, 200),
    ("POST", "/v1/search"): (SEARCH, 200),
    ("GET", "/{user_id}/memories"): (None, 200),
    ("PUT", "/{user_id}/memories/{memory_id}"): ({"content": "Mine"}, 404),
    ("DELETE", "/{user_id}/memories/{memory_id}"): (None, 404),
    ("POST", "/admin/tenants"): ({"name": "x"}, 401),
    ("DELETE", "/admin/tenants/{tenant_id}"): (None, 401),
    **{
        ("POST", f"{start}/{ending}"): (CALL, status)
        for start in ("", "/{user_id}")
        for ending, status in [("mcp", 200), ("sse", 200), ("messages", 404)]
    },
    ("GET", "/sse"): (None, 200),
    ("GET", "/{user_id}/sse"): (None, 200),
}
TOOL_ATTEMPTS = {
    "store_memory": [{"content": "Mine", "replaces": "ID"}, {"content": "Mine", "key": "home"}],
    "addToMCPMemory": [{"thingToRemember": "Mine", "replaces": "ID"}],
    "retrieve_memory": [SEARCH, {"query": "where do I live"}],
    "searchMCPMemory": [{"informationToGet": "where do I live"}],
    "update_memory": [{"id": "ID", "content": "Mine"}, {"key": "home", "content": "Mine"}],
    "delete_memory": [{"id": "ID"}, {"key": "home"}],
    "get_memories": [{"ids": ["ID"], "keys": ["home"]}],
    "get_related_memories": [{"id": "ID"}, {"key": "home"}],
    "memory_stats": [{}],
    "clear_memories": [{"confirm": True}],
    "list_memories": [{"namespace": "*"}],
}


@pytest.fixture
def victim(server):
    owner = server.new_user()
    owner.memory_id = owner.store("I live in Oslo", key="home")
    owner.store("I live in Oslo in winter", namespace="Oslo")
    before = owner.page(namespace="*")
    yield owner
    assert owner.page(namespace="*") == before
    assert owner.found("where do I live") == ["I live in Oslo"]


def aimed(body, victim):
    return json.loads(json.dumps(body).replace('"ID"', f'"{victim.memory_id}"'))


def attempt(route, victim, user_id, key, query=None):
    method, template = route
    path = template.format(user_id=user_id, memory_id=victim.memory_id, tenant_id=victim.id)
    headers = MCP_HEADERS | (bearer(key) if key else {})
    body = aimed(ATTEMPTS[route][0], victim)
    with victim.server.http.stream(method, path, json=body, headers=headers, params=query) as reply:
        is_stream = reply.headers["content-type"].startswith("text/event-stream")
        return reply.status_code, next(reply.iter_text()) if is_stream else reply.read().decode()


def test_only_these_routes_are_public():
    assert ROUTES.keys() - GUARDED == {
        ("GET", "/"),
        ("GET", "/health"),
        ("GET", "/ready"),
        ("HEAD", "/"),
        ("HEAD", "/health"),
    }


@pytest.mark.parametrize("route", GUARDED, ids=" ".join)
def test_a_second_tenant_reaches_nothing_by_any_route(user, victim, route):
    user.store("I live in Porto")
    with open_stream(victim) as stream:
        query = (
            {"session_id": stream.endpoint.partition("=")[2]} if "messages" in route[1] else None
        )
        status, text = attempt(route, victim, user.user_id, user.owner_key, query)
    assert status == ATTEMPTS[route][1]
    assert "Oslo" not in text
    assert victim.user_id not in text
    assert victim.memory_id not in text


@pytest.mark.parametrize("name", TOOLS)
def test_a_second_tenant_reaches_nothing_by_any_tool(user, victim, name):
    user.store("I live in Porto")
    for arguments in TOOL_ATTEMPTS[name]:
        result = json.dumps(user.tool(name, **aimed(arguments, victim)))
        assert "Oslo" not in result
        assert victim.memory_id not in result or name == "get_memories"  # Under not_found.


@pytest.mark.parametrize("route", GUARDED, ids=" ".join)
def test_no_route_opens_to_a_wrong_credential(victim, route):
    by_url = "{user_id}" in route[1]
    other_realm = victim.owner_key if ROUTES[route] is Access.ADMIN else ADMIN_KEY
    for user_id, key in [
        ("unknown", None),
        (victim.id, "unknown"),
        (victim.api_key, victim.user_id),  # A key is no URL, and a URL no key.
        (ADMIN_KEY, other_realm),
    ]:
        status, _ = attempt(route, victim, user_id, key, {"user_id": victim.user_id})
        assert status == (404 if by_url else 401)
