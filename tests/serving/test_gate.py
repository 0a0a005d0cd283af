import shutil

import pytest

from tests.harness import Server, bearer
from tests.mcp.streams import open_stream


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    with Server(folder, public_url="https://mem.example.test/mem/", log_level="debug") as server:
        yield server


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "mem.example.test", 200),
        ("Host", "MEM.example.test:443", 200),
        ("Host", "localhost:1", 200),
        ("Host", "[::1]:8420", 200),
        ("Host", "evil.example.test", 421),
        ("Host", "localhost.example.test", 421),
        ("Origin", "https://mem.example.test", 200),
        ("Origin", "http://localhost:6274", 200),
        ("Origin", "https://evil.example.test", 403),
        ("Origin", "null", 403),
        ("Origin", "http://[", 403),
    ],
)
def test_host_and_origin(public, header, value, status):
    user = public.new_user()
    assert public.http.get(user.url("memories"), headers={header: value}).status_code == status
    with public.http.stream("GET", user.url("sse"), headers={header: value}) as stream:
        assert stream.status_code == status


def test_a_refused_host_names_the_setting_in_the_log_but_probes_need_none(public):
    foreign = {"Host": "other.example.test"}
    public.http.get("/v1/memories", headers=foreign)
    assert "'other.example.test'. If that is this server, set KEEPWELL_PUBLIC_URL" in public.log
    for path in ("/", "/health", "/ready"):
        assert public.http.get(path, headers=foreign).status_code == 200


def test_behind_a_prefix_the_announced_addresses_keep_it(public):
    user = public.new_user()
    with open_stream(user) as stream:
        assert stream.endpoint.startswith(f"/mem/{user.user_id}/messages?")
        assert stream.ask("ping")["result"] == {}
    assert "https://mem.example.test/mem/mcp" in public.http.get("/").text


def test_replies_under_a_secret_url_are_neither_cached_nor_referred_to(server, user):
    for reply in (
        user.rpc("ping"),
        server.http.get(user.url("memories")),
        server.http.get("/x/sse"),
    ):
        assert reply.headers["cache-control"] == "no-store"
        assert reply.headers["referrer-policy"] == "no-referrer"


def test_the_first_page_shows_a_host_as_text(server):
    assert "<b>" not in server.http.get("/", headers={"Host": "<b>"}).text


def test_a_failure_is_reported_and_the_log_holds_no_text_query_or_secret(public):
    user = public.new_user()
    user.store("Whispered words")
    user.search("Whispered question")
    user.refusal("store_memory", content="Whispered", kind="Whispered")
    user.rpc("Whispered", {"Whispered": 1})
    user.rpc("tools/call", {"name": ["Whispered"]})
    public.http.get("/v1/memories", headers=bearer("Whispered"))
    other = public.new_user()
    other.store("Whispered words")
    index = public.data_dir / "index"
    public.stop()
    shutil.rmtree(index)
    public.start()
    shutil.rmtree(index)
    index.touch()
    assert other.request("POST", "/v1/search", json={"query": "Whispered"}).status_code == 503
    assert "index failed" in other.refusal("retrieve_memory", query="Whispered")
    ready = public.http.get("/ready")
    assert (ready.status_code, ready.json()["parts"]["index"]) == (503, "failing")
    index.unlink()
    assert other.found("Whispered") == ["Whispered words"]
    assert "VectorIndexError" in public.log
    assert not any(secret in public.log for secret in ("Whispered", "kwurl", "kwkey"))
