"""The admin key, and the record of its use."""

from pydantic import BaseModel

from keepwell.memories.models import TrailListing
from keepwell.services import Services
from keepwell.settings import Settings
from keepwell_infra.sql import Database
from keepwell_tenants import admin_audit, admin_key
from keepwell_tenants.admin_audit import AdminAction
from keepwell_tenants.errors import ConflictError


class AdminKey(BaseModel):
    admin_key: str


class AdminActions(BaseModel):
    items: list[AdminAction]
    next_cursor: str | None


def reset_admin_key(settings: Settings, database: Database) -> AdminKey:
    if settings.admin_key:
        raise ConflictError("The admin key is set by KEEPWELL_ADMIN_KEY. Change it there.")
    with database.write() as connection:
        admin_audit.record(connection, "reset_admin_key", None)
        return AdminKey(admin_key=admin_key.generate(connection))


def list_admin_actions(services: Services, listing: TrailListing) -> AdminActions:
    services.settings.check("max_page", "limit", listing.limit)
    with services.database.read() as connection:
        found = admin_audit.page(connection, listing.cursor, listing.limit + 1)
    shown = found[: listing.limit]
    return AdminActions(items=shown, next_cursor=shown[-1].id if len(found) > len(shown) else None)
