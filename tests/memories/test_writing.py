from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.samples import filler


def test_every_field_comes_back(user):
    fields = {
        "key": "db/pool size",
        "kind": "decision",
        "namespace": "github.com/acme/shop:api",
        "tags": ["ops", "db"],
        "importance": 0.75,
        "pinned": True,
        "author": "Ana",
        "session": "s1",
        "occurred_at": "2026-03-05T10:00:00.000001Z",
        "expires_at": "2099-01-01T00:00:00Z",
        "metadata": {"a": [1, None, {"b": "ü\0"}]},
    }
    content = "  Pool size is 8\r\n\0 \uffff0 "
    assert (
        user.get(user.store(content, **fields)).items() >= (fields | {"content": content}).items()
    )


def test_the_kind_defaults_by_session(user):
    assert user.get(user.store("hello"))["kind"] == "fact"
    assert user.get(user.store("hello there", session="s"))["kind"] == "turn"


def test_an_edit_keeps_the_id_and_the_other_fields_and_is_found_at_once(user):
    memory_id = user.store("My editor is Vim", tags=["tools"], key="editor")
    assert user.edit(memory_id, content="My editor is Zed")["version"] == 2
    assert user.found("which editor") == ["My editor is Zed"]
    assert user.found("Vim", mode="keyword") == []
    assert user.get(memory_id)["tags"] == ["tools"]


def test_null_clears_a_field(user):
    memory_id = user.store("A note", key="k", tags=["t"], namespace="n", importance=1)
    user.edit(memory_id, key=None, tags=None, namespace=None, importance=None)
    cleared = {"key": None, "tags": [], "namespace": None, "importance": 0.5}
    assert user.get(memory_id).items() >= cleared.items()


def test_a_store_under_the_same_key_or_with_replaces_keeps_the_id(user):
    first = user.store("Lives in Porto", key="home", pinned=True, occurred_at="2020-01-01")
    assert user.store("Lives in Oslo", key="home") == first
    assert user.store("Lives in Rome", replaces=first) == first
    memory = user.get(first)
    assert (memory["version"], memory["key"], memory["pinned"]) == (3, "home", True)
    assert memory["occurred_at"] > "2021"
    assert user.listed() == ["Lives in Rome"]


def test_keys_are_unique_within_a_namespace_only(user):
    shop = user.store("Port 1", key="port", namespace="shop")
    blog = user.store("Port 2", key="port", namespace="blog")
    assert shop != blog
    clash = user.request("PATCH", f"/v1/memories/{blog}", json={"namespace": "shop"})
    assert (clash.status_code, user.get(blog)["namespace"]) == (409, "blog")


def test_a_deleted_memory_is_gone(user):
    memory_id = user.store("Gate code is 4417")
    assert user.found("gate code")
    user.delete(memory_id)
    assert user.found("gate code") == user.listed() == []
    for method in ("GET", "DELETE"):
        assert user.request(method, f"/v1/memories/{memory_id}").status_code == 404


@pytest.mark.parametrize("bad", [{"content": " "}, {"content": "b", "replaces": "no-such-id"}])
def test_a_batch_with_a_bad_memory_stores_nothing(user, bad):
    reply = user.request("POST", "/v1/memories/batch", json={"memories": [{"content": "a"}, bad]})
    assert reply.status_code in (400, 404)
    assert user.listed() == user.found("a") == []


def test_saves_and_searches_at_once_lose_nothing(user):
    def save_and_find(text):
        return user.store(text) == user.search(text)[0]["id"]

    texts = filler(80)
    with ThreadPoolExecutor(10) as pool:
        assert all(pool.map(save_and_find, texts))
    assert sorted(user.listed()) == sorted(texts)


def test_a_memory_that_is_being_edited_is_always_found(user):
    memory_id = user.store("The counter reads 0")
    with ThreadPoolExecutor(1) as pool:
        edits = pool.map(
            lambda n: user.edit(memory_id, content=f"The counter reads {n}"), range(80)
        )
        assert all(len(user.search("counter")) == 1 for _ in range(80))
        list(edits)
