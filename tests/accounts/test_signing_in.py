import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

from tests.harness import Server, bearer, ok
from tests.oauth.by_hand import App, Browser, query_of


def at_provider(browser, subject, claims=None, **form):
    """Returns our callback's address."""
    url = httpx2.URL(browser.submit("/login/oidc", **form).headers["location"])
    with httpx2.Client(trust_env=False) as there:
        there.put(url.join(f"/claims/{subject}"), json=claims or {})
        answers = [{"prompt": "login", "login": subject}, {"prompt": "consent"}]
        while url.port != browser.base_url.port:
            asking = url.path.startswith("/interaction")
            reply = there.post(url, data=answers.pop(0)) if asking else there.get(url)
            url = url.join(reply.headers["location"])
    return url


def name_shown(browser):
    found = re.search(r'/account">(.*?)</a>\s*</header>', browser.get("/").text)
    return found and found[1]


def test_an_account_is_the_subject_and_never_a_matching_address(oidc_server):
    same = {"email": "ana@example.test", "email_verified": True}
    for subject, name, shown in [
        ("s1", "Ana", "Ana"),
        ("s2", "Other", "Other"),
        ("s1", "Renamed", "Ana"),
    ]:
        with Browser(oidc_server) as browser:
            browser.get(at_provider(browser, subject, same | {"name": name}))
            assert name_shown(browser) == shown


def test_a_callback_works_only_in_the_browser_that_began_it(oidc_server):
    with Browser(oidc_server) as one, Browser(oidc_server) as other:
        at_provider(other, "s3")
        assert other.get(at_provider(one, "s4")).status_code == 401
        assert name_shown(other) is None


def test_login_mode_takes_no_sign_up_without_a_provider(oidc_server):
    with Browser(oidc_server) as browser:
        assert "Create an account" not in browser.get("/login").text
        assert browser.submit("/signup", name="Ana").status_code == 403


def test_a_closed_server_admits_the_invited_and_those_who_link(tmp_path, oidc_settings):
    with Server(tmp_path, signup="closed", **oidc_settings) as server, Browser(server) as browser:
        assert browser.get(at_provider(browser, "c1")).status_code == 403
        owner = server.new_user("Owner")
        browser.sign_in(owner.owner_key)
        assert "Linked" in browser.get(at_provider(browser, "c1", link="yes")).text
        browser.submit("/logout")
        assert name_shown(browser) is None
        browser.get(at_provider(browser, "c1"))
        assert name_shown(browser) == "Owner"
        team = owner.new_team()
        first, second = (
            f"/invite/{owner.manage('POST', f'/teams/{team}/invitations', role='reader')['code']}"
            for _ in range(2)
        )
        browser.get(at_provider(browser, "c2", next=first))
        assert browser.submit("/signup", name="c3", next=second).status_code == 201
        assert browser.submit("/signup", name="c4", next=second).status_code == 404
        assert [m["name"] for m in owner.manage("GET", f"/teams/{team}")["members"]] == [
            "Owner",
            "c2",
            "c3",
        ]
        assert ok(server.admin("GET", "/usage"))["people"] == 4  # With the first start's.


def test_sign_up_can_be_limited_to_verified_domains(tmp_path, oidc_settings):
    with (
        Server(tmp_path, signup_domains="Example.test", **oidc_settings) as server,
        Browser(server) as browser,
    ):
        for subject, email, verified, status in [
            ("d1", "a@example.test", False, 403),
            ("d2", "a@notexample.test", True, 403),
            ("d3", "a@EXAMPLE.test", True, 303),
        ]:
            claims = {"email": email, "email_verified": verified}
            assert browser.get(at_provider(browser, subject, claims)).status_code == status
        assert browser.submit("/signup", name="Ana").status_code == 403


def test_github_by_a_stand_in_for_its_api(tmp_path):
    replies = {
        "/login/oauth/access_token": {"access_token": "a", "token_type": "bearer"},
        "/api/v3/user": {"id": 42, "login": "ana", "name": None},
        "/api/v3/user/emails": [{"email": "ana@example.test", "verified": True}],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(replies[self.path]).encode())

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as github:
        threading.Thread(target=github.serve_forever, args=[0.01], daemon=True).start()
        settings = {
            "github_client_id": "id",
            "github_client_secret": "shh",
            "signup_domains": "example.test",
        }
        with (
            Server(
                tmp_path, github_url=f"http://127.0.0.1:{github.server_port}", **settings
            ) as server,
            Browser(server) as browser,
        ):
            for login in ("ana", "renamed"):
                replies["/api/v3/user"]["login"] = login
                state = query_of(browser.submit("/login/github"))["state"]
                browser.get("/login/github/callback", params={"code": "c", "state": state})
                assert name_shown(browser) == "ana"
        github.shutdown()


def test_by_default_sign_up_is_open_only_without_a_proxy(server):
    with Browser(server) as browser:
        page = browser.submit("/signup", name="<b>Ana</b>").text
        key = re.findall(r"kwkey_\w+", page)[0]
        assert server.http.get("/v1/memories", headers=bearer(key)).status_code == 200
        assert name_shown(browser) == "&lt;b&gt;Ana&lt;/b&gt;"
        assert "kwurl_" in browser.submit("/account", make="url").text
    with Browser(server, headers={"X-Forwarded-For": "192.0.2.1"}) as browser:
        assert browser.submit("/signup", name="Ana").status_code == 403


def test_only_an_owner_key_signs_in_and_the_session_ends_with_it(server, user, signed_in):
    with Browser(server) as browser:
        statuses = [
            browser.submit("/login", key=key).status_code
            for key in (user.api_key, user.user_id, "")
        ]
        assert statuses == [403, 401, 401]
    assert signed_in.get("/account").status_code == 200
    assert signed_in.get("/v1/memories").status_code == 401  # A cookie is for pages only.
    (key,) = (c for c in user.manage("GET", "/credentials")["items"] if c["name"] == "Owner key")
    user.manage("POST", f"/credentials/{key['id']}/rotate")
    assert signed_in.get("/account").status_code == 303


def test_forms_cannot_be_forged_or_framed(server, signed_in):
    url = App(server, client_name="<script>").authorize_url()
    page = signed_in.get(url)
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert "<script>" not in page.text
    for token in ("", "wrong"):
        assert signed_in.post(url, data={"decision": "allow", "csrf": token}).status_code == 403
    signed_in.headers["Sec-Fetch-Site"] = "same-site"
    assert signed_in.submit(url, decision="allow").status_code == 403


@pytest.mark.parametrize(
    "target", ["https://evil.example.test", "//evil.example.test", "/\\evil", "/account\r\nA: b"]
)
def test_signing_in_leads_only_to_our_own_pages(server, user, target):
    with Browser(server) as browser:
        reply = browser.submit("/login", key=user.owner_key, next=target)
    assert reply.headers["location"] == "/account"
    assert "httponly" in reply.headers["set-cookie"].lower()
    assert "samesite=lax" in reply.headers["set-cookie"].lower()


@pytest.mark.parametrize("trusted", [None, "127.0.0.1"])
def test_strangers_are_limited_by_address_which_only_a_trusted_proxy_can_name(tmp_path, trusted):
    with Server(tmp_path, address_rate_limit=2, trusted_proxies=trusted, signup="open") as server:
        user = server.new_user()
        for attempt, allowed in [
            (lambda browser: browser.get("/v1/memories", headers=bearer("wrong")), 2),
            (lambda browser: browser.post("/oauth/register", json={"client_name": "a"}), 2),
            (lambda browser: browser.submit("/signup", name="a"), 1),
        ]:
            limited = []
            for address in ["192.0.2.1"] * (allowed + 1) + ["192.0.2.2"]:
                with Browser(server, headers={"X-Forwarded-For": address}) as browser:
                    limited.append(attempt(browser).status_code == 429)
            assert limited == [False] * allowed + [True, not trusted]
        assert user.listed() == []  # A good credential still works from there.
