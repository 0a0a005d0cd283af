"""Turning a presented secret into a Scope."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_infra.sql import Database
from keepwell_tenants import teams
from keepwell_tenants.errors import ExpiredError, ForbiddenError, UnauthenticatedError
from keepwell_tenants.scope import Permission, Scope
from keepwell_tenants.secret import SecretKind, hash_secret
from keepwell_tenants.tables import credentials, oauth_tokens, tenants

_MAX_REMEMBERED = 20_000

_c, _t, _o = credentials.c, tenants.c, oauth_tokens.c
_KEY = credentials.alias("key")
_HOLDER = (
    sa.select(credentials, _t.name.label("holder"), _t.suspended, _t.rate_limit, _t.max_memories)
    .add_columns(_KEY.c.expires_at.label("key_expires_at"))
    .join_from(credentials, tenants, _t.id == _c.tenant_id)
    .outerjoin(_KEY, _KEY.c.id == _c.signed_in_with)
)
_BY_SECRET = _HOLDER.where(_c.secret_hash == sa.bindparam("hash"), _c.kind == sa.bindparam("kind"))
_BY_TOKEN = (
    _HOLDER.add_columns(_o.scope, _o.audience, _o.expires_at.label("token_expires_at"))
    .join(oauth_tokens, _o.credential_id == _c.id)
    .where(_o.secret_hash == sa.bindparam("hash"), _o.kind == sa.bindparam("kind"))
)
_MARK_USED = credentials.update().where(_c.id == sa.bindparam("used"))


class _Checked(NamedTuple):
    scope: Scope
    until: int | None
    audience: str | None


class Authenticator:
    """Remembers what it has checked. That is exact, as one process owns the database."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._remembered: dict[tuple[SecretKind, str], _Checked] = {}
        self._last_used: dict[str, int] = {}
        self._lock = threading.Lock()
        self.listeners: list[Callable[[str], object]] = []
        """Each is told, from any thread, of a tenant whose access has changed."""

    def recall(self, kind: SecretKind, secret: str, server_url: str) -> Scope | None:
        """Never waits. None means only that `check` must be asked."""
        checked = self._remembered.get((kind, hash_secret(secret)))
        return self._admit(checked, server_url) if checked else None

    def check(self, kind: SecretKind, secret: str, server_url: str) -> Scope | None:
        # If a change commits meanwhile, what we read goes into a table that is no longer used.
        remembered, secret_hash = self._remembered, hash_secret(secret)
        with self._database.read() as connection:
            query = _BY_TOKEN if kind is SecretKind.ACCESS else _BY_SECRET
            row = connection.execute(query, {"hash": secret_hash, "kind": kind}).first()
            if row is None:
                return None
            checked = _checked(connection, row)
        with self._lock:
            if len(remembered) >= _MAX_REMEMBERED:
                del remembered[next(iter(remembered))]
            remembered[kind, secret_hash] = checked
        return self._admit(checked, server_url)

    @contextmanager
    def changing_access(self, tenant_id: str) -> Iterator[sa.Connection]:
        """A transaction that changes what a person, or a team's members, may do.

        The change holds from the next request on.
        """
        affected = {tenant_id}
        try:
            with self._database.write() as connection:
                affected.update(member.id for member in teams.members(connection, tenant_id))
                yield connection
        finally:
            self.forget(affected)

    def forget(self, tenant_ids: set[str]) -> None:
        with self._lock:
            self._remembered = {
                key: checked
                for key, checked in self._remembered.items()
                if checked.scope.actor_id not in tenant_ids
            }
        for listener in self.listeners:
            for tenant_id in tenant_ids:
                listener(tenant_id)

    def save_last_uses(self) -> None:
        with self._lock:
            uses, self._last_used = self._last_used, {}
        if uses:
            with self._database.write() as connection:
                rows = [{"used": used, "last_used_at": at} for used, at in uses.items()]
                connection.execute(_MARK_USED, rows)

    def _admit(self, checked: _Checked, server_url: str) -> Scope:
        now = clock.now()
        if checked.until is not None and checked.until <= now:
            raise ExpiredError("That credential has expired.")
        if checked.audience not in (None, server_url):
            raise UnauthenticatedError("That token was issued for another address.")
        with self._lock:
            self._last_used[checked.scope.credential_id] = now
        return checked.scope


def _checked(connection: sa.Connection, row: Any) -> _Checked:
    if row.suspended:
        raise ForbiddenError("This account is suspended. Ask the server's operator.")
    permissions = set(row.permissions)
    if row.kind == "grant":
        permissions &= set(row.scope.split())
    joined = teams.teams_of(connection, row.tenant_id)
    namespaces = None if row.namespaces is None else tuple(row.namespaces)
    scope = Scope(
        actor_id=row.tenant_id,
        actor_name=row.holder,
        credential_id=row.id,
        permissions=frozenset(map(Permission, permissions)),
        namespaces=namespaces,
        teams=tuple(team for team in joined if row.teams is None or team.id in row.teams),
        toolset=row.toolset,
        expires_at=row.key_expires_at if row.kind == "session" else row.expires_at,
        rate_limit=row.rate_limit,
        max_memories=row.max_memories,
    )
    ends = [
        end
        for end in (row.expires_at, scope.expires_at, getattr(row, "token_expires_at", None))
        if end is not None
    ]
    return _Checked(scope, min(ends, default=None), getattr(row, "audience", None))
