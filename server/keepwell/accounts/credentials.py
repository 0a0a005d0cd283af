"""Listing, making, limiting, rotating and revoking credentials. All need `manage`."""

from dataclasses import asdict, fields
from typing import Any, Literal

from pydantic import BaseModel, Field

from keepwell.memories.fields import Input, Moment, Name, Namespace
from keepwell.memories.intake import admitted
from keepwell.services import Services
from keepwell_infra import clock
from keepwell_infra.sql import Connection
from keepwell_tenants import accounts, credentials
from keepwell_tenants.credentials import Credential, Terms
from keepwell_tenants.errors import ConflictError, ForbiddenError, InvalidInputError
from keepwell_tenants.scope import ASSISTANT, OPERATOR, OWNER, Permission, Scope
from keepwell_tenants.secret import SecretKind, hash_secret, new_secret

Toolset = Literal["core", "full", "chatgpt"]
_MAX_CREDENTIALS = 200
_FEW: dict[str, Any] = {"max_length": 100, "fail_fast": True}


class CredentialChange(Input):
    """Only the fields given change. `null` lifts a limit."""

    name: Name = Field("Unnamed", max_length=100)
    permissions: list[Permission] = Field(sorted(ASSISTANT), min_length=1, **_FEW)
    namespaces: list[Namespace] | None = Field(
        None, min_length=1, description='The only ones that it reaches. "" is global.', **_FEW
    )
    teams: list[Name] | None = Field(None, description="The only ones that it reaches.", **_FEW)
    toolset: Toolset | None = Field(None, description="What MCP lists by default.")
    expires_at: Moment = None


class NewCredential(CredentialChange):
    kind: Literal["url", "key"] = "key"


class IssuedCredential(Credential):
    secret: str = Field(description="Shown only here. For a URL, its secret segment.")


class Credentials(BaseModel):
    items: list[Credential]


def list_credentials(services: Services, scope: Scope) -> Credentials:
    scope.require(Permission.MANAGE)
    services.authenticator.save_last_uses()
    with services.database.read() as connection:
        return Credentials(items=credentials.all_of(connection, scope.actor_id))


def create_credential(services: Services, scope: Scope, request: NewCredential) -> IssuedCredential:
    scope.require(Permission.MANAGE)
    terms = Terms(**_columns(services, scope, request))
    _check(terms, request.kind, scope)
    with services.database.write() as connection:
        held = credentials.all_of(connection, scope.actor_id)
        if sum(each.kind in ("url", "key") for each in held) >= _MAX_CREDENTIALS:
            raise ForbiddenError(f"You have {_MAX_CREDENTIALS} URLs and keys. Revoke one first.")
        made, secret = credentials.issue(connection, scope.actor_id, request.kind, terms)
        issued = credentials.get(connection, scope.actor_id, made)
    return IssuedCredential(**dict(issued), secret=secret)


def change_credential(
    services: Services, scope: Scope, credential_id: str, change: CredentialChange
) -> Credential:
    scope.require(Permission.MANAGE)
    columns = _columns(services, scope, change)
    given = {name: columns[name] for name in change.model_fields_set}
    if not given:
        raise InvalidInputError("Give at least one field to change, such as name.")
    with services.authenticator.changing_access(scope.actor_id) as connection:
        current = credentials.get(connection, scope.actor_id, credential_id)
        if given.keys() != {"name"}:
            _check_not_stronger(current, scope)
            if current.kind == "session":
                raise InvalidInputError("A browser session can only be renamed or revoked.")
            if current.kind == "grant" and set(given.get("permissions", ())) - {
                *current.permissions
            }:
                raise InvalidInputError("permissions: an app gets more only by connecting again.")
            _check(Terms(**asdict(_terms_of(current)) | given), current.kind, scope)
        credentials.change(connection, scope.actor_id, credential_id, **given)
        _check_not_locked_out(connection, scope, current)
        return credentials.get(connection, scope.actor_id, credential_id)


def rotate_credential(services: Services, scope: Scope, credential_id: str) -> IssuedCredential:
    """A new secret with the same terms. The old one stops working."""
    scope.require(Permission.MANAGE)
    with services.authenticator.changing_access(scope.actor_id) as connection:
        current = credentials.get(connection, scope.actor_id, credential_id)
        if current.kind not in ("url", "key"):
            raise InvalidInputError(
                "Only URLs and keys are rotated. Revoke this, and connect again."
            )
        _terms_of(current).check_within(scope)
        secret = new_secret(SecretKind(current.kind))
        credentials.change(connection, scope.actor_id, current.id, secret_hash=hash_secret(secret))
    return IssuedCredential(**dict(current), secret=secret)


def revoke_credential(services: Services, scope: Scope, credential_id: str) -> None:
    scope.require(Permission.MANAGE)
    with services.authenticator.changing_access(scope.actor_id) as connection:
        current = credentials.get(connection, scope.actor_id, credential_id)
        _check_not_stronger(current, scope)
        credentials.revoke(connection, scope.actor_id, current.id)
        _check_not_locked_out(connection, scope, current)


def _columns(services: Services, scope: Scope, request: CredentialChange) -> dict[str, Any]:
    request = admitted(services.settings, request)
    if request.expires_at and clock.to_instant(request.expires_at) <= clock.now():
        raise InvalidInputError("expires_at: must be in the future.")
    return {
        "name": request.name,
        "permissions": sorted(set(request.permissions)),
        "namespaces": request.namespaces,
        "teams": request.teams and [scope.in_team(team).tenant_id for team in request.teams],
        "toolset": request.toolset,
        "expires_at": request.expires_at and clock.to_instant(request.expires_at),
    }


def _terms_of(credential: Credential) -> Terms:
    values = {field.name: getattr(credential, field.name) for field in fields(Terms)}
    values["expires_at"] = credential.expires_at and clock.to_instant(credential.expires_at)
    return Terms(**values)


def _check_not_stronger(credential: Credential, scope: Scope) -> None:
    if not scope.permissions.issuperset(credential.permissions):
        raise ForbiddenError("That credential has permissions that yours lacks.")


def _check_not_locked_out(connection: Connection, scope: Scope, changed: Credential) -> None:
    def is_owner_key(each: Credential) -> bool:
        return each.kind == "key" and OWNER.issubset(each.permissions) and not each.expires_at

    if scope.credential_id == OPERATOR or not is_owner_key(changed):
        return
    remaining = credentials.all_of(connection, scope.actor_id)
    if not any(map(is_owner_key, remaining)) and not accounts.has_identity(
        connection, scope.actor_id
    ):
        raise ConflictError(
            "That is your only owner key, so you would be locked out. Rotate it, or make another."
        )


def _check(terms: Terms, kind: str, scope: Scope) -> None:
    terms.check_within(scope)
    if kind == "url" and not ASSISTANT.issuperset(terms.permissions):
        raise InvalidInputError("permissions: a URL is easily seen, so it may only read and write.")
