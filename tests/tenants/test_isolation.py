"""Every route and tool, tried with every credential that must not reach the victim's memory.

The routes and tools come from the application, so one that has no case here fails the test.
"""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from litestar import Litestar

from keepwell.http.access import Access, access_of
from keepwell.mcp.catalogue import TOOLS
from keepwell.serving.app import ROUTERS
from tests.harness import ADMIN_KEY, MCP_HEADERS, bearer, ok
from tests.mcp.streams import open_stream
from tests.oauth.by_hand import Browser

ROUTES = {
    f"{method} {route.path_format}": access_of(handler)
    for route in Litestar(ROUTERS, openapi_config=None, logging_config=None).routes
    for handler in route.route_handlers
    for method in handler.http_methods - {"OPTIONS"}
}
PUBLIC = {
    *("GET /", "HEAD /", "GET /health", "HEAD /health", "GET /ready", "GET /static/style.css"),
    *("GET /login", "POST /login", "POST /login/{name}", "GET /login/{name}/callback"),
    *("POST /signup", "GET /invite/{code}", "GET /oauth/authorize"),
    *(f"POST /oauth/{endpoint}" for endpoint in ("register", "token", "revoke", "device")),
    "GET /.well-known/oauth-authorization-server",
    "GET /.well-known/oauth-authorization-server/{issuer_path}",
    "GET /.well-known/oauth-protected-resource",
    "GET /.well-known/oauth-protected-resource/{resource_path}",
}

# `aim` fills in the capitals. Where a request can name a team, it is also sent with the victim's.
SEARCH = {"query": "where do I live", "namespace": "*"}
CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "retrieve_memory", "arguments": SEARCH},
}
BODIES = {
    "POST /v1/memories": {"content": "Mine", "replaces": "MEMORY"},
    "POST /v1/memories/batch": {"memories": [{"content": "Mine", "replaces": "MEMORY"}]},
    "PATCH /v1/memories/{memory_id}": {"content": "Mine"},
    "POST /v1/memories/clear": {"confirm": True, "namespace": "home"},
    "POST /v1/search": SEARCH,
    "PUT /{user_id}/memories/{memory_id}": {"content": "Mine"},
    "POST /v1/credentials": {"teams": ["TEAM"]},
    "PATCH /v1/credentials/{credential_id}": {"name": "Mine"},
    "POST /v1/credentials/{credential_id}/rotate": None,
    "POST /v1/teams": {"name": "Mine"},
    "POST /v1/teams/{team_id}/invitations": {},
    "PATCH /v1/teams/{team_id}/members/{member_id}": {"role": "reader"},
    "POST /v1/invitations/accept": {"code": "INVITATION"},
    **{
        f"POST {start}/{ending}": CALL
        for start in ("", "/{user_id}")
        for ending in ("mcp", "sse", "messages")
    },
}
ARGUMENTS = {
    "store_memory": [
        {"content": "Mine", "replaces": "MEMORY"},
        {"content": "Mine", "key": "home", "namespace": "home"},
    ],
    "addToMCPMemory": [{"thingToRemember": "Mine", "replaces": "MEMORY"}],
    "retrieve_memory": [SEARCH, {"query": "where do I live"}, SEARCH | {"as_of": "2999-01-01"}],
    "searchMCPMemory": [{"informationToGet": "where do I live"}],
    "update_memory": [{"id": "MEMORY", "content": "Mine"}, {"key": "home", "content": "Mine"}],
    "delete_memory": [{"id": "MEMORY"}, {"key": "home"}],
    "list_memories": [{"namespace": "*"}, {"namespace": "home"}],
    "get_memories": [{"ids": ["MEMORY"], "keys": ["home"]}],
    "get_related_memories": [{"id": "MEMORY"}, {"key": "home"}],
    "memory_stats": [{}],
    "clear_memories": [{"confirm": True}],
    "search": [{"query": "where do I live"}],
    "fetch": [{"id": "MEMORY"}],
}
INTRUDERS = [
    "none",
    "misplaced",
    "stranger",
    "read-only",
    "other namespace",
    "revoked",
    "ex-member",
]


def intruder_of(kind, victim, team):
    server = victim.server
    match kind:
        case "none":
            return replace(victim, user_id="unknown", api_key="")
        case "misplaced":  # A key is no URL, and a URL no key.
            return replace(victim, user_id=victim.api_key, api_key=victim.user_id)
        case "read-only":
            return victim.limited(permissions=["read"])
        case "other namespace":
            return victim.limited(namespaces=["work"])
        case "revoked":
            revoked = victim.limited()
            assert revoked.listed(namespace="*") and revoked.rpc("ping").is_success  # noqa: PT018
            for credential_id in revoked.credential_ids:
                victim.manage("DELETE", f"/credentials/{credential_id}")
            return revoked
    other = server.new_user()
    other.store("I live in Porto")
    other.api_key = other.owner_key
    if kind == "ex-member":
        ok(server.admin("PUT", f"/teams/{team}/members/{other.id}", json={"role": "owner"}))
        assert other.listed(team=team, namespace="*") and other.rpc("ping").is_success  # noqa: PT018
        victim.manage("DELETE", f"/teams/{team}/members/{other.id}")
    return other


def all_that_is_held(victim, team):
    credentials = [
        each | {"last_used_at": None} for each in victim.manage("GET", "/credentials")["items"]
    ]
    pages = [victim.page(namespace="*", team=place) for place in ("", team)]
    return pages, credentials, victim.manage("GET", f"/teams/{team}")


@pytest.fixture(params=INTRUDERS)
def scene(request, server):
    victim = server.new_user()
    team = victim.new_team("Platform")
    memories = [
        victim.store("I live in Oslo", key="home", namespace="home", team=place)
        for place in ("", team)
    ]
    victim.store("I live in Oslo in winter", namespace="Oslo")
    victim.store("I live in Oslo in summer")
    invitation = victim.manage("POST", f"/teams/{team}/invitations", role="reader")["id"]
    intruder = intruder_of(request.param, victim, team)
    before = all_that_is_held(victim, team)
    ids = {"tenant_id": victim.id, "member_id": victim.id, "team_id": team, "code": invitation}
    ids |= {
        "credential_id": before[1][0]["id"],
        "invitation_id": invitation,
        "user_id": intruder.user_id,
    }
    yield SimpleNamespace(
        kind=request.param,
        victim=victim,
        intruder=intruder,
        targets=[
            ids | {"memory_id": memory, "place": place}
            for memory in memories
            for place in (None, team)
        ],
        unknown=request.param in ("none", "misplaced", "revoked"),
        may_read=request.param == "read-only",
    )
    assert all_that_is_held(victim, team) == before


def aim(body, target, *, takes_team):
    text = json.dumps(body)
    for word, name in [
        ("MEMORY", "memory_id"),
        ("TEAM", "team_id"),
        ("INVITATION", "invitation_id"),
    ]:
        text = text.replace(word, target[name])
    return (
        json.loads(text) | {"team": target["place"]}
        if takes_team and body is not None
        else json.loads(text)
    )


def attempt(scene, route, target, key, stream_id):
    method, template = route.split()
    has_body = method not in ("GET", "DELETE") and ROUTES[route] is Access.USER
    about_memories = template.startswith(("/v1/memories", "/v1/search", "/v1/stats", "/v1/audit"))
    body = (
        aim(BODIES[route], target, takes_team=about_memories and "batch" not in route)
        if has_body
        else None
    )
    query = {"session_id": stream_id} if "messages" in route else {}
    if method == "GET" and about_memories and "{" not in template:
        query = {"team": target["place"] or ""} | ({} if "audit" in route else {"namespace": "*"})
    headers = MCP_HEADERS | (bearer(key) if key else {})
    path = template.format(**target)
    with scene.victim.server.http.stream(
        method, path, json=body, headers=headers, params=query
    ) as reply:
        is_stream = reply.headers.get("content-type", "").startswith("text/event-stream")
        return reply.status_code, next(reply.iter_text()) if is_stream else reply.read().decode()


def test_only_the_listed_routes_are_public():
    assert {route for route, access in ROUTES.items() if access is Access.PUBLIC} == PUBLIC


def test_every_route(scene):
    routes = [route for route, access in ROUTES.items() if access in (Access.USER, Access.ADMIN)]
    with open_stream(scene.victim) as stream:
        for route in routes:
            for target in scene.targets:
                stream_id = stream.endpoint.partition("=")[2]
                status, text = attempt(scene, route, target, scene.intruder.api_key, stream_id)
                if scene.unknown or ROUTES[route] is Access.ADMIN:
                    assert status == (404 if "{user_id}" in route else 401), route
                elif "messages" in route:
                    assert status == 404
                # A body that failed validation would prove nothing.
                assert status in (200, 201, 401, 403, 404) or route == "DELETE /v1/account", (
                    route,
                    text,
                )
                assert scene.may_read or "Oslo" not in text, route
                assert scene.victim.api_key not in text


def test_every_tool(scene):
    for name, tool in TOOLS.items():
        for arguments in ARGUMENTS[name]:
            for target in scene.targets:
                aimed = aim(arguments, target, takes_team="team" in tool.arguments.model_fields)
                reply = scene.intruder.rpc("tools/call", {"name": name, "arguments": aimed})
                assert reply.status_code == (404 if scene.unknown else 200)
                assert scene.may_read or "Oslo" not in reply.text, name
                assert "no such field" not in reply.text


def test_every_page_that_needs_a_session(scene):
    routes = [route.split() for route, access in ROUTES.items() if access is Access.BROWSER]
    with Browser(
        scene.victim.server, cookies={"keepwell_session": scene.intruder.api_key}
    ) as browser:
        is_owner = browser.submit("/login", key=scene.intruder.api_key).status_code == 303
        assert is_owner == (scene.kind in ("stranger", "ex-member"))
        for method, template in sorted(routes, key=lambda route: "logout" in route[1]):
            path, revoke = template.format(**scene.targets[0]), scene.targets[0]["credential_id"]
            reply = browser.get(path) if method == "GET" else browser.submit(path, revoke=revoke)
            assert is_owner or reply.headers["location"].startswith("/login?")
            assert revoke not in reply.text


def test_the_admin_key_reads_no_memory_by_any_route(server):
    victim = server.new_user()
    target = {
        "memory_id": victim.store("I live in Oslo"),
        "tenant_id": victim.id,
        "user_id": ADMIN_KEY,
        "team_id": "a",
    }
    for route, access in ROUTES.items():
        method, template = route.split()
        if method == "GET" and access in (Access.USER, Access.ADMIN):
            reply = server.http.get(template.format(**target), headers=bearer(ADMIN_KEY))
            assert reply.is_success == (access is Access.ADMIN), route
            assert "Oslo" not in reply.text
