"""Client ID metadata documents, from a mock on loopback under a made-up name."""

import json
import ssl
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import trustme
from litestar.testing import TestClient

from keepwell.http.workers import Workers
from keepwell.mcp.streams import Streams
from keepwell.serving.app import make_app, make_runtime
from keepwell_tenants.accounts import create_tenant
from keepwell_tenants.errors import InvalidInputError
from keepwell_tenants.oauth.documents import MAX_BYTES, DocumentFetcher, is_public
from tests.oauth.by_hand import CALLBACK, App, Browser

NAME = "app.example.test"


@pytest.fixture
def mock():
    requested = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            own = f"https://{self.headers['Host']}{self.path}"
            document = {
                "client_id": own,
                "client_name": "Described app",
                "redirect_uris": [CALLBACK],
            }
            document |= {
                "/huge": {"padding": "x" * MAX_BYTES},
                "/impostor": {"client_id": own + "2"},
                "/script": {"redirect_uris": ["javascript://a"]},
            }.get(self.path, {})
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/client.json")
            self.end_headers()
            with suppress(OSError):
                for _ in range(30 if self.path == "/slow" else 0):
                    self.wfile.write(b" ")
                    time.sleep(0.05)
                self.wfile.write(
                    b"<html>" if self.path == "/html" else json.dumps(document).encode()
                )

        def log_message(self, *_):
            pass

    async def resolve(_name):
        return ["127.0.0.1"]

    authority, serving, trusting = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    authority.issue_cert(NAME).configure_cert(serving)
    authority.configure_trust(trusting)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.socket = serving.wrap_socket(http.socket, server_side=True)
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        fetcher = DocumentFetcher(resolve, "127.0.0.1".__eq__, trusting, seconds=1)
        yield SimpleNamespace(
            url=f"https://{NAME}:{http.server_port}", fetcher=fetcher, requested=requested
        )
        http.shutdown()


@pytest.mark.anyio
async def test_a_name_that_resolves_to_loopback_is_not_reached(mock):
    with pytest.raises(InvalidInputError, match="could not be reached"):
        await replace(mock.fetcher, may_reach=DocumentFetcher().may_reach).fetch(
            f"{mock.url}/client.json"
        )
    assert mock.requested == []


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.2",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.0.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fc00::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are():
    assert all(map(is_public, ["93.184.215.14", "2606:2800:21f::1"]))


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/moved", "302"),
        ("/huge", "bytes"),
        ("/slow", "too long"),
        ("/html", "not JSON"),
        ("/impostor", "own URL"),
        ("/", "path"),
        ("/a/../b", "plain"),
    ],
)
async def test_documents_that_are_refused(mock, path, reason):
    with pytest.raises(InvalidInputError, match=reason):
        await mock.fetcher.fetch(mock.url + path)
    assert "/client.json" not in mock.requested


@pytest.mark.anyio
async def test_the_certificate_must_fit_the_name(mock):
    with pytest.raises(InvalidInputError, match="could not be reached"):
        await mock.fetcher.fetch(f"{mock.url.replace('app.', 'other.')}/client.json")


def test_a_client_named_by_its_document_completes_the_flow(services, mock):
    """In process, as a running server cannot be told to reach loopback."""
    with services.database.write() as connection:
        owner_key = create_tenant(connection, "someone").owner_key
    with closing(Workers()) as workers:
        runtime = replace(make_runtime(services, workers, "127.0.0.1"), documents=mock.fetcher)
        with TestClient(make_app(runtime, Streams(1)), "http://127.0.0.1") as http:
            http.follow_redirects = False
            http.submit = lambda path, **fields: Browser.submit(http, path, **fields)
            Browser.sign_in(http, owner_key)
            server = SimpleNamespace(url="http://127.0.0.1", http=http)
            app = App(server, client_id=f"{mock.url}/client.json")
            app.post = lambda path, **fields: http.post(
                f"/oauth/{path}", data={"client_id": app.id} | fields
            )
            assert "Described app" in http.get(app.authorize_url()).text
            assert http.get(app.authorize_url(redirect_uri=CALLBACK + "2")).status_code == 400
            assert app.list_tools(app.connect(http)).status_code == 200
            assert http.get(app.authorize_url(client_id=f"{mock.url}/script")).status_code == 400
    assert mock.requested == ["/client.json", "/script"]
