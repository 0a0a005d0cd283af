"""Turning a presented secret into a Scope."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from keepwell_infra.sql import Database
from keepwell_tenants.scope import Permission, Scope
from keepwell_tenants.secret import SecretKind, hash_secret
from keepwell_tenants.tables import credentials

_MAX_REMEMBERED = 20_000

_FIND = sa.select(credentials.c.id, credentials.c.tenant_id, credentials.c.permissions).where(
    credentials.c.secret_hash == sa.bindparam("secret_hash"),
    credentials.c.kind == sa.bindparam("kind"),
)


class Authenticator:
    """Remembers what it has checked. That is exact, as one process owns the database."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._remembered: dict[tuple[SecretKind, str], Scope] = {}
        self._lock = threading.Lock()

    def recall(self, kind: SecretKind, secret: str) -> Scope | None:
        """Never waits. None means only that `check` must be asked."""
        return self._remembered.get((kind, hash_secret(secret)))

    def check(self, kind: SecretKind, secret: str) -> Scope | None:
        # If a change commits meanwhile, what we read goes into a table that is no longer used.
        remembered, secret_hash = self._remembered, hash_secret(secret)
        with self._database.read() as connection:
            row = connection.execute(_FIND, {"secret_hash": secret_hash, "kind": kind}).first()
        if row is None:
            return None
        scope = Scope(row.tenant_id, row.id, frozenset(map(Permission, row.permissions.split())))
        with self._lock:
            if len(remembered) >= _MAX_REMEMBERED:
                del remembered[next(iter(remembered))]
            remembered[kind, secret_hash] = scope
        return scope

    @contextmanager
    def changing_access(self) -> Iterator[sa.Connection]:
        """A transaction that takes access away. It holds from the next request on."""
        try:
            with self._database.write() as connection:
                yield connection
        finally:
            self._remembered = {}
