"""The OpenAPI specification, made from the routes."""

from typing import Any

from litestar import Litestar
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme

from keepwell import __version__
from keepwell.http.failures import PROBLEM_JSON, Problem

_PROBLEM = {
    "description": "A refusal or a failure. `detail` says why.",
    "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}
_MCP_MEMORY_ERROR = {"description": '`{"success": false, "error": "…"}`'}

CONFIG = OpenAPIConfig(
    title="Keepwell",
    version=__version__,
    description="The REST interface of Keepwell. Its MCP endpoints are not described here.",
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, _method, _path: handler.handler_name,
    components=Components(
        security_schemes={
            "key": SecurityScheme("http", "A user's `api_key` or `owner_key`.", scheme="bearer"),
            "admin_key": SecurityScheme("http", "The operator's key.", scheme="bearer"),
        }
    ),
)


def specification(routes: Any) -> dict[str, Any]:
    document = Litestar(routes, openapi_config=CONFIG, logging_config=None).openapi_schema
    schema: dict[str, Any] = document.to_schema()
    schema["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            # Litestar documents its own error shape, which we never send.
            operation["responses"].pop("400", None)
            by_url = path.startswith("/{user_id}")
            operation["responses"]["default"] = _MCP_MEMORY_ERROR if by_url else _PROBLEM
    return schema
