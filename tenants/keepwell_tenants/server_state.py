"""The few facts that belong to the installation rather than to a tenant."""

import sqlalchemy as sa

from keepwell_tenants.tables import server_state


def get(connection: sa.Connection, name: str) -> str | None:
    query = sa.select(server_state.c.value).where(server_state.c.name == name)
    value: str | None = connection.scalar(query)
    return value


def put(connection: sa.Connection, name: str, value: str) -> None:
    connection.execute(server_state.delete().where(server_state.c.name == name))
    connection.execute(server_state.insert().values(name=name, value=value))
