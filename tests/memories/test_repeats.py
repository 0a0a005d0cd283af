from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import text_of

PAST = "2020-01-01T00:00:00Z"


def test_ten_callers_at_once_make_one_memory(user):
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(user.save, ["Likes kale"] * 10))
    assert len({reply["id"] for reply in replies}) == 1
    assert sorted(reply["status"] for reply in replies) == ["created"] + ["unchanged"] * 9
    assert user.listed() == ["Likes kale"]


def test_space_line_ends_and_unicode_form_make_no_other_text(user):
    first, *others = user.store_all(["Café\nau lait", " Cafe\u0301\r\nau lait\n", "Café\nau lait"])
    assert others == [first, first]
    user.store("  Café\nau lait", tags=["drink"])
    assert user.search("café")[0]["passage"] == "Café\nau lait"


def test_a_repeat_applies_its_fields_and_keeps_the_others(user):
    memory_id = user.store("Likes kale", tags=["food"], importance=0.9)
    assert (
        user.store("Likes kale", pinned=True, key="kale") == user.store("Likes kale") == memory_id
    )
    expected = {"tags": ["food"], "importance": 0.9, "pinned": True, "key": "kale"}
    assert user.get(memory_id).items() >= expected.items()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"key": "a"}, {"key": "b"}),
        ({"occurred_at": "2026-01-01"}, {"occurred_at": "2026-01-02"}),
        ({"namespace": "a"}, {}),
        ({"session": "s"}, {"session": "s"}),
        ({"session": "s"}, {}),
    ],
)
def test_what_makes_another_memory(user, first, second):
    assert user.store("yes", **first) != user.store("yes", **second)


def test_a_similar_text_is_kept_and_its_neighbour_is_named(user):
    staging = user.store("Staging uses port 5433")
    user.store_all(["Likes kale", {"content": "Staging uses port 5433", "namespace": "other"}])
    result = user.tool("store_memory", content="Production uses port 5432")
    assert [each["id"] for each in result["structuredContent"]["similar"]] == [staging]
    assert f"Staging uses port 5433 [id: {staging}]" in text_of(result)
    assert len(user.listed()) == 3


@pytest.mark.parametrize(
    "bring_back",
    [
        lambda user, _: user.store("The shop is shut"),
        lambda user, memory_id: user.edit(memory_id, expires_at=None),
        lambda user, memory_id: user.edit(memory_id, expires_at="2999-01-01"),
        lambda user, memory_id: user.edit(memory_id, restore_version=1),
        lambda user, memory_id: user.call("update_memory", id=memory_id, expires_at=""),
    ],
)
def test_an_expired_memory_leaves_searches_and_lists_and_can_be_brought_back(user, bring_back):
    memory_id = user.store("The shop is shut", expires_at=PAST)
    assert user.found("shop") == user.listed() == []
    assert user.listed(include_expired=True) == ["The shop is shut"]
    bring_back(user, memory_id)
    assert [hit["id"] for hit in user.search("shop")] == [memory_id]
