from tests.samples import filler


def test_list_edit_and_delete(server, user):
    url = user.url("memories")
    assert server.http.get(url).json() == {"success": True, "memories": []}
    old, new = user.store("Older"), user.store("Newer", namespace="shop")
    assert server.http.put(f"{url}/{old}", json={"content": " Likes kale "}).json() == {
        "success": True
    }
    assert user.found("kale") == ["Likes kale"]
    listed = [{"id": new, "content": "Newer"}, {"id": old, "content": "Likes kale"}]
    assert server.http.get(url).json() == {"success": True, "memories": listed}
    assert server.http.delete(f"{url}/{old}").json() == {"success": True}
    assert user.listed(namespace="*") == ["Newer"]


def test_errors_have_its_shape(server, user):
    url = f"{user.url('memories')}/{user.store('A note')}"
    replies = [
        server.http.put(url, json={"content": " "}),
        server.http.put(url, content=b"{"),
        server.http.put(url + "0", json={"content": "a"}),
        server.http.delete(url + "0"),
    ]
    assert [reply.status_code for reply in replies] == [400, 400, 404, 404]
    assert all(reply.json()["success"] is False and reply.json()["error"] for reply in replies)


def test_the_list_has_no_pages(server, user):
    ids = user.store_all(filler(450))
    assert [m["id"] for m in server.http.get(user.url("memories")).json()["memories"]] == ids[::-1]
