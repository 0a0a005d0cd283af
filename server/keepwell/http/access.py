"""The guard on every route. A route needs a user's credential unless it says otherwise."""

from dataclasses import replace
from enum import StrEnum

from litestar.handlers import BaseRouteHandler

from keepwell.http.context import Caller, Connection, Runtime, runtime_of
from keepwell.memories.fields import Input, Namespace
from keepwell.memories.intake import admitted
from keepwell_tenants import admin_key
from keepwell_tenants.errors import NotFoundError, UnauthenticatedError
from keepwell_tenants.scope import Scope
from keepwell_tenants.secret import SecretKind


class Access(StrEnum):
    PUBLIC = "public"
    ADMIN = "admin"
    USER = "user"


PUBLIC = {"access": Access.PUBLIC}
ADMIN = {"access": Access.ADMIN}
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
            await _check_admin(runtime, connection)
        case Access.USER:
            scope = await _identify(runtime, connection)
            if not handler.opt.get("meters_itself"):
                runtime.allowance.spend(scope)
            if handler.opt.get("has_home") and (name := connection.query_params.get("namespace")):
                home = admitted(runtime.services.settings, _Home(namespace=name)).namespace
                scope = replace(scope, home=home)
            agent = connection.headers.get("user-agent")
            connection.scope["state"]["caller"] = Caller(runtime, scope).calling_itself(agent)


def _bearer(connection: Connection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise UnauthenticatedError("Send a key in the header 'Authorization: Bearer <key>'.")
    return token.strip()


async def _identify(runtime: Runtime, connection: Connection) -> Scope:
    async def check(kind: SecretKind, secret: str) -> Scope | None:
        known = authenticator.recall(kind, secret)
        return known or await runtime.workers.run(authenticator.check, kind, secret)

    authenticator = runtime.services.authenticator
    if user_id := connection.path_params.get("user_id"):
        if scope := await check(SecretKind.URL, user_id):
            return scope
        raise NotFoundError("There is nothing at this URL. Check that it was copied whole.")
    if scope := await check(SecretKind.KEY, _bearer(connection)):
        return scope
    raise UnauthenticatedError("That key is not valid.")


async def _check_admin(runtime: Runtime, connection: Connection) -> None:
    setting = runtime.services.settings.admin_key
    configured = setting.get_secret_value() if setting else None
    database, key = runtime.services.database, _bearer(connection)
    if not await runtime.workers.run(admin_key.verify, database, configured, key):
        raise UnauthenticatedError("That is not the admin key.")
