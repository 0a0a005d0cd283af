"""Checking a request against the limits, before any work is done for it."""

import json
from typing import Any

from keepwell.limits import Limits
from keepwell.memories.fields import Input
from keepwell_tenants.errors import InvalidInputError

_LENGTH_LIMITS = {
    "content": "max_memory_chars",
    "query": "max_query_chars",
    "namespace": "max_namespace_chars",
    "key": "max_key_chars",
    "author": "max_key_chars",
    "session": "max_key_chars",
}


def check_sizes(limits: Limits, request: Input, prefix: str = "") -> None:
    for name in request.model_fields_set:
        value, field = getattr(request, name), prefix + name
        if value is None:
            continue
        if setting := _LENGTH_LIMITS.get(name):
            limits.check(setting, field, len(value), "characters")
        elif name == "namespaces":
            limits.check("max_namespace_chars", field, max(map(len, value)), "characters")
        elif name == "tags":
            limits.check("max_tags", field, len(value), "tags")
            limits.check("max_tag_chars", field, max(map(len, value), default=0), "characters")
        elif name == "metadata":
            limits.check("max_metadata_depth", field, _depth(value), "levels")
            try:
                size = len(metadata_json(value).encode())
            except ValueError:
                raise InvalidInputError(
                    f"{field}: must be JSON, without NaN or halves of surrogate pairs."
                ) from None
            limits.check("max_metadata_bytes", field, size, "bytes")


def metadata_json(metadata: dict[str, Any]) -> str:
    return json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]
    return depth
