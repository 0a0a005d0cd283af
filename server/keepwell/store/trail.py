"""A tenant's audit rows. They name memories by id, and hold no text and no query."""

import json
import uuid
from collections.abc import Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa

from keepwell.store import scoped
from keepwell.store.tables import audit
from keepwell_tenants.scope import Scope


class Entry(NamedTuple):
    id: str
    """In the order of time."""
    at: int
    action: str
    actor: str
    credential_id: str
    client: str | None
    details: str


def entry(scope: Scope, at: int, action: str, **details: Any) -> Entry:
    who = scope.actor_id, scope.credential_id, scope.client
    return Entry(uuid.uuid7().hex, at, action, *who, json.dumps(details, separators=(",", ":")))


_ADD = scoped.insert(audit)
_PAGE = (
    scoped.select(audit, *Entry._fields)
    .where(audit.c.id < sa.bindparam("below"))
    .order_by(audit.c.id.desc())
    .limit(sa.bindparam("limit"))
)


class Trail:
    def __init__(self, sql: scoped.TenantSql) -> None:
        self._sql = sql

    def add(self, entries: Iterable[Entry]) -> None:
        self._sql.run_many(_ADD, (each._asdict() for each in entries))

    def page(self, below: str | None, limit: int) -> list[Entry]:
        """Newest first."""
        return [Entry(*row) for row in self._sql.rows(_PAGE, below=below or "g", limit=limit)]
