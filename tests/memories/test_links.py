from tests.harness import ok, text_of

TUESDAY, THURSDAY = "We deploy on Tuesdays", "We deploy on Thursdays"


def linked(user, memory_id):
    return [
        each["id"] for each in ok(user.request("GET", f"/v1/memories/{memory_id}/links"))["results"]
    ]


def test_similar_memories_are_linked_both_ways_within_their_namespace(user):
    elsewhere = {"content": THURSDAY, "namespace": "other"}
    turn = {"content": THURSDAY, "session": "s"}
    one, two, *others = user.store_all([TUESDAY, THURSDAY, "Likes kale", elsewhere, turn])
    assert (linked(user, one), linked(user, two)) == ([two], [one])
    assert [linked(user, other) for other in others] == [[], [], []]


def test_links_follow_edits_moves_expiry_and_deletes(user):
    one, two, kale = user.store_all([TUESDAY, THURSDAY, "Likes curly kale"])
    user.edit(two, content="Loves curly kale")
    assert (linked(user, one), linked(user, kale)) == ([], [two])
    user.edit(two, namespace="other")
    assert linked(user, kale) == []
    user.edit(two, namespace="")
    user.edit(two, expires_at="2020-01-01")
    assert linked(user, kale) == []
    user.edit(two, expires_at=None)
    assert linked(user, kale) == [two]
    user.delete(two)
    assert linked(user, kale) == []


def test_recall_s_tool_tells_an_unknown_key_from_no_links(user):
    user.store(TUESDAY, key="day")
    assert "no related" in text_of(user.tool("get_related_memories", key="day"))
    user.store_all([THURSDAY, "We deploy on Tuesdays at noon"])
    results = user.call("get_related_memories", key="day", relationship_type="similar", limit=5)[
        "results"
    ]
    assert len(results) == 2
    assert 1 > results[0]["strength"] >= results[1]["strength"] > 0.65
    assert "No memory with that key" in user.refusal("get_related_memories", key="night")


def test_stats(user):
    user.store("One", key="k", pinned=True)
    user.store("One again", key="k")
    user.store("Two", kind="decision", namespace="shop")
    user.store("Three", expires_at="2020-01-01")
    expected = {"total": 2, "expired": 1, "pinned": 1, "versions": 4}
    expected |= {"by_kind": {"fact": 1, "decision": 1}, "by_namespace": {"": 1, "shop": 1}}
    assert user.call("memory_stats") == ok(user.request("GET", "/v1/stats")) == expected
    assert user.call("memory_stats", namespace="shop")["total"] == 1


def test_the_full_toolset_lists_them(user):
    tools = ok(user.rpc("tools/list", ending="mcp?tools=full"))["result"]["tools"]
    added = {"get_memories", "get_related_memories", "memory_stats", "clear_memories"}
    assert {tool["name"] for tool in tools[5:]} == added
