"""The guard on every route. A route needs a user's credential unless it says otherwise."""

from dataclasses import replace
from enum import StrEnum

from litestar.handlers import BaseRouteHandler

from keepwell.http.context import Caller, Connection, runtime_of, server_url
from keepwell.memories.fields import Input, Namespace
from keepwell.memories.intake import admitted
from keepwell_tenants import admin_key
from keepwell_tenants.allowance import Attempt
from keepwell_tenants.errors import NotFoundError, UnauthenticatedError
from keepwell_tenants.scope import Scope
from keepwell_tenants.secret import SecretKind


class Access(StrEnum):
    PUBLIC = "public"
    ADMIN = "admin"
    USER = "user"
    BROWSER = "browser"
    """A session's cookie, which `web.browser` checks."""


PUBLIC = {"access": Access.PUBLIC}
ADMIN = {"access": Access.ADMIN}
BROWSER = {"access": Access.BROWSER}
HAS_HOME = {"has_home": True}
"""`?namespace=` gives the connection a home namespace."""
METERS_ITSELF = {"meters_itself": True}


class _Home(Input):
    namespace: Namespace


def access_of(handler: BaseRouteHandler) -> Access:
    return Access(handler.opt.get("access", Access.USER))


async def guard(connection: Connection, handler: BaseRouteHandler) -> None:
    runtime = runtime_of(connection)
    match access_of(handler):
        case Access.ADMIN:
            await _check_admin(connection)
        case Access.USER:
            scope = await identify(connection)
            if scope is None:
                spend_for_address(connection, "failed credentials")
                if "user_id" in connection.path_params:
                    raise NotFoundError("There is nothing at this URL. Was it copied whole?")
                raise UnauthenticatedError("That key or token is not valid.")
            if not handler.opt.get("meters_itself"):
                runtime.allowance.spend(scope)
            if handler.opt.get("has_home") and (name := connection.query_params.get("namespace")):
                home = admitted(runtime.services.settings, _Home(namespace=name)).namespace
                scope.require_namespace(home)
                scope = replace(scope, home=home)
            admit_caller(connection, scope)


def admit_caller(connection: Connection, scope: Scope) -> None:
    caller = Caller(runtime_of(connection), scope, server_url(connection))
    connection.scope["state"]["caller"] = caller.calling_itself(
        connection.headers.get("user-agent")
    )


async def identify(connection: Connection) -> Scope | None:
    if user_id := connection.path_params.get("user_id"):
        return await check_secret(connection, SecretKind.URL, user_id)
    secret = _bearer(connection)
    kind = SecretKind.ACCESS if secret.startswith(SecretKind.ACCESS.prefix) else SecretKind.KEY
    return await check_secret(connection, kind, secret)


async def check_secret(connection: Connection, kind: SecretKind, secret: str) -> Scope | None:
    runtime, url = runtime_of(connection), server_url(connection)
    authenticator = runtime.services.authenticator
    known = authenticator.recall(kind, secret, url)
    return known or await runtime.workers.run(authenticator.check, kind, secret, url)


def spend_for_address(connection: Connection, attempt: Attempt) -> None:
    """Uvicorn takes the address from forwarding headers only behind a trusted proxy."""
    address = connection.client.host if connection.client else ""
    runtime_of(connection).allowance.spend_for_address(address, attempt)


def _bearer(connection: Connection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise UnauthenticatedError("Send a key in the header 'Authorization: Bearer <key>'.")
    return token.strip()


async def _check_admin(connection: Connection) -> None:
    runtime = runtime_of(connection)
    setting = runtime.services.settings.admin_key
    configured = setting.get_secret_value() if setting else None
    database, key = runtime.services.database, _bearer(connection)
    if not await runtime.workers.run(admin_key.verify, database, configured, key):
        spend_for_address(connection, "failed credentials")
        raise UnauthenticatedError("That is not the admin key.")
