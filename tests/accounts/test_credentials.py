from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import ok, wait_for
from tests.mcp.streams import open_stream


def listed(user):
    return {each["id"]: each for each in user.manage("GET", "/credentials")["items"]}


def test_the_list_has_names_and_last_uses_but_no_secrets(user):
    laptop = user.limited(name="Laptop")
    laptop.listed()
    url, key = (listed(user)[each] for each in laptop.credential_ids)
    assert (url["name"], url["last_used_at"], bool(key["last_used_at"])) == ("Laptop", None, True)
    assert "kw" not in str(listed(user))


@pytest.mark.parametrize(
    "end",
    [
        lambda user, url: user.manage("DELETE", f"/credentials/{url}"),
        lambda user, url: user.manage("POST", f"/credentials/{url}/rotate"),
        lambda user, _: ok(
            user.server.admin("PATCH", f"/tenants/{user.id}", json={"suspended": True})
        ),
        lambda user, _: user.manage("DELETE", "/account?confirm=true"),
    ],
    ids=["revoke", "rotate", "suspend", "delete"],
)
def test_an_ending_holds_at_once_and_closes_streams(user, end):
    laptop = user.limited()
    with open_stream(laptop, timeout=5) as stream:
        end(user, laptop.credential_ids[0])
        assert laptop.rpc("ping").status_code in (403, 404)
        assert not any(line.startswith("data") for line in stream.lines)  # And it ends.


def test_rotation_keeps_the_terms_and_spares_other_streams(user):
    reader = user.limited(permissions=["read"])
    with open_stream(user) as stream:
        secret = user.manage("POST", f"/credentials/{reader.credential_ids[0]}/rotate")["secret"]
        assert stream.ask("ping")["result"] == {}
    assert "'write' permission" in replace(user, user_id=secret).refusal(
        "store_memory", content="a"
    )


def test_new_limits_hold_at_once(user):
    laptop = user.limited()
    assert laptop.rpc("ping").status_code == 200
    user.manage(
        "PATCH", f"/credentials/{laptop.credential_ids[0]}", toolset="chatgpt", permissions=["read"]
    )
    assert [tool["name"] for tool in ok(laptop.rpc("tools/list"))["result"]["tools"]] == [
        "search",
        "fetch",
    ]
    assert laptop.refusal("store_memory", content="a")


def test_a_credential_expires(user):
    brief = user.limited(expires_at=(datetime.now(UTC) + timedelta(seconds=1.5)).isoformat())
    assert brief.listed() == []
    assert wait_for(lambda: brief.request("GET", "/v1/memories").status_code == 401)


def test_a_namespace_limit_covers_defaults_moves_and_history(user):
    memory_id = user.store("Once private", namespace="diary")
    user.edit(memory_id, content="Now for the shop", namespace="shop")
    shop = user.limited(namespaces=["shop"])
    assert shop.save("Uses pnpm")["namespace"] == "shop"
    assert [
        v["version"] for v in ok(shop.request("GET", f"/v1/memories/{memory_id}/history"))["items"]
    ] == [2]
    assert "not found" in shop.refusal(
        "update_memory", id=memory_id, restore_version=1, namespace="shop"
    )
    for elsewhere in ("", "diary"):
        assert "limited to" in shop.refusal("update_memory", id=memory_id, namespace=elsewhere)
        assert "limited to" in shop.refusal("store_memory", content="a", namespace=elsewhere)
        assert "limited to" in shop.refusal("retrieve_memory", query="a", namespace=elsewhere)
    assert shop.rpc("ping", ending="mcp?namespace=diary").status_code == 403


def test_a_limited_credential_s_search_leaves_the_index_whole(user):
    user.store("Keeps bees", session="s")
    assert user.limited(namespaces=["shop"]).found("bees") == []
    assert user.found("bees") == ["Keeps bees"]


def test_a_credential_that_only_writes_learns_nothing(user):
    user.store("We deploy on Tuesdays")
    writer = user.limited(permissions=["write"])
    assert writer.save("We deploy on Thursdays")["similar"] == []
    assert "'read' permission" in writer.refusal("retrieve_memory", query="deploy")


def test_nothing_exceeds_the_credential_that_made_it(user):
    terms = {"permissions": ["read", "manage"], "expires_at": "2999-01-01"}
    lesser = user.manage("POST", "/credentials", **terms)
    owner_key = next(each for each in listed(user).values() if each["name"] == "Owner key")
    for method, path, body in [
        ("POST", "", terms | {"permissions": ["write"]}),
        ("POST", "", terms | {"expires_at": None}),
        ("PATCH", f"/{lesser['id']}", {"expires_at": None}),
        ("POST", f"/{owner_key['id']}/rotate", None),
    ]:
        assert (
            user.request(method, f"/v1/credentials{path}", lesser["secret"], json=body).status_code
            == 403
        )


@pytest.mark.parametrize(
    "terms",
    [
        {"kind": "url", "permissions": ["clear"]},
        {"permissions": ["manage"], "namespaces": ["a"]},
        {"permissions": []},
        {"namespaces": []},
        {"expires_at": "2020-01-01"},
    ],
)
def test_terms_that_make_no_sense(user, terms):
    assert user.request("POST", "/v1/credentials", user.owner_key, json=terms).status_code == 400


def test_deleting_the_account_erases_it_and_the_teams_that_it_alone_was_in(server, user):
    other = server.new_user()
    alone, shared = user.new_team("Alone"), user.new_team("Shared", writer=other)
    user.store("Marmalade diary")
    user.store("Marmalade draft", team=alone)
    user.store("Stays with the team", team=shared)
    statuses = [
        user.request("DELETE", f"/v1/account{q}", user.owner_key).status_code
        for q in ("", "?confirm=true")
    ]
    assert statuses == [400, 409]
    user.manage("PATCH", f"/teams/{shared}/members/{other.id}", role="owner")
    user.manage("DELETE", "/account?confirm=true")
    assert server.files_holding("Marmalade") == []
    assert other.listed(team=shared) == ["Stays with the team"]


def test_the_only_owner_key_cannot_be_lost_by_accident(user):
    (key,) = (each for each in listed(user).values() if each["name"] == "Owner key")
    path = f"/v1/credentials/{key['id']}"
    for method, body in [("DELETE", None), ("PATCH", {"permissions": ["read"]})]:
        assert user.request(method, path, user.owner_key, json=body).status_code == 409
    user.manage("POST", "/credentials", permissions=key["permissions"])
    user.manage("DELETE", f"/credentials/{key['id']}")


def test_a_key_that_only_manages_reaches_no_memory_through_a_team(user):
    team = f"/v1/teams/{user.new_team()}"
    key = user.manage("POST", "/credentials", permissions=["manage"])["secret"]
    assert user.request("DELETE", team, key).status_code == 403
    assert (
        user.request("POST", f"{team}/invitations", key, json={"role": "reader"}).status_code == 403
    )


@pytest.mark.usefixtures("signed_in")
def test_a_session_s_terms_cannot_be_changed(user):
    (session,) = (each for each in listed(user).values() if each["kind"] == "session")
    path = f"/v1/credentials/{session['id']}"
    assert user.request("PATCH", path, user.owner_key, json={"expires_at": None}).status_code == 400


def test_scores_tell_nothing_of_the_words_in_hidden_namespaces(user):
    user.store("I take sertraline", namespace="health")
    user.store("A note on quince", namespace="b")
    limited = user.limited(namespaces=["a", "b"])
    options = {"mode": "keyword", "automatic": True}
    held, absent = (
        limited.search(f"quince {word}", **options) for word in ("sertraline", "fluoxetine")
    )
    assert held[0]["score"] == absent[0]["score"]
    assert len(limited.call("search", query="quince")["results"]) == 1
