from types import SimpleNamespace

import pytest

from tests.harness import ok, text_of


@pytest.fixture
def crew(server):
    owner, writer, reader = (server.new_user(name) for name in ("Ana", "Ben", "Cy"))
    team = owner.new_team("Platform", writer=writer, reader=reader)
    return SimpleNamespace(owner=owner, writer=writer, reader=reader, team=team)


def test_one_search_covers_own_and_team_memories_and_says_whose(crew):
    shared = crew.writer.store("We deploy on Tuesdays", team="platform", author="Ana")
    crew.reader.store("I deploy my blog on Sundays")
    hits = {hit["content"]: hit for hit in crew.reader.search("when do we deploy")}
    theirs = {
        "team": crew.team,
        "team_name": "Platform",
        "author": "Ben",
        "author_id": crew.writer.id,
    }
    assert hits["We deploy on Tuesdays"].items() >= theirs.items()
    assert hits["I deploy my blog on Sundays"]["team"] is None
    assert "team: Platform" in text_of(crew.reader.tool("retrieve_memory", query="deploy"))
    assert crew.reader.found("deploy", team=crew.team) == [crew.reader.get(shared)["content"]]
    assert crew.reader.found("deploy", team="") == ["I deploy my blog on Sundays"]


def test_a_personal_memory_outranks_a_near_equal_team_one_for_that_person_only(crew):
    crew.writer.store("Indent code with tabs")
    crew.owner.store("Indent code with spaces", team=crew.team)
    assert crew.writer.found("how should code be indented") == [
        "Indent code with tabs",
        "Indent code with spaces",
    ]
    assert crew.owner.found("how should code be indented") == ["Indent code with spaces"]


def test_writes_are_personal_unless_a_team_is_given(crew):
    shared = crew.owner.store("Port 1", key="port", team=crew.team)
    assert crew.writer.store("Port 2", key="port") != shared
    assert "No memory" in crew.writer.refusal("store_memory", content="Private", replaces=shared)
    mixed = {"memories": [{"content": "a"}, {"content": "b", "team": crew.team}]}
    assert crew.writer.request("POST", "/v1/memories/batch", json=mixed).status_code == 400
    assert crew.owner.listed(team=crew.team) == ["Port 1"]


def test_the_author_is_whoever_wrote_the_text(crew):
    shared = crew.owner.store("Port 1", key="port", team=crew.team)
    crew.writer.edit(shared, tags=["ops"], author="Someone else")
    assert crew.owner.get(shared)["author"] == "Ana"
    crew.writer.call("update_memory", key="port", team="Platform", content="Port 2")
    assert crew.owner.get(shared)["author"] == "Ben"


def test_what_each_role_may_do(crew):
    shared, team = crew.owner.store("Port 1", team=crew.team), f"/v1/teams/{crew.team}"
    for tool, arguments in [
        ("store_memory", {"content": "a", "team": crew.team}),
        ("update_memory", {"id": shared, "content": "a"}),
        ("delete_memory", {"id": shared}),
    ]:
        assert "reader" in crew.reader.refusal(tool, **arguments)
    for method, path, body in [
        ("POST", "/v1/memories/clear", {"confirm": True, "team": crew.team}),
        ("GET", f"/v1/audit?team={crew.team}", None),
        ("POST", f"{team}/invitations", {}),
        ("PATCH", f"{team}/members/{crew.writer.id}", {"role": "owner"}),
        ("DELETE", f"{team}/members/{crew.reader.id}", None),
        ("DELETE", team, None),
    ]:
        assert (
            crew.writer.request(method, path, crew.writer.owner_key, json=body).status_code == 403
        )
    crew.writer.delete(shared)


def test_a_team_s_owner_reaches_no_personal_memory(crew):
    private = crew.writer.store("I deploy my blog on Sundays")
    shared = crew.writer.store("We deploy on Tuesdays", team=crew.team)
    crew.writer.search("deploy")
    assert crew.owner.found("deploy", namespace="*") == ["We deploy on Tuesdays"]
    assert crew.owner.request("GET", f"/v1/memories/{private}").status_code == 404
    assert "no such team" in crew.owner.refusal("list_memories", team=crew.writer.id)
    trail = crew.owner.manage("GET", f"/audit?team={crew.team}")["items"]
    (row,) = (row for row in trail if row["action"] == "search" and row["actor"] == crew.writer.id)
    assert ([each["id"] for each in row["served"]], row["total"]) == ([shared], 1)
    assert private not in str(trail)


def test_leaving_demotion_and_deletion_hold_at_once(server, crew):
    crew.writer.store("Quince release notes", team=crew.team)
    assert crew.reader.found("quince")
    crew.reader.manage("DELETE", f"/teams/{crew.team}/members/{crew.reader.id}")
    assert crew.reader.found("quince") == []
    crew.owner.manage("PATCH", f"/teams/{crew.team}/members/{crew.writer.id}", role="reader")
    assert crew.writer.refusal("store_memory", content="a", team=crew.team)
    crew.owner.manage("DELETE", f"/teams/{crew.team}")
    assert crew.writer.found("quince") == ok(crew.writer.request("GET", "/v1/teams"))["items"] == []
    assert server.files_holding("Quince") == []


def test_a_team_keeps_an_owner_and_takes_no_one_uninvited(user, crew):
    members = f"/v1/teams/{crew.team}/members"
    assert (
        crew.owner.request("DELETE", f"{members}/{crew.owner.id}", crew.owner.owner_key).status_code
        == 409
    )
    assert (
        crew.owner.request(
            "PATCH", f"{members}/{user.id}", crew.owner.owner_key, json={}
        ).status_code
        == 404
    )


def test_an_invitation_works_once_and_ends_with_its_sender_s_ownership(
    server, user, signed_in, crew
):
    def accept(person, invitation):
        return person.request(
            "POST", "/v1/invitations/accept", person.owner_key, json={"code": invitation["code"]}
        )

    used, withdrawn, kept = (
        crew.owner.manage("POST", f"/teams/{crew.team}/invitations", role="owner") for _ in range(3)
    )
    assert "Join Platform?" in signed_in.get(used["url"]).text
    assert signed_in.submit(used["url"]).status_code == 303
    user.manage("DELETE", f"/teams/{crew.team}/invitations/{withdrawn['id']}")
    assert [accept(server.new_user(), each).status_code for each in (used, withdrawn)] == [404, 404]
    user.manage("DELETE", f"/teams/{crew.team}/members/{crew.owner.id}")
    assert accept(crew.owner, kept).status_code == 404


def test_a_team_is_no_way_round_a_quota_or_a_suspension(server, user):
    ok(server.admin("PATCH", f"/tenants/{user.id}", json={"max_memories": 0}))
    team = user.new_team()
    assert "limit of 0 memories" in user.refusal("store_memory", content="a", team=team)
    url = user.manage("POST", f"/teams/{team}/invitations", role="owner")["url"]
    assert server.http.get(url).status_code == 200
    ok(server.admin("PATCH", f"/tenants/{user.id}", json={"suspended": True}))
    assert server.http.get(url).status_code == 404
