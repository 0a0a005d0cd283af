"""Every exception as a status and a sentence that is safe to show."""

import logging
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from litestar import Response
from litestar.exceptions import HTTPException, ValidationException
from pydantic import BaseModel, ValidationError

from keepwell.http.context import HttpRequest, server_url
from keepwell.http.request import NOT_AN_OBJECT
from keepwell_infra.errors import PartError
from keepwell_tenants import errors

log = logging.getLogger(__name__)

PROBLEM_JSON = "application/problem+json"

_STATUSES: dict[type[Exception], HTTPStatus] = {
    errors.InvalidInputError: HTTPStatus.BAD_REQUEST,
    errors.UnauthenticatedError: HTTPStatus.UNAUTHORIZED,
    errors.ForbiddenError: HTTPStatus.FORBIDDEN,
    errors.NotFoundError: HTTPStatus.NOT_FOUND,
    errors.ConflictError: HTTPStatus.CONFLICT,
    errors.TooLargeError: HTTPStatus.CONTENT_TOO_LARGE,
    errors.RateLimitedError: HTTPStatus.TOO_MANY_REQUESTS,
    errors.OverloadedError: HTTPStatus.SERVICE_UNAVAILABLE,
}
_FAULTS_SHOWN = 5
_FIELD_CHARS = 80


class Problem(BaseModel):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


@dataclass(frozen=True, slots=True)
class Failure:
    status: HTTPStatus
    message: str
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def problem(self) -> Problem:
        return Problem(title=self.status.phrase, status=self.status, detail=self.message)

    def response(self, body: Any, media_type: str = "application/json") -> Response[Any]:
        return Response(body, status_code=self.status, headers=self.headers, media_type=media_type)


def describe(error: Exception, request: HttpRequest | None = None) -> Failure:
    match error:
        case errors.RefusalError():
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            return Failure(status, str(error), _headers(error, request))
        case ValidationError():
            return _invalid((".".join(map(str, e["loc"])), e["msg"]) for e in error.errors())
        case ValidationException(extra=[{"key": "data", "message": "'data'"}]):  # No body at all.
            return Failure(HTTPStatus.BAD_REQUEST, NOT_AN_OBJECT)
        case ValidationException(extra=list(faults)):
            return _invalid((fault.get("key", ""), fault["message"]) for fault in faults)
        case HTTPException() if error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
            return Failure(HTTPStatus(error.status_code), error.detail, error.headers or {})
        case PartError():
            log.error("%s", error, exc_info=error)
            return Failure(HTTPStatus.SERVICE_UNAVAILABLE, f"{error} Try again shortly.")
    reference = secrets.token_hex(4)
    log.error("Unexpected error, reference %s", reference, exc_info=error)
    return Failure(
        HTTPStatus.INTERNAL_SERVER_ERROR,
        f"The server failed unexpectedly. Its log has the details under reference {reference}.",
    )


def problem_response(request: HttpRequest, error: Exception) -> Response[Any]:
    failure = describe(error, request)
    return failure.response(failure.problem.model_dump(), PROBLEM_JSON)


def _headers(error: errors.RefusalError, request: HttpRequest | None) -> dict[str, str]:
    match error:
        case errors.RateLimitedError():
            return {"Retry-After": str(error.retry_after)}
        case errors.OverloadedError():
            return {"Retry-After": "1"}
        case errors.UnauthenticatedError() if request:
            presented = "authorization" in request.headers
            return _challenge(request, "read write", "invalid_token" if presented else None)
        case errors.MissingPermissionError() if request:
            wanted = " ".join(dict.fromkeys(["read", "write", error.permission]))
            return _challenge(request, wanted, "insufficient_scope")
    return {}


def _challenge(request: HttpRequest, scope: str, fault: str | None) -> dict[str, str]:
    """Tells an OAuth client where to begin."""
    path = request.scope["path"]
    if "user_id" in request.path_params or path.startswith("/admin"):
        return {"WWW-Authenticate": "Bearer"}
    resource = {"/mcp": "/mcp", "/sse": "/sse", "/messages": "/sse"}.get(path, "")
    metadata = f"{quote(server_url(request), safe=':/[]%')}/.well-known/oauth-protected-resource"
    challenge = f'Bearer resource_metadata="{metadata}{resource}", scope="{scope}"'
    return {"WWW-Authenticate": f'{challenge}, error="{fault}"' if fault else challenge}


def _invalid(faults: Iterable[tuple[str, str]]) -> Failure:
    sentences = [_sentence(name, message) for name, message in faults]
    more = len(sentences) - _FAULTS_SHOWN
    shown = sentences[:_FAULTS_SHOWN] + ([f"And {more:,} more."] if more > 0 else [])
    return Failure(HTTPStatus.BAD_REQUEST, " ".join(shown))


def _sentence(name: str, message: str) -> str:
    message = message.removeprefix("Value error, ")
    message = message.replace("Extra inputs are not permitted", "there is no such field")
    printable = name[:_FIELD_CHARS].encode(errors="replace").decode()
    return f"{printable}: {message}." if name else f"{message}."
