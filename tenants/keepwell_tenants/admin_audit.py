"""What was done with the admin key."""

import uuid
from typing import Any

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_tenants.stored import Instant, Stored
from keepwell_tenants.tables import admin_audit


class AdminAction(Stored):
    id: str
    at: Instant
    action: str
    tenant_id: str | None
    details: dict[str, Any]


def record(connection: sa.Connection, action: str, tenant_id: str | None, **details: Any) -> None:
    row = {"id": uuid.uuid7().hex, "at": clock.now(), "action": action, "tenant_id": tenant_id}
    connection.execute(admin_audit.insert().values(**row, details=details))


def page(connection: sa.Connection, below: str | None, limit: int) -> list[AdminAction]:
    """Newest first."""
    query = admin_audit.select().where(admin_audit.c.id < (below or "g"))
    rows = connection.execute(query.order_by(admin_audit.c.id.desc()).limit(limit))
    return [*map(AdminAction.model_validate, rows)]
