"""Tenants and teams, for the operator."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from keepwell.accounts.deletion import destroy_tenant
from keepwell.accounts.teams import NewTeam, join
from keepwell.memories.fields import Input, Label, Name
from keepwell.memories.intake import admitted
from keepwell.services import Services
from keepwell.store.across_tenants import Usage, usage_of
from keepwell_tenants import accounts, admin_audit, teams
from keepwell_tenants.accounts import CreatedTenant, Tenant, TenantKind
from keepwell_tenants.errors import InvalidInputError
from keepwell_tenants.imported_id import is_random_uuid
from keepwell_tenants.scope import OPERATOR, OWNER, Role, Scope
from keepwell_tenants.teams import Member


class NewTenant(Input):
    name: Name = Field(max_length=200)
    user_id: Label = Field(None, description="A random UUID from MCP Memory, to keep its URLs.")


class NewOwnedTeam(NewTeam):
    owner_id: Name


class TenantChange(Input):
    """Only the fields given change. `null` returns a limit to the server's own."""

    name: Name = Field("", max_length=200)
    suspended: bool = False
    rate_limit: int | None = Field(None, ge=0, le=10**9)
    max_memories: int | None = Field(None, ge=0, le=10**9)


class TenantListing(Input):
    q: Label = Field(None, description="An id, or part of a name.")
    kind: TenantKind | None = None
    limit: int = Field(50, ge=1)
    cursor: Label = Field(None, description="The last page's next_cursor.")


class TenantDetail(Tenant):
    usage: Usage
    members: list[Member] = Field(description="Of a team.")


class TenantPage(BaseModel):
    items: list[Tenant]
    next_cursor: str | None
    total: int


class ServerUsage(Usage):
    people: int
    teams: int


def create_tenant(services: Services, request: NewTenant) -> CreatedTenant:
    if request.user_id and not is_random_uuid(request.user_id):
        raise InvalidInputError(
            "user_id: could be guessed. Only a random (version 4) UUID will do."
        )
    name = admitted(services.settings, request).name
    with services.database.write() as connection:
        made = accounts.create_tenant(connection, name, request.user_id)
        admin_audit.record(connection, "create_tenant", made.id)
    return made


def list_tenants(services: Services, listing: TenantListing) -> TenantPage:
    services.settings.check("max_page", "limit", listing.limit)
    with services.database.read() as connection:
        after, wanted = listing.cursor or "", listing.limit + 1
        found, total = accounts.find(connection, listing.q, listing.kind, after, wanted)
    shown = found[: listing.limit]
    cursor = shown[-1].id if len(found) > len(shown) else None
    return TenantPage(items=shown, next_cursor=cursor, total=total)


def get_tenant(services: Services, tenant_id: str) -> TenantDetail:
    services.authenticator.save_last_uses()
    with services.database.read() as connection:
        tenant = accounts.get(connection, tenant_id)
        usage, members = usage_of(connection, tenant_id), teams.members(connection, tenant_id)
    return TenantDetail(**dict(tenant), usage=usage, members=members)


def server_usage(services: Services) -> ServerUsage:
    services.authenticator.save_last_uses()
    with services.database.read() as connection:
        people, team_count = (accounts.find(connection, None, k, "", 0)[1] for k in accounts.KINDS)
        return ServerUsage(**dict(usage_of(connection, None)), people=people, teams=team_count)


def change_tenant(services: Services, tenant_id: str, change: TenantChange) -> Tenant:
    given = admitted(services.settings, change).model_dump(exclude_unset=True)
    if not given:
        raise InvalidInputError("Give at least one field to change, such as rate_limit.")
    with services.authenticator.changing_access(tenant_id) as connection:
        changed = accounts.change(connection, tenant_id, **given)
        if changed.kind == "team" and changed.rate_limit is not None:
            raise InvalidInputError("rate_limit: a team has none. Requests count for the person.")
        admin_audit.record(connection, "change_tenant", tenant_id, **given)
    return changed


def delete_tenant(services: Services, tenant_id: str) -> None:
    destroy_tenant(services, tenant_id)
    _record(services, "delete_tenant", tenant_id)


def create_team(services: Services, request: NewOwnedTeam) -> Tenant:
    with services.authenticator.changing_access(request.owner_id) as connection:
        owner = accounts.get(connection, request.owner_id, "person")
        team = accounts.add(connection, admitted(services.settings, request).name, "team")
        join(services, connection, team.id, owner.id, Role.OWNER)
        admin_audit.record(connection, "create_team", team.id, owner_id=owner.id)
    return team


def set_member(services: Services, team_id: str, member_id: str, role: Role | None) -> None:
    """With no role, remove them."""
    with services.authenticator.changing_access(member_id) as connection:
        accounts.get(connection, team_id, "team")
        accounts.get(connection, member_id, "person")
        if role:
            join(services, connection, team_id, member_id, role)
        else:
            teams.set_role(connection, team_id, member_id, None)
        admin_audit.record(connection, "set_member", team_id, member_id=member_id, role=role)


def for_tenant[*A, R](
    services: Services, tenant_id: str, use_case: Callable[[Services, Scope, *A], R], *arguments: *A
) -> R:
    """Run one of a person's use cases about credentials, on their behalf and on the record."""
    with services.database.read() as connection:
        accounts.get(connection, tenant_id, "person")
        scope = Scope(
            tenant_id, OPERATOR, OWNER, teams=tuple(teams.teams_of(connection, tenant_id))
        )
    result = use_case(services, scope, *arguments)
    if arguments:  # Listing takes none, and changes nothing.
        target = getattr(result, "id", arguments[0])
        _record(services, use_case.__name__, tenant_id, credential_id=target)
    return result


def _record(services: Services, action: str, tenant_id: str, **details: Any) -> None:
    with services.database.write() as connection:
        admin_audit.record(connection, action, tenant_id, **details)
