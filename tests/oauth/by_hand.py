"""A browser and an OAuth client made of plain requests, so that a test can get each step wrong."""

import re
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from tests.harness import MCP_HEADERS, bearer, ok

CALLBACK = "http://127.0.0.1:33418/callback"


class Browser(httpx2.Client):
    """Follows no redirect, so a callback's address is only ever compared."""

    def __init__(self, server, **options):
        super().__init__(base_url=server.url, trust_env=False, **options)

    def submit(self, path, **fields):
        token = re.search(r'name="csrf" value="(.*?)"', self.get("/login").text)[1]
        return self.post(path, data={"csrf": token, **fields})

    def sign_in(self, key):
        assert self.submit("/login", key=key).status_code == 303


def query_of(reply):
    assert reply.status_code == 303, reply.text
    return dict(parse_qsl(urlsplit(reply.headers["location"]).query))


class App:
    def __init__(self, server, callback=CALLBACK, client_id=None, **metadata):
        self.server, self.callback, self.verifier = server, callback, secrets.token_urlsafe(40)
        defaults = {"redirect_uris": [callback], "token_endpoint_auth_method": "none"}
        self.registered = (
            {"client_id": client_id}
            if client_id
            else ok(
                server.http.post(
                    "/oauth/register", json={"client_name": "Notes app"} | defaults | metadata
                )
            )
        )
        self.id = self.registered["client_id"]

    def authorize_url(self, **changes):
        fields = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": self.callback,
            "state": "a b&c",
            "code_challenge": create_s256_code_challenge(self.verifier),
            "code_challenge_method": "S256",
            "resource": f"{self.server.url}/mcp",
        }
        return f"/oauth/authorize?{urlencode(fields | changes)}"

    def post(self, path, auth=None, **fields):
        return self.server.http.post(
            f"/oauth/{path}", data={"client_id": self.id} | fields, auth=auth
        )

    def consent(self, browser, scope="read write", **choices):
        choices = {"decision": "allow", "teams": "all"} | choices
        return query_of(browser.submit(self.authorize_url(scope=scope), **choices))

    def redeem(self, code, **changes):
        fields = {"code": code, "redirect_uri": self.callback, "code_verifier": self.verifier}
        return self.post("token", grant_type="authorization_code", **fields | changes)

    def connect(self, browser, **choices):
        return ok(self.redeem(self.consent(browser, **choices)["code"]))

    def refresh(self, tokens, **fields):
        refresh_token = tokens["refresh_token"]
        return self.post("token", grant_type="refresh_token", refresh_token=refresh_token, **fields)

    def list_tools(self, tokens, **headers):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        headers |= MCP_HEADERS | bearer(tokens["access_token"])
        return self.server.http.post("/mcp", json=message, headers=headers)
