"""Tenants, and the identities that sign in to them."""

from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import Field

from keepwell_infra import clock
from keepwell_tenants import credentials
from keepwell_tenants.credentials import Terms
from keepwell_tenants.errors import ConflictError, NotFoundError
from keepwell_tenants.scope import ASSISTANT, OWNER
from keepwell_tenants.secret import hash_secret, new_id
from keepwell_tenants.stored import Instant, Stored
from keepwell_tenants.tables import identities, tenants

TenantKind = Literal["person", "team"]
KINDS: tuple[TenantKind, ...] = ("person", "team")

_t = tenants.c


class Tenant(Stored):
    id: str
    kind: TenantKind
    name: str
    suspended: bool
    rate_limit: int | None = Field(description="Null for the server's own.")
    max_memories: int | None = Field(description="Null for the server's own.")
    created_at: Instant


class CreatedTenant(Tenant):
    """The three secrets are shown only here."""

    user_id: str = Field(description="The secret segment of the tenant's URLs.")
    api_key: str = Field(description="A bearer key for assistants: read and write.")
    owner_key: str = Field(description="A bearer key for the person: every permission.")


class Identity(NamedTuple):
    """Whom a provider has signed in. Only the issuer and the subject say who that is."""

    issuer: str
    subject: str
    name: str
    verified_emails: list[str]


def add(connection: sa.Connection, name: str, kind: TenantKind = "person") -> Tenant:
    row = {
        "id": new_id(),
        "kind": kind,
        "name": name,
        "suspended": False,
        "created_at": clock.now(),
    }
    return Tenant.model_validate(connection.execute(tenants.insert().returning(tenants), row).one())


def create_tenant(
    connection: sa.Connection, name: str, user_id: str | None = None
) -> CreatedTenant:
    """A person with a URL and two keys."""
    tenant, url_terms = add(connection, name), Terms("URL", sorted(ASSISTANT))
    if user_id is None:
        _, user_id = credentials.issue(connection, tenant.id, "url", url_terms)
    elif credentials.is_taken(connection, user_id):
        raise ConflictError("user_id: another tenant already has it.")
    else:
        credentials.add(connection, tenant.id, "url", url_terms, secret_hash=hash_secret(user_id))
    _, api_key = credentials.issue(
        connection, tenant.id, "key", Terms("API key", sorted(ASSISTANT))
    )
    _, owner_key = credentials.issue(
        connection, tenant.id, "key", Terms("Owner key", sorted(OWNER))
    )
    return CreatedTenant(**dict(tenant), user_id=user_id, api_key=api_key, owner_key=owner_key)


def get(connection: sa.Connection, tenant_id: str, kind: TenantKind | None = None) -> Tenant:
    row = connection.execute(tenants.select().where(_t.id == tenant_id)).first()
    if row is None or kind not in (None, row.kind):
        raise NotFoundError(f"There is no {kind or 'tenant'} with that id.")
    return Tenant.model_validate(row)


def find(
    connection: sa.Connection, text: str | None, kind: TenantKind | None, after: str, limit: int
) -> tuple[list[Tenant], int]:
    """A page in the order of ids, and how many there are in all."""
    where = [_t.kind == kind] if kind else []
    if text:
        where.append(sa.or_(_t.id == text, _t.name.icontains(text, autoescape=True)))
    page = tenants.select().where(*where, _t.id > after).order_by(_t.id).limit(limit)
    total = connection.scalar(sa.select(sa.func.count()).select_from(tenants).where(*where))
    return [*map(Tenant.model_validate, connection.execute(page))], total or 0


def change(connection: sa.Connection, tenant_id: str, **columns: Any) -> Tenant:
    connection.execute(tenants.update().where(_t.id == tenant_id).values(columns))
    return get(connection, tenant_id)


def remove(connection: sa.Connection, tenant_id: str) -> None:
    connection.execute(tenants.delete().where(_t.id == tenant_id))


def holder_of(connection: sa.Connection, identity: Identity) -> str | None:
    query = sa.select(identities.c.tenant_id).where(
        identities.c.issuer == identity.issuer, identities.c.subject == identity.subject
    )
    holder: str | None = connection.scalar(query)
    return holder


def has_identity(connection: sa.Connection, tenant_id: str) -> bool:
    return bool(
        connection.scalar(sa.select(sa.exists().where(identities.c.tenant_id == tenant_id)))
    )


def link(connection: sa.Connection, tenant_id: str, identity: Identity) -> None:
    row = {"issuer": identity.issuer, "subject": identity.subject, "tenant_id": tenant_id}
    connection.execute(identities.insert().values(row))
