"""Issuing credentials."""

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_tenants.scope import Permission
from keepwell_tenants.secret import SecretKind, hash_secret, new_id, new_secret
from keepwell_tenants.tables import credentials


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
