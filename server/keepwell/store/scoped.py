"""The only way to build and run SQL on a tenant's tables, so the filter cannot be forgotten."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

TENANT = sa.bindparam("tenant", type_=sa.Text)


def owned(table: sa.Table) -> sa.ColumnElement[bool]:
    return table.c.tenant_id == TENANT


def select(table: sa.Table, *columns: str | sa.ColumnElement[Any]) -> sa.Select[Any]:
    chosen = [table.c[column] if isinstance(column, str) else column for column in columns]
    return sa.select(*chosen).select_from(table).where(owned(table))


def insert(table: sa.Table) -> sa.Insert:
    return table.insert().values(tenant_id=TENANT)


def update(table: sa.Table) -> sa.Update:
    return table.update().where(owned(table))


def delete(table: sa.Table) -> sa.Delete:
    return table.delete().where(owned(table))


class TenantSql:
    """A connection that fills in one tenant's id."""

    def __init__(self, connection: sa.Connection, tenant_id: str) -> None:
        self._connection = connection
        self.tenant_id = tenant_id

    def run(self, statement: sa.Executable, /, **values: Any) -> sa.CursorResult[Any]:
        return self._connection.execute(statement, {**values, "tenant": self.tenant_id})

    def rows(self, statement: sa.Executable, /, **values: Any) -> Sequence[Sequence[Any]]:
        return self.run(statement, **values).all()

    def run_many(self, statement: sa.Executable, rows: Iterable[Mapping[str, Any]]) -> None:
        if values := [{**row, "tenant": self.tenant_id} for row in rows]:
            self._connection.execute(statement, values)
