import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from tests.harness import Server, ok
from tests.oauth.by_hand import CALLBACK, App, Browser, query_of


@pytest.fixture
def app(server):
    return App(server)


def holding(user, tokens):
    return replace(user, api_key=tokens["access_token"])


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
def test_a_401_leads_to_the_metadata(server, path):
    challenge = server.http.post(path, json={}).headers["www-authenticate"]
    resource = ok(server.http.get(challenge.split('"')[1]))
    assert (resource["resource"], resource["authorization_servers"]) == (
        server.url + path,
        [server.url],
    )
    metadata = ok(server.http.get("/.well-known/oauth-authorization-server"))
    assert (metadata["issuer"], metadata["code_challenge_methods_supported"]) == (
        server.url,
        ["S256"],
    )


def test_consent_gives_a_code_and_the_code_a_token_that_lists_tools(server, user, app, signed_in):
    page = signed_in.get(app.authorize_url()).text
    assert all(words in page for words in ("Notes app", "127.0.0.1:33418", "read", "write"))
    answer = app.consent(signed_in, scope="openid offline_access")
    assert (answer["state"], answer["iss"]) == ("a b&c", server.url)
    tokens = ok(app.redeem(answer["code"]))
    assert (tokens["scope"], tokens["expires_in"]) == ("read write", 3600)
    assert ok(app.list_tools(tokens))["result"]["tools"]
    for secret in (answer["code"], tokens["access_token"], tokens["refresh_token"]):
        assert server.files_holding(secret) == []
    (grant,) = (c for c in user.manage("GET", "/credentials")["items"] if c["kind"] == "grant")
    assert (grant["name"], bool(grant["last_used_at"])) == ("Notes app", True)
    user.manage("DELETE", f"/credentials/{grant['id']}")
    assert (app.list_tools(tokens).status_code, app.refresh(tokens).status_code) == (401, 400)


CURSOR = [
    "cursor://anysphere.cursor-mcp/oauth/callback",
    "https://www.cursor.com/agents/mcp/oauth/callback",
    "http://localhost:8787/callback",
]
VS_CODE = [
    "https://vscode.dev/redirect",
    "https://insiders.vscode.dev/redirect",
    "http://127.0.0.1/",
    "http://127.0.0.1:33418/",
]


@pytest.mark.parametrize(
    ("registered", "used"),
    [
        *((CURSOR, uri) for uri in CURSOR),
        *((VS_CODE, uri) for uri in [*VS_CODE, "http://127.0.0.1:50123/"]),
        (["http://localhost:1234/callback"], "http://localhost:4321/callback"),
        *(
            ([uri], uri)
            for uri in [
                "https://claude.ai/api/mcp/auth_callback",
                "https://chatgpt.com/connector/oauth/abc123",
                "https://chatgpt.com/connector_platform_oauth_redirect",
            ]
        ),
    ],
)
def test_the_callbacks_of_real_clients(server, signed_in, registered, used):
    app = App(server, used, redirect_uris=registered, scope="mcp offline_access", grant_types=["x"])
    reply = signed_in.submit(app.authorize_url(), decision="allow")
    assert reply.headers["location"].startswith(f"{used}?")
    assert app.redeem(query_of(reply)["code"]).status_code == 200


@pytest.mark.parametrize(
    "uri",
    [
        "javascript://a/%0aalert(1)",
        "JavaScript:alert(1)",
        "data:text/html,a",
        "file:///a",
        " javascript://a",
        "http://app.example.test/cb",
        "http://localhost.example.test/",
        "http://localhost@app.example.test/",
        "https://app.example.test/#a",
        "https:///cb",
        "/cb",
        "https://a\\@b/",
        "http://[/",
        7,
    ],
)
def test_unsafe_callbacks_do_not_register(server, uri):
    reply = server.http.post("/oauth/register", json={"redirect_uris": [CALLBACK, uri]})
    assert (reply.status_code, reply.json()["error"]) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    "change",
    [
        {"redirect_uri": "http://127.0.0.1:33418/other"},
        {"redirect_uri": "https://app.example.test/callback"},
        {"client_id": "nobody"},
    ],
)
def test_a_wrong_client_or_callback_is_never_redirected_to(app, signed_in, change):
    url = app.authorize_url(**change)
    assert (
        signed_in.get(url).status_code == signed_in.submit(url, decision="allow").status_code == 400
    )


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge": "", "code_challenge_method": ""}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": ""}, "invalid_request"),
        ({"resource": "https://other.example.test/mcp"}, "invalid_target"),
        ({"response_type": "token"}, "unsupported_response_type"),
    ],
)
def test_a_faulty_request_gets_no_code(server, app, signed_in, change, error):
    url = app.authorize_url(**change)
    for reply in (signed_in.get(url), signed_in.submit(url, decision="allow")):
        assert (
            query_of(reply).items() >= {"error": error, "iss": server.url, "state": "a b&c"}.items()
        )
    assert server.http.get(url).status_code == 400  # A stranger is not sent anywhere.


def test_declining(app, signed_in):
    assert app.consent(signed_in, decision="deny")["error"] == "access_denied"


def test_a_code_is_bound_to_its_verifier_callback_resource_and_client(server, app, signed_in):
    code = app.consent(signed_in)["code"]
    for change in (
        {"code_verifier": "x" * 43},
        {"code_verifier": ""},
        {"redirect_uri": CALLBACK + "2"},
        {"resource": "https://other.example.test/mcp"},
        {"client_id": App(server).id},
        {"code_verifier": [app.verifier] * 2},
    ):
        assert app.redeem(code, **change).status_code == 400, change
    tokens = ok(app.redeem(code))
    assert app.redeem(code).json()["error"] == "invalid_grant"
    assert app.list_tools(tokens).status_code == 401  # The replay ended the grant.


def test_a_token_is_good_only_as_an_access_token_and_only_here(server, app, signed_in):
    tokens = app.connect(signed_in)
    assert app.list_tools(tokens, Host=f"localhost:{server.port}").status_code == 401
    assert app.list_tools({"access_token": tokens["refresh_token"]}).status_code == 401
    assert app.refresh({"refresh_token": tokens["access_token"]}).status_code == 400
    assert server.http.get(f"/{tokens['access_token']}/memories").status_code == 404


def test_refresh_tokens_rotate_and_a_replay_ends_the_grant(app, signed_in):
    first = app.connect(signed_in)
    second = ok(app.refresh(first, scope="read manage"))
    third = ok(app.refresh(second))
    assert (second["scope"], third["scope"]) == ("read", "read write")
    assert app.list_tools(third).status_code == 200
    assert app.refresh(first).json()["error"] == "invalid_grant"
    assert (app.list_tools(third).status_code, app.refresh(third).status_code) == (401, 400)


def test_of_refreshes_at_once_only_one_succeeds(app, signed_in):
    with ThreadPoolExecutor(5) as pool:
        replies = pool.map(app.refresh, [app.connect(signed_in)] * 5)
        assert sorted(reply.status_code for reply in replies) == [200] + [400] * 4


@pytest.mark.parametrize("which", ["access_token", "refresh_token"])
def test_revocation(server, app, signed_in, which):
    tokens = app.connect(signed_in)
    App(server).post("revoke", token=tokens[which])
    assert app.list_tools(tokens).status_code == 200
    assert app.post("revoke", token=tokens[which]).status_code == 200
    assert (app.list_tools(tokens).status_code, app.refresh(tokens).status_code) == (401, 400)


def test_a_confidential_client_needs_its_secret(server, signed_in):
    app = App(server, token_endpoint_auth_method=None)
    code, secret = app.consent(signed_in)["code"], app.registered["client_secret"]
    assert app.redeem(code).status_code == app.redeem(code, client_secret="x").status_code == 401
    tokens = ok(app.redeem(code, client_secret=secret))
    assert app.refresh(tokens, auth=(app.id, secret)).status_code == 200
    assert server.files_holding(secret) == []


def test_the_person_can_pick_read_only_a_namespace_and_teams(user, app, signed_in):
    chosen, other = user.new_team("Chosen"), user.new_team("Other")
    for place in ({}, {"team": chosen}, {"team": other}):
        user.store("The shop deploys on Tuesdays", namespace="shop", **place)
    user.store("The blog deploys on Fridays", namespace="blog")
    tokens = app.connect(signed_in, read_only="on", namespace="shop", teams="some", team=chosen)
    limited = holding(user, tokens)
    assert tokens["scope"] == "read"
    hits = limited.search("when do we deploy", namespace="*")
    assert [(hit["namespace"], hit["team"]) for hit in hits] == [("shop", None), ("shop", chosen)]
    refusal = limited.request("POST", "/v1/memories", json={"content": "a"})
    assert (refusal.status_code, "insufficient_scope" in refusal.headers["www-authenticate"]) == (
        403,
        True,
    )


def test_powerful_permissions_need_a_tick_and_never_exceed_the_key_used(
    server, user, app, signed_in
):
    everything = {"scope": "read write clear manage"}
    assert app.connect(signed_in, **everything)["scope"] == "read write"
    everything["extra"] = ["clear", "manage"]
    assert app.connect(signed_in, **everything)["scope"] == "read write clear manage"
    assert app.connect(signed_in, extra=["manage"])["scope"] == "read write"
    lesser = user.manage(
        "POST", "/credentials", permissions=["read", "manage"], expires_at="2999-01-01"
    )
    with Browser(server) as browser:
        browser.sign_in(lesser["secret"])
        assert app.connect(browser, **everything)["scope"] == "read manage"
    assert user.manage("GET", "/credentials")["items"][-1]["expires_at"] == lesser["expires_at"]


def test_grants_survive_a_restart_and_access_tokens_expire(tmp_path):
    with Server(tmp_path) as server, Browser(server) as browser:
        browser.sign_in(server.new_user().owner_key)
        app = App(server)
        tokens, code = app.connect(browser), app.consent(browser)["code"]
        server.stop()
        with closing(sqlite3.connect(server.data_dir / "keepwell.db")) as database, database:
            database.execute("UPDATE oauth_tokens SET expires_at = expires_at - 3601000000")
        server.start()
        assert 'error="invalid_token"' in app.list_tools(tokens).headers["www-authenticate"]
        assert app.redeem(code).status_code == 400
        assert app.list_tools(ok(app.refresh(tokens))).status_code == 200
        assert app.list_tools(app.connect(browser)).status_code == 200


def test_the_device_flow(server, user, signed_in):
    app = App(server, redirect_uris=None)

    def poll(started):
        grant_type = "urn:ietf:params:oauth:grant-type:device_code"
        return app.post("token", grant_type=grant_type, device_code=started["device_code"])

    allowed, declined = (ok(app.post("device", scope="read write")) for _ in range(2))
    assert [poll(allowed).json()["error"] for _ in range(2)] == [
        "authorization_pending",
        "slow_down",
    ]
    typed = f"/device?user_code={allowed['user_code'].lower().replace('-', '+')}"
    assert "Notes app" in signed_in.get(typed).text
    assert signed_in.submit(typed, decision="allow").status_code == 200
    holding(user, ok(poll(allowed))).store("From the terminal")
    assert user.listed() == ["From the terminal"]
    assert (poll(allowed).json()["error"], signed_in.get(typed).status_code) == (
        "invalid_grant",
        404,
    )
    signed_in.submit(declined["verification_uri_complete"], decision="deny")
    assert poll(declined).json()["error"] == "access_denied"
