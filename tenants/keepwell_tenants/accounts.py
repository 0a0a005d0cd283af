"""Creating and removing tenants. This is the operator's work, so it takes no Scope."""

from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field

from keepwell_infra import clock
from keepwell_tenants.credentials import issue
from keepwell_tenants.errors import NotFoundError
from keepwell_tenants.scope import ASSISTANT, OWNER
from keepwell_tenants.secret import SecretKind, new_id
from keepwell_tenants.tables import credentials, tenants


class CreatedTenant(BaseModel):
    """The three secrets are shown only here."""

    id: str
    name: str
    created_at: datetime
    user_id: str = Field(description="The secret segment of the tenant's URLs.")
    api_key: str = Field(description="A bearer key for assistants: read and write.")
    owner_key: str = Field(description="A bearer key for the person: every permission.")


def create_tenant(connection: sa.Connection, name: str) -> CreatedTenant:
    tenant_id, now = new_id(), clock.now()
    connection.execute(tenants.insert().values(id=tenant_id, name=name, created_at=now))
    return CreatedTenant(
        id=tenant_id,
        name=name,
        created_at=clock.to_datetime(now),
        user_id=issue(connection, tenant_id, SecretKind.URL, ASSISTANT),
        api_key=issue(connection, tenant_id, SecretKind.KEY, ASSISTANT),
        owner_key=issue(connection, tenant_id, SecretKind.KEY, OWNER),
    )


def lock_out(connection: sa.Connection, tenant_id: str) -> None:
    """End every credential of the tenant."""
    if not connection.scalar(sa.select(tenants.c.id).where(tenants.c.id == tenant_id)):
        raise NotFoundError("There is no tenant with that id.")
    connection.execute(credentials.delete().where(credentials.c.tenant_id == tenant_id))


def remove_tenant(connection: sa.Connection, tenant_id: str) -> None:
    connection.execute(tenants.delete().where(tenants.c.id == tenant_id))
