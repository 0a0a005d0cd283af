import json

import jsonschema

from tests import generated
from tests.harness import ROOT


def test_the_generated_files_are_current():
    stale = [
        path
        for path, text in generated.files().items()
        if (ROOT / path).read_text(encoding="utf-8") != text
    ]
    assert not stale, "run: uv run python -m tests.generated"


def test_real_replies_fit_the_specification(user):
    document = json.loads((ROOT / "openapi/keepwell.json").read_text())
    for method, path, body in [
        ("post", "/v1/memories", {"content": "Likes tea", "tags": ["a"]}),
        ("get", "/v1/memories", None),
        ("post", "/v1/search", {"query": "tea", "explain": True}),
        ("post", "/v1/search", {"query": ""}),
        ("get", "/ready", None),
    ]:
        reply = user.request(method, path, json=body)
        responses = document["paths"][path][method]["responses"]
        content = responses.get(str(reply.status_code), responses["default"])["content"]
        schema = content[reply.headers["content-type"]]["schema"]
        jsonschema.validate(reply.json(), schema | {"components": document["components"]})
