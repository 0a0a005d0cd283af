"""The operator's work on rows, which has no Scope. It goes in pieces, so that others can write."""

import sqlalchemy as sa

from keepwell.store import scoped, texts
from keepwell.store.tables import audit, links, passages, term_counts, tombstones, versions
from keepwell_infra.sql import Database

_PIECE = 1000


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
