"""The operator's key. A configured one wins over the generated one."""

import hmac

import sqlalchemy as sa

from keepwell_infra.sql import Database
from keepwell_tenants import server_state
from keepwell_tenants.secret import SecretKind, hash_secret, new_secret

_STATE = "admin_key_hash"


def is_generated(connection: sa.Connection) -> bool:
    return server_state.get(connection, _STATE) is not None


def generate(connection: sa.Connection) -> str:
    key = new_secret(SecretKind.ADMIN)
    server_state.put(connection, _STATE, hash_secret(key))
    return key


def verify(database: Database, configured: str | None, presented: str) -> bool:
    if configured:
        expected = hash_secret(configured)
    else:
        with database.read() as connection:
            expected = server_state.get(connection, _STATE) or ""
    return hmac.compare_digest(expected, hash_secret(presented))
