import json

from tests.harness import text_of


def test_search_and_fetch_have_the_shapes_of_a_connector(server, user):
    memory_id = user.store("My bike has 28 mm tyres.", namespace="cycling")
    found, fetched = user.tool("search", query="tyre size"), user.tool("fetch", id=memory_id)
    cited = {
        "id": memory_id,
        "title": "My bike has 28 mm tyres.",
        "url": f"{server.url}/v1/memories/{memory_id}",
    }
    assert found["structuredContent"] == {"results": [cited]}
    document = fetched["structuredContent"]
    assert document == cited | {
        "text": "My bike has 28 mm tyres.",
        "metadata": document["metadata"],
    }
    for result in (found, fetched):
        assert [json.loads(text_of(result))] * len(result["content"]) == [
            result["structuredContent"]
        ]
