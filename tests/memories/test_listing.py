from urllib.parse import quote

from tests.harness import text_of
from tests.samples import filler


def test_pages_cover_everything_once_even_while_memories_change(user):
    ids = user.store_all(filler(25))
    page = user.page(limit=10)
    seen = [item["id"] for item in page["items"]]
    assert (page["total"], quote(page["next_cursor"])) == (25, page["next_cursor"])
    user.edit(ids[0], content="Edited meanwhile")
    user.store("Added meanwhile")
    while page["next_cursor"]:
        page = user.page(limit=10, cursor=page["next_cursor"])
        seen += [item["id"] for item in page["items"]]
    assert seen == ids[::-1]


def test_namespaces_match_exactly(user):
    for namespace in ("app", "apple", "App", None):
        user.store(f"The build tool of {namespace}", namespace=namespace)
    for read in (user.listed, lambda **filters: user.found("build tool", **filters)):
        assert read(namespace="app") == ["The build tool of app"]
        assert read() == read(namespace="") == ["The build tool of None"]
        assert len(read(namespace="*")) == 4


def test_a_search_with_no_strong_hit_names_the_namespaces_that_have_one(user):
    user.store("The staging database listens on port 5433", namespace="shop")
    user.store("Drafts are written in Markdown", namespace="blog")
    assert user.answer("staging database port") == {"results": [], "other_namespaces": ["shop"]}
    assert "shop" in text_of(user.tool("retrieve_memory", query="staging database port"))
    assert user.answer("staging database port", namespace="blog")["other_namespaces"] == []


def test_a_home_namespace_takes_writes_and_is_read_with_the_global_one(user):
    home = "mcp?namespace=shop"
    user.store("Blog tests use tox", namespace="blog")
    user.call("store_memory", ending=home, content="Shop tests use pytest")
    user.call("store_memory", ending=home, content="Likes short tests", namespace="")
    assert user.listed(namespace="shop") == ["Shop tests use pytest"]
    for tool in ("retrieve_memory", "searchMCPMemory"):
        hits = user.call(tool, ending=home, query="tests")["results"]
        assert {hit["content"] for hit in hits} == {"Shop tests use pytest", "Likes short tests"}
