import json
import sqlite3
from contextlib import closing

import pytest

from keepwell.memories.models import NewMemory
from keepwell.memories.write import store_memory
from keepwell.retrieval.models import Search
from keepwell.retrieval.search import search_memories
from tests.harness import Server, ok, wait_for
from tests.mcp.test_python_client import connect
from tests.samples import filler


def trail(user, **parameters):
    return ok(user.request("GET", "/v1/audit", user.owner_key, params=parameters))


def test_each_write_delete_and_search_leaves_a_row_without_text(user):
    memory_id = user.store("Whispered words")
    user.store("Whispered words")
    user.call("update_memory", id=memory_id, content="Whispered again")
    user.search("Whispered question")
    user.delete(memory_id)
    ok(user.request("POST", "/v1/memories/clear", user.owner_key, json={"confirm": True}))
    rows = trail(user)["items"][::-1]
    assert [row["action"] for row in rows] == [
        "store",
        "repeat",
        "update",
        "search",
        "delete",
        "clear",
    ]
    assert rows[3]["served"] == [
        {"id": memory_id, "version": 2, "status": "active", "layer": "durable"}
    ]
    assert (rows[4]["memory_id"], rows[4]["actor"]) == (memory_id, user.id)
    assert len({row["credential_id"] for row in rows}) == 3
    assert rows[0]["client"].startswith("python-httpx")
    assert "Whispered" not in json.dumps(rows)
    assert user.server.files_holding("Whispered question") == []


def test_a_search_lists_ten_results_and_the_total(user):
    user.store_all(filler(40))
    hits = user.search("the committee and the budget", limit=15)
    (row,) = trail(user, limit=1)["items"]
    assert [each["id"] for each in row["served"]] == [hit["id"] for hit in hits[:10]]
    assert row["total"] == 15


def test_only_the_owner_reads_it_in_pages(user):
    ids = user.store_all(filler(5))
    assert user.request("GET", "/v1/audit").status_code == 403
    first = trail(user, limit=3)
    rest = trail(user, limit=3, cursor=first["next_cursor"])
    assert [row["memory_id"] for row in first["items"] + rest["items"]] == ids[::-1]
    assert rest["next_cursor"] is None


@pytest.mark.anyio
@pytest.mark.parametrize(
    "way", [("mcp", "http", "auto"), ("mcp", "http", "legacy"), ("sse", "sse", "legacy")]
)
async def test_an_mcp_client_is_recorded_by_its_own_name(user, way):
    async with connect(user, "url", *way) as client:
        await client.call_tool("store_memory", {"content": "Likes kale"})
    assert trail(user)["items"][0]["client"] == "Tëst client"


def test_a_search_does_not_wait_for_a_writer(services, new_scope):
    scope = new_scope()
    store_memory(services, scope, NewMemory(content="Likes kale"))
    with services.database.write():
        assert search_memories(services, scope, Search(query="kale")).results


def test_rows_survive_a_stop_and_old_ones_are_pruned(tmp_path):
    with Server(tmp_path, audit_days=7) as server:
        user = server.new_user()
        user.store("Likes kale")
        user.search("kale")
        server.stop()
        with closing(sqlite3.connect(server.data_dir / "keepwell.db")) as database, database:
            days_back = "CASE action WHEN 'store' THEN 8 ELSE 6 END"
            database.execute(f"UPDATE audit SET at = at - 86400000000 * {days_back}")
        server.start()
        assert wait_for(lambda: [row["action"] for row in trail(user)["items"]] == ["search"])
