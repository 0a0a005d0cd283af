"""Requests whose body, if it is no JSON object, is refused in plain words."""

from typing import Any, override

from litestar import Request
from litestar.exceptions import SerializationException

from keepwell_tenants.errors import InvalidInputError

NOT_AN_OBJECT = "body: must be a JSON object, in UTF-8."


class JsonRequest(Request[Any, Any, Any]):
    @override
    async def json(self) -> Any:
        try:
            value = await super().json()
        except SerializationException, RecursionError:
            raise InvalidInputError(NOT_AN_OBJECT) from None
        if not isinstance(value, dict):
            raise InvalidInputError(NOT_AN_OBJECT)
        return value
