from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.harness import ok, text_of, wait_for
from tests.samples import NOTES


def now():
    return datetime.now(UTC).isoformat()


def history(user, memory_id, **parameters):
    return ok(user.request("GET", f"/v1/memories/{memory_id}/history", params=parameters))


def test_a_superseded_fact_leaves_search_and_stays_in_history_with_its_dates(user):
    memory_id = user.store("My editor is Vim", key="editor")
    user.store("My editor is Zed", replaces=memory_id)
    assert user.found("my editor") == ["My editor is Zed"]
    zed, vim = history(user, memory_id)["items"]
    assert (vim["content"], vim["version"], zed["version"]) == ("My editor is Vim", 1, 2)
    assert vim["valid_from"] < vim["valid_to"] == zed["valid_from"]
    assert zed["valid_to"] is None
    result = user.tool("get_memories", keys=["editor"], ids=["nope"])
    assert "Version 1, " in text_of(result)
    assert result["structuredContent"]["memories"][0]["history"][0]["content"] == "My editor is Vim"
    assert result["structuredContent"]["not_found"] == ["nope"]


def test_history_is_paged(user):
    for number in range(5):
        memory_id = user.store(f"Count {number}", key="count")
    first = history(user, memory_id, limit=3)
    rest = history(user, memory_id, limit=3, cursor=first["next_cursor"])
    assert [each["version"] for each in first["items"] + rest["items"]] == [5, 4, 3, 2, 1]
    assert rest["next_cursor"] is None


def test_any_version_can_be_restored(user):
    memory_id = user.store("Plays the oboe", tags=["music"])
    user.edit(memory_id, content="Keeps bees", tags=["garden"])
    assert user.call("update_memory", id=memory_id, restore_version=1)["version"] == 3
    assert user.found("instrument", tags=["music"]) == ["Plays the oboe"]
    assert "versions 1 to 3" in user.refusal("update_memory", id=memory_id, restore_version=4)


def test_of_several_edits_that_expect_one_version_only_one_succeeds(user):
    path = f"/v1/memories/{user.store('Draft')}"

    def edit(number):
        body = {"content": f"Draft {number}", "expected_version": 1}
        return user.request("PATCH", path, json=body).status_code

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(edit, range(6))) == [200] + [409] * 5


def test_as_of_finds_what_was_believed_then_whatever_its_wording(user):
    before_all = now()
    memory_id, *_ = user.store_all(["Commutes by bicycle", *NOTES])
    then = now()
    user.edit(memory_id, content="Retired to a houseboat", namespace="moved")
    user.store("Sold the bicycle")
    assert user.found("bicycle commute", as_of=then)[0] == "Commutes by bicycle"
    assert "Sold the bicycle" not in user.found("bicycle", as_of=then)
    assert "Commutes by bicycle" not in user.found("bicycle commute", namespace="*")
    assert user.found("houseboat", as_of=then, namespace="*", mode="keyword") == []
    assert user.listed(as_of=then)[-1] == "Commutes by bicycle"
    assert user.found("bicycle", as_of=before_all) == []
    assert user.found("bicycle", as_of=then[:10], mode="keyword") == [
        "Sold the bicycle"
    ]  # Day's end.


def test_a_memory_expires_by_itself_and_as_of_still_finds_it(user):
    user.store("Warm-up")
    user.store("On call tonight", expires_at=(datetime.now(UTC) + timedelta(seconds=1)).isoformat())
    then = now()
    wait_for(lambda: user.found("on call", mode="keyword") == [])
    assert user.found("on call", as_of=then, mode="keyword") == ["On call tonight"]


def test_get_memories_gives_a_long_text_whole(user):
    text = "Nothing much happened today. " * 300
    assert user.call("get_memories", ids=[user.store(text)])["memories"][0]["content"] == text
