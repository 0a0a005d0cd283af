import json
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from keepwell.memories.fields import TeamName
from keepwell.memories.models import TrailListing
from keepwell.services import Services
from keepwell.store.kinds import Layer
from keepwell.store.trail import Entry
from keepwell_infra.clock import to_datetime
from keepwell_tenants.scope import Permission, Scope


class AuditListing(TrailListing):
    team: TeamName = Field(None, description="For a team's owner: that team's trail.")


class Served(BaseModel):
    id: str
    version: int
    status: Literal["active", "expired", "superseded"]
    layer: Layer


class AuditEntry(BaseModel):
    id: str
    at: datetime
    action: Literal["store", "update", "repeat", "delete", "clear", "search"]
    actor: str = Field(description="The id of the tenant who acted.")
    credential_id: str
    client: str | None = Field(description="What the client called itself.")
    memory_id: str | None = None
    version: int | None = None
    served: list[Served] | None = Field(None, description="A search's first 10 results.")
    total: int | None = Field(None, description="How many a search served, or a clear removed.")


class AuditPage(BaseModel):
    items: list[AuditEntry]
    next_cursor: str | None


def read_audit(services: Services, scope: Scope, listing: AuditListing) -> AuditPage:
    """Newest first."""
    scope = scope.in_team(listing.team)
    scope.require(Permission.MANAGE)
    services.settings.check("max_page", "limit", listing.limit)
    services.store.backlog.flush()
    with services.store.read(scope) as reader:
        found = reader.trail.page(listing.cursor, listing.limit + 1)
    shown = found[: listing.limit]
    more = len(found) > len(shown)
    return AuditPage(items=[*map(_shown, shown)], next_cursor=shown[-1].id if more else None)


def _shown(entry: Entry) -> AuditEntry:
    details = json.loads(entry.details)
    return AuditEntry.model_validate(entry._asdict() | details | {"at": to_datetime(entry.at)})
