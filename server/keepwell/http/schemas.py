"""A model's JSON Schema in its plainest form, which every client and language model accepts."""

from typing import Any

from pydantic import BaseModel

_KEPT = ("type", "enum", "description", "default", "minimum", "maximum")


def plain_schema(model: type[BaseModel]) -> dict[str, Any]:
    """No references, unions or titles. A field that may be null is simply optional."""
    schema = model.model_json_schema()
    properties = {
        name: _plain(field, schema.get("$defs", {})) for name, field in schema["properties"].items()
    }
    required = [
        name for name in schema.get("required", ()) if "anyOf" not in schema["properties"][name]
    ]
    return {"type": "object", "properties": properties, "required": required}


def _plain(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in field:
        field = field["anyOf"][0] | field
    if "$ref" in field:
        definition = definitions[field["$ref"].rpartition("/")[2]]
        field = {name: definition.get(name) for name in ("type", "enum")} | field
    plain = {name: field[name] for name in _KEPT if field.get(name) is not None}
    return plain | {"items": _plain(field["items"], definitions)} if "items" in field else plain
