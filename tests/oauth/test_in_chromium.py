"""The SDK clients and the conformance suite, with sign-in and consent clicked in a real browser."""

import asyncio
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata
from playwright.async_api import async_playwright

from tests.harness import free_port
from tests.oauth.by_hand import App

pytestmark = pytest.mark.anyio

ALLERGY = "I am allergic to penicillin"


@pytest.fixture
async def page(chromium):
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(**chromium) as browser,
    ):
        yield await browser.new_page()


@pytest.fixture
def callback():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}/callback"
        http.shutdown()


async def sign_in_and_allow(page, url, user):
    await page.goto(url)
    await page.get_by_label("Owner key").fill(user.owner_key)
    await page.get_by_role("button", name="Sign in").click()
    return await allow(page)


async def allow(page):
    await page.get_by_role("button", name="Allow").click()
    await page.wait_for_url("**/callback?*")
    return page.url


def start(*command, **options):
    pipe = asyncio.subprocess.PIPE
    return asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, **options)


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client_info):
        self.client = client_info


async def recall_with_python(server, callback, visit):
    async def answer():
        return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(reached.pop()).query)))

    async def redirect(url):
        reached.append(await visit(url))

    reached, url = [], f"{server.url}/mcp"
    metadata = OAuthClientMetadata(client_name="Python client", redirect_uris=[callback])
    auth = OAuthClientProvider(url, metadata, Storage(), redirect, answer)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        found = await client.call_tool("retrieve_memory", {"query": "medicines"})
    return [hit["content"] for hit in found.structured_content["results"]]


async def test_the_python_client(server, user, page, callback):
    user.store(ALLERGY)
    assert await recall_with_python(
        server, callback, lambda url: sign_in_and_allow(page, url, user)
    ) == [ALLERGY]


async def test_a_newcomer_signs_up_by_openid_connect_on_the_way(oidc_server, page, callback):
    async def visit(url):
        await page.goto(url)
        await page.get_by_role("button", name="Continue with single sign-on").click()
        await page.locator("input[name=login]").fill("newcomer")
        await page.locator("input[name=password]").fill("any")
        await page.get_by_role("button", name="Sign-in").click()
        await page.get_by_role("button", name="Continue").click()
        return await allow(page)

    # The provider's page asks for a font from elsewhere.
    await page.route(re.compile("^https:"), lambda route: route.abort())
    assert await recall_with_python(oidc_server, callback, visit) == []


async def test_the_typescript_client(node_folder, server, user, page, callback):
    user.store(ALLERGY)
    node = await start("node", "oauth_client.js", f"{server.url}/mcp", callback, cwd=node_folder)
    reached = await sign_in_and_allow(page, (await node.stdout.readline()).decode(), user)
    output, _ = await node.communicate(f"{reached}\n".encode())
    assert (node.returncode, output.decode().strip()) == (0, ALLERGY)


async def test_the_conformance_suite(node_folder, server, user, page, tmp_path):
    port = free_port()
    app = App(server, f"http://127.0.0.1:{port}/callback")
    suite = await start(
        *(node_folder / "node_modules/.bin/conformance", "authorization", "--url", server.url),
        *("--client-id", app.id, "--port", str(port), "--resource", f"{server.url}/mcp"),
        cwd=tmp_path,
    )
    output = ""
    while not (url := re.search(r"http://\S+/oauth/authorize\?\S+", output)):
        line = await suite.stdout.readline()
        assert line, output
        output += line.decode()
    await sign_in_and_allow(page, url[0], user)
    output += (await suite.communicate())[0].decode()
    assert suite.returncode == 0, output
    for scenario in ("authorization-server-metadata-endpoint", "authorization-code-grant"):
        assert re.search(rf"{scenario}: [1-9]\d* passed, 0 failed", output), output
