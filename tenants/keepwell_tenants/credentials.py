"""A tenant's URLs, keys, browser sessions and OAuth grants."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_tenants.errors import ForbiddenError, InvalidInputError, NotFoundError
from keepwell_tenants.scope import Permission, Scope
from keepwell_tenants.secret import SecretKind, hash_secret, new_id, new_secret
from keepwell_tenants.stored import Instant, Stored
from keepwell_tenants.tables import credentials

CredentialKind = Literal["url", "key", "session", "grant"]

_c = credentials.c


@dataclass(frozen=True, slots=True)
class Terms:
    """What a credential may do."""

    name: str
    permissions: list[Permission]
    namespaces: list[str] | None = None
    teams: list[str] | None = None
    toolset: str | None = None
    expires_at: int | None = None

    def check_within(self, issuer: Scope) -> None:
        """Nothing exceeds the credential that made it."""
        if beyond := set(self.permissions) - issuer.permissions:
            raise ForbiddenError(f"permissions: you cannot give '{min(beyond)}', as you lack it.")
        if issuer.expires_at and (self.expires_at is None or self.expires_at > issuer.expires_at):
            raise ForbiddenError("expires_at: must be no later than your own credential's expiry.")
        if Permission.MANAGE in self.permissions and (self.namespaces, self.teams) != (None, None):
            raise InvalidInputError(
                "permissions: 'manage' cannot be limited to namespaces or teams, as it could "
                "lift those limits itself."
            )


class Credential(Stored):
    id: str
    kind: CredentialKind
    name: str
    permissions: list[Permission]
    namespaces: list[str] | None
    teams: list[str] | None
    toolset: str | None
    expires_at: Instant | None
    last_used_at: Instant | None
    created_at: Instant


def add(
    connection: sa.Connection, tenant_id: str, kind: CredentialKind, terms: Terms, **columns: Any
) -> str:
    """Return the id."""
    row = {"id": new_id(), "tenant_id": tenant_id, "kind": kind, "created_at": clock.now()}
    connection.execute(credentials.insert().values(row | asdict(terms) | columns))
    return str(row["id"])


def issue(
    connection: sa.Connection, tenant_id: str, kind: CredentialKind, terms: Terms, **columns: Any
) -> tuple[str, str]:
    """Return the id and the secret, of which only the hash is kept."""
    secret = new_secret(SecretKind(kind))
    return add(
        connection, tenant_id, kind, terms, secret_hash=hash_secret(secret), **columns
    ), secret


def is_taken(connection: sa.Connection, secret: str) -> bool:
    return bool(connection.scalar(sa.select(_c.id).where(_c.secret_hash == hash_secret(secret))))


def all_of(connection: sa.Connection, tenant_id: str) -> list[Credential]:
    query = credentials.select().where(_c.tenant_id == tenant_id).order_by(_c.created_at, _c.id)
    return [*map(Credential.model_validate, connection.execute(query))]


def get(connection: sa.Connection, tenant_id: str, credential_id: str) -> Credential:
    row = connection.execute(credentials.select().where(_one(tenant_id, credential_id))).first()
    if row is None:
        raise NotFoundError("There is no credential with that id.")
    return Credential.model_validate(row)


def change(connection: sa.Connection, tenant_id: str, credential_id: str, **columns: Any) -> None:
    """Unless only its name changes, the browsers that signed in with it are signed out."""
    connection.execute(credentials.update().where(_one(tenant_id, credential_id)).values(columns))
    if columns.keys() != {"name"}:
        sessions = sa.and_(_c.tenant_id == tenant_id, _c.signed_in_with == credential_id)
        connection.execute(credentials.delete().where(sessions))


def revoke(connection: sa.Connection, tenant_id: str, credential_id: str) -> None:
    connection.execute(credentials.delete().where(_one(tenant_id, credential_id)))


def _one(tenant_id: str, credential_id: str) -> sa.ColumnElement[bool]:
    return sa.and_(_c.tenant_id == tenant_id, _c.id == credential_id)
