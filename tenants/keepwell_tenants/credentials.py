"""Issuing credentials, and turning a presented one into a Scope."""

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_infra.sql import Database
from keepwell_tenants.scope import Permission, Scope
from keepwell_tenants.secret import SecretKind, hash_secret, new_id, new_secret
from keepwell_tenants.tables import credentials

_FIND = sa.select(credentials.c.id, credentials.c.tenant_id, credentials.c.permissions).where(
    credentials.c.secret_hash == sa.bindparam("secret_hash"),
    credentials.c.kind == sa.bindparam("kind"),
)


def issue(
    connection: sa.Connection, tenant_id: str, kind: SecretKind, permissions: frozenset[Permission]
) -> str:
    """Return the new secret. Only its hash is kept."""
    secret = new_secret(kind)
    connection.execute(
        credentials.insert().values(
            id=new_id(),
            tenant_id=tenant_id,
            kind=kind,
            secret_hash=hash_secret(secret),
            permissions=" ".join(sorted(permissions)),
            created_at=clock.now(),
        )
    )
    return secret


def authenticate(database: Database, kind: SecretKind, secret: str) -> Scope | None:
    with database.read() as connection:
        row = connection.execute(_FIND, {"secret_hash": hash_secret(secret), "kind": kind}).first()
    if row is None:
        return None
    return Scope(row.tenant_id, row.id, frozenset(map(Permission, row.permissions.split())))
