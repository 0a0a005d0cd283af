from http import HTTPStatus
from typing import Any

from litestar import Response, Router, get, post

from keepwell.accounts import authorizing
from keepwell.http.access import PUBLIC, spend_for_address
from keepwell.http.context import HttpRequest, runtime_of, server_url
from keepwell.http.failures import describe
from keepwell.http.oauth_requests import learn_client, oauth_message, read_form
from keepwell_tenants.errors import NotFoundError
from keepwell_tenants.oauth import registration
from keepwell_tenants.oauth.provider import RESOURCE_PATHS, Reply

_SERVER = "/.well-known/oauth-authorization-server"
_RESOURCE = "/.well-known/oauth-protected-resource"


@get([_SERVER, _SERVER + "/{issuer_path:path}"])
async def server_metadata(request: HttpRequest) -> dict[str, Any]:
    _path_after(request, _SERVER, ("",))
    return registration.server_metadata(server_url(request))


@get([_RESOURCE, _RESOURCE + "/{resource_path:path}"])
async def resource_metadata(request: HttpRequest) -> dict[str, Any]:
    path = _path_after(request, _RESOURCE, RESOURCE_PATHS)
    return registration.resource_metadata(server_url(request), path)


@post("/oauth/register")
async def register(request: HttpRequest) -> Response[Any]:
    spend_for_address(request, "registrations")
    run, metadata = runtime_of(request).run, await request.json()
    return _response(await run(authorizing.register_client, server_url(request), metadata))


@post("/oauth/token")
async def token(request: HttpRequest) -> Response[Any]:
    return await _answer(request, "token")


@post("/oauth/revoke")
async def revoke(request: HttpRequest) -> Response[Any]:
    return await _answer(request, "revocation")


@post("/oauth/device")
async def device_authorization(request: HttpRequest) -> Response[Any]:
    spend_for_address(request, "registrations")
    await learn_client(request, await read_form(request))
    return await _answer(request, "device_authorization")


async def _answer(request: HttpRequest, endpoint: str) -> Response[Any]:
    message = oauth_message(request, await read_form(request))
    reply = await runtime_of(request).run(authorizing.answer_endpoint, endpoint, message)
    if isinstance(reply.body, dict) and reply.body.get("error") in (
        "invalid_client",
        "invalid_grant",
    ):
        spend_for_address(request, "failed credentials")
    return _response(reply)


def _path_after(request: HttpRequest, start: str, known: tuple[str, ...]) -> str:
    """A secret URL needs no OAuth, so it has no metadata."""
    prefix = runtime_of(request).services.settings.path_prefix
    path = request.scope["path"].removeprefix(start).removeprefix(prefix)
    if path not in known:
        raise NotFoundError("There is no such resource.")
    return path


def _response(reply: Reply) -> Response[Any]:
    headers = {name: value for name, value in reply.headers.items() if name != "Content-Type"}
    return Response(reply.body, status_code=reply.status, headers=headers)


def _failure(_request: HttpRequest, error: Exception) -> Response[Any]:
    failure = describe(error)
    passing = failure.status >= HTTPStatus.TOO_MANY_REQUESTS
    code = "temporarily_unavailable" if passing else "invalid_request"
    return failure.response({"error": code, "error_description": failure.message})


router = Router(
    "/",
    route_handlers=[
        server_metadata,
        resource_metadata,
        register,
        token,
        revoke,
        device_authorization,
    ],
    exception_handlers={Exception: _failure},
    opt=PUBLIC,
    include_in_schema=False,
)
