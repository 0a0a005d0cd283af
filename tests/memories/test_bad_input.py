"""Bad input gets an error that names the field, and stores nothing."""

import json

import pytest

from tests.harness import MCP_HEADERS, Server, bearer


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


BAD_FIELDS = [
    ("content", ""),
    ("content", " \n\u200b"),
    ("content", 7),
    ("content", "x" * 100_001),
    ("namespace", "two words"),
    ("namespace", "*"),
    ("namespace", "n" * 129),
    ("key", "k" * 257),
    ("key", "a\0b"),
    ("kind", "gossip"),
    ("tags", [f"t{n}" for n in range(21)]),
    ("tags", ["t" * 65]),
    ("tags", "[broken"),
    ("importance", 1.5),
    ("occurred_at", "last Tuesday"),
    ("occurred_at", 2024),
    ("occurred_at", "0001-01-01T00:00+05:00"),
    ("metadata", {"a": "x" * 16_400}),
    ("metadata", nested(9)),
    ("metadata", [1]),
    ("namspace", "typo"),
]


@pytest.mark.parametrize(("field", "value"), BAD_FIELDS, ids=lambda value: repr(value)[:20])
def test_a_bad_memory(user, field, value):
    body = {"content": "fine", field: value}
    reply = user.request("POST", "/v1/memories", json=body)
    assert (reply.status_code, reply.headers["content-type"]) == (400, "application/problem+json")
    assert reply.json()["detail"].startswith(f"{field}: ")
    assert user.refusal("store_memory", **body).startswith(f"{field}: ")
    batch = user.request("POST", "/v1/memories/batch", json={"memories": [{"content": "a"}, body]})
    assert batch.json()["detail"].startswith(f"memories.1.{field}: ")
    assert user.listed(namespace="*") == []


def test_input_just_within_each_limit(user):
    tags = [f"{n:064}" for n in range(20)]
    user.store("x", namespace="n" * 128, key="k" * 256, tags=tags, metadata=nested(8))
    assert user.found("x " * 2000, namespace="*", limit=100, tags=tags) == ["x"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("query", " "),
        ("query", "q" * 4001),
        ("limit", 0),
        ("limit", 101),
        ("mode", "x"),
        ("after", "x"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_search(user, field, value):
    body = {"query": "fine", field: value}
    assert user.request("POST", "/v1/search", json=body).json()["detail"].startswith(f"{field}: ")
    assert user.refusal("retrieve_memory", **body).startswith(f"{field}: ")


@pytest.mark.parametrize("query", ["limit=1001", "limit=x", "cursor=x", "offset=-1"])
def test_a_bad_list(user, query):
    detail = user.request("GET", f"/v1/memories?{query}").json()["detail"]
    assert detail.startswith(query.partition("=")[0])


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", b'{"content": "\xff"}', b'{"content": "\\ud800"}', b"[" * 100_000],
    ids=lambda value: repr(value)[:20],
)
def test_a_body_that_is_no_json_object(user, body):
    reply = user.request("POST", "/v1/memories", content=body)
    assert (reply.status_code, reply.json()["detail"][:5]) == (400, "body:")


def test_a_batch_over_the_limit(user):
    reply = user.request("POST", "/v1/memories/batch", json={"memories": [{"content": "a"}] * 1001})
    assert "KEEPWELL_MAX_BATCH" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("path", "revision"), [("/v1/memories", ""), ("/mcp", "2025-11-25"), ("/mcp", "2026-07-28")]
)
@pytest.mark.parametrize("declared", [True, False])
def test_a_body_over_the_limit_is_counted_as_it_arrives(server, user, path, revision, declared):
    body = json.dumps({"content": "x" * 1_000_000}).encode()
    headers = bearer(user.api_key) | MCP_HEADERS | {"Content-Type": "application/json"}
    headers["MCP-Protocol-Version"] = revision
    reply = server.http.post(path, content=body if declared else iter([body]), headers=headers)
    assert reply.status_code == 413
    assert "KEEPWELL_MAX_BODY_BYTES" in reply.text


def test_the_number_of_memories_is_limited_but_edits_go_on(tmp_path):
    with Server(tmp_path, max_memories=2) as server:
        user = server.new_user()
        user.store("one", key="k")
        reply = user.request(
            "POST", "/v1/memories/batch", json={"memories": [{"content": "2"}, {"content": "3"}]}
        )
        assert "KEEPWELL_MAX_MEMORIES" in reply.json()["detail"]
        user.store("two")
        user.store("one again", key="k")
        assert user.listed() == ["two", "one again"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/batch", {"memories": [{}] * 200_000}),
        ("/batch", {"memories": [{}] * 1000}),
        ("", {"content": "a", "tags": [1] * 300_000}),
        ("", {"content": "a", "tags": "a," * 300_000}),
        ("", dict.fromkeys(range(50_000), 1)),
    ],
)
def test_absurd_input_is_refused_at_its_first_fault(user, path, body):
    reply = user.request("POST", f"/v1/memories{path}", json=body)
    assert reply.status_code == 400
    assert reply.json()["detail"].count(". ") == 0
