"""The operator's work on rows, which has no Scope. It goes in pieces, so that others can write."""

import sqlalchemy as sa
from pydantic import BaseModel

from keepwell.store import scoped, texts
from keepwell.store.tables import (
    audit,
    collections,
    links,
    passages,
    term_counts,
    tombstones,
    versions,
)
from keepwell_infra.sql import Database
from keepwell_tenants.stored import Instant
from keepwell_tenants.tables import credentials

_PIECE = 1000


class Usage(BaseModel):
    memories: int
    passages: int
    versions: int
    last_used_at: Instant | None


def purge_tenant(database: Database, tenant_id: str) -> None:
    for table in (versions, passages, term_counts, tombstones, links, audit):
        _, key, *_ = table.primary_key.columns
        piece = scoped.delete(table).where(key.in_(scoped.select(table, key).limit(_PIECE)))
        statement = piece.returning(table.c.get("text_id", key))
        deleted = True
        while deleted:
            with database.write() as connection:
                sql = scoped.TenantSql(connection, tenant_id)
                rows = sql.rows(statement)
                if table is versions:
                    texts.destroy(sql, [text_id for (text_id,) in rows])
            deleted = bool(rows)


def destroy_last_texts(connection: sa.Connection, tenant_id: str) -> None:
    """For a save that was under way during the purge. All other rows go with the tenant's own."""
    sql = scoped.TenantSql(connection, tenant_id)
    texts.destroy(sql, [text_id for (text_id,) in sql.rows(scoped.select(versions, "text_id"))])


def prune_audit(database: Database, before: int) -> None:
    key = (audit.c.tenant_id, audit.c.id)
    old = sa.select(*key).where(audit.c.at < before).limit(_PIECE)
    deleted = _PIECE
    while deleted == _PIECE:
        with database.write() as connection:
            deleted = connection.execute(audit.delete().where(sa.tuple_(*key).in_(old))).rowcount


def usage_of(connection: sa.Connection, tenant_id: str | None) -> Usage:
    """Of one tenant, or of all."""
    c = collections.c
    sums = (c.memory_count, c.passage_count, c.durable_versions + c.evidence_versions)
    held = sa.select(*(sa.func.coalesce(sa.func.sum(each), 0) for each in sums))
    used = sa.select(sa.func.max(credentials.c.last_used_at))
    if tenant_id:
        held, used = (
            held.where(c.tenant_id == tenant_id),
            used.where(credentials.c.tenant_id == tenant_id),
        )
    values = *connection.execute(held).one(), connection.scalar(used)
    return Usage.model_validate(dict(zip(Usage.model_fields, values, strict=True)))
