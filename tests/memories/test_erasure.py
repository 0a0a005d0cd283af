"""When a delete returns, the text is in no file."""

import random
import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from keepwell.store import scoped, texts
from tests.harness import MCP_HEADERS, bearer, ok
from tests.samples import filler


def clear(user, key=None, **fields):
    return user.request("POST", "/v1/memories/clear", key or user.owner_key, json=fields)


@pytest.mark.parametrize(
    "erase",
    [
        lambda user, memory_id: user.delete(memory_id),
        lambda user, memory_id: user.call("delete_memory", id=memory_id),
        lambda user, memory_id: ok(user.server.http.delete(f"{user.url('memories')}/{memory_id}")),
        lambda user, _: ok(clear(user, confirm=True, namespace="diary")),
        lambda user, _: ok(clear(user, confirm=True)),
        lambda user, _: ok(user.server.admin("DELETE", f"/tenants/{user.id}")),
    ],
    ids=["REST", "MCP", "MCP Memory", "namespace", "everything", "tenant"],
)
def test_no_version_is_left_in_any_file(server, user, erase):
    words = old, new, in_metadata, key, tag = [f"zq{secrets.token_hex(6)}" for _ in range(5)]
    user.store_all(filler(30))
    fields = {"namespace": "diary", "key": key, "tags": [tag], "metadata": {"a": in_metadata}}
    memory_id = user.store(f"{old} " + " ".join(filler(400)) + f" {old}", **fields)
    user.edit(memory_id, content=f"Now it says {new}")
    assert user.found(new, namespace="diary")
    assert all(server.files_holding(word) for word in words)
    neighbour = server.new_user()
    neighbour.store("Likes kale")
    with ThreadPoolExecutor(3) as pool:  # Others are reading the same database meanwhile.
        searches = pool.map(neighbour.found, ["kale"] * 30)
        erase(user, memory_id)
        assert [server.files_holding(word) for word in words] == [[]] * 5
        assert all(searches)


def test_no_copy_survives_thousands_of_writes_and_deletes(services):
    """With rows deleted in the ordinary way, this leaves copies in the gaps of pages."""
    chance, live, dead = random.Random(0), {}, set()
    with services.database.write() as connection:
        sql = scoped.TenantSql(connection, "0123456789abcdef")
        for number in range(12_000):
            if chance.random() < 0.65 or not live:
                padding = "x" * chance.choice([10, 50, 200, 400, 900, 6000])
                live[number] = texts.keep(sql, f"MARK{number}Z{padding}", "{}")
            else:
                dead.add(doomed := chance.choice(list(live)))
                texts.destroy(sql, [live.pop(doomed)])
        assert connection.exec_driver_sql("SELECT count(*) FROM texts").scalar() < len(live) * 1.05
    services.database.empty_log()
    stored = (services.settings.data_dir / "keepwell.db").read_bytes()
    marks = {int(number) for number in re.findall(rb"MARK(\d+)Z", stored)}
    assert not marks & dead
    assert len(marks) > 0.99 * len(live)  # A few lie across two pages.


def test_clearing_needs_the_owner_and_a_confirmation(user):
    user.store("Likes kale")
    assert clear(user, user.api_key, confirm=True).status_code == 403
    assert "'clear' permission" in user.refusal("clear_memories", confirm=True)
    for unconfirmed in ({}, {"confirm": False}):
        assert clear(user, **unconfirmed).json()["detail"].startswith("confirm: ")
    assert user.listed() == ["Likes kale"]


def test_clearing_reports_what_it_removed_and_spares_other_namespaces_and_users(server, user):
    other = server.new_user()
    for each in (user, other):
        each.store_all({"content": text, "namespace": "shop"} for text in filler(250))
        each.store("Shut today", namespace="shop", expires_at="2020-01-01")
        each.store("Likes kale")
    call = {"name": "clear_memories", "arguments": {"confirm": True}}
    reply = server.http.post(
        "/mcp?namespace=shop",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers=MCP_HEADERS | bearer(user.owner_key),
    )
    assert ok(reply)["result"]["structuredContent"] == {"deleted": 251, "namespaces": {"shop": 251}}
    assert user.listed(namespace="*", include_expired=True) == ["Likes kale"]
    assert ok(clear(user, confirm=True)) == {"deleted": 1, "namespaces": {"": 1}}
    assert user.found("kale budget", namespace="*") == []
    user.store("Starts afresh")
    assert user.found("afresh") == ["Starts afresh"]
    assert len(other.listed(namespace="*")) == 251
    assert other.found("kale") == ["Likes kale"]
