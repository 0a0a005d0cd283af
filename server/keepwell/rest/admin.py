"""`/admin`, for the operator. No route here returns memory text."""

from litestar import Router, delete, get, patch, post, put
from litestar.params import FromPath, JSONBody

from keepwell.accounts import credentials
from keepwell.accounts.credentials import (
    CredentialChange,
    Credentials,
    IssuedCredential,
    NewCredential,
)
from keepwell.accounts.teams import RoleChoice
from keepwell.http.access import ADMIN
from keepwell.http.context import HttpRequest, runtime_of
from keepwell.memories.models import TrailListing
from keepwell.operator import admin, tenants
from keepwell.operator.admin import AdminActions, AdminKey
from keepwell.operator.tenants import (
    NewOwnedTeam,
    NewTenant,
    ServerUsage,
    TenantChange,
    TenantDetail,
    TenantListing,
    TenantPage,
    for_tenant,
)
from keepwell.rest.query import documenting, from_query
from keepwell_tenants.accounts import CreatedTenant, Tenant
from keepwell_tenants.credentials import Credential

Id = FromPath[str]
_TENANT = "/tenants/{tenant_id:str}"
_CREDENTIAL = _TENANT + "/credentials/{credential_id:str}"
_MEMBER = "/teams/{team_id:str}/members/{member_id:str}"


@post("/tenants")
async def create_tenant(request: HttpRequest, data: JSONBody[NewTenant]) -> CreatedTenant:
    """Create a person, with a URL and two keys."""
    return await runtime_of(request).run(tenants.create_tenant, data)


@get("/tenants", operation_class=documenting(TenantListing))
async def list_tenants(request: HttpRequest) -> TenantPage:
    """List or find people and teams."""
    return await runtime_of(request).run(tenants.list_tenants, from_query(TenantListing, request))


@get(_TENANT)
async def get_tenant(request: HttpRequest, tenant_id: Id) -> TenantDetail:
    """Read a tenant, with its usage and, for a team, its members."""
    return await runtime_of(request).run(tenants.get_tenant, tenant_id)


@patch(_TENANT)
async def change_tenant(
    request: HttpRequest, tenant_id: Id, data: JSONBody[TenantChange]
) -> Tenant:
    """Rename, suspend or resume a tenant, or set its rate limit and quota."""
    return await runtime_of(request).run(tenants.change_tenant, tenant_id, data)


@delete(_TENANT)
async def delete_tenant(request: HttpRequest, tenant_id: Id) -> None:
    """Destroy a person or a team, with its credentials and memories."""
    await runtime_of(request).run(tenants.delete_tenant, tenant_id)


@get(f"{_TENANT}/credentials")
async def list_tenant_credentials(request: HttpRequest, tenant_id: Id) -> Credentials:
    """List a person's credentials, without their secrets."""
    return await runtime_of(request).run(for_tenant, tenant_id, credentials.list_credentials)


@post(f"{_TENANT}/credentials")
async def create_tenant_credential(
    request: HttpRequest, tenant_id: Id, data: JSONBody[NewCredential]
) -> IssuedCredential:
    """Make a URL or a key for a person."""
    return await runtime_of(request).run(for_tenant, tenant_id, credentials.create_credential, data)


@patch(_CREDENTIAL)
async def change_tenant_credential(
    request: HttpRequest, tenant_id: Id, credential_id: Id, data: JSONBody[CredentialChange]
) -> Credential:
    """Rename or limit a person's credential."""
    change = credentials.change_credential
    return await runtime_of(request).run(for_tenant, tenant_id, change, credential_id, data)


@post(f"{_CREDENTIAL}/rotate", status_code=200)
async def rotate_tenant_credential(
    request: HttpRequest, tenant_id: Id, credential_id: Id
) -> IssuedCredential:
    """Give a person's URL or key a new secret."""
    rotate = credentials.rotate_credential
    return await runtime_of(request).run(for_tenant, tenant_id, rotate, credential_id)


@delete(_CREDENTIAL)
async def revoke_tenant_credential(request: HttpRequest, tenant_id: Id, credential_id: Id) -> None:
    """End a person's credential."""
    await runtime_of(request).run(
        for_tenant, tenant_id, credentials.revoke_credential, credential_id
    )


@post("/teams")
async def create_owned_team(request: HttpRequest, data: JSONBody[NewOwnedTeam]) -> Tenant:
    """Create a team for its first owner."""
    return await runtime_of(request).run(tenants.create_team, data)


@put(_MEMBER, status_code=204)
async def set_team_member(
    request: HttpRequest, team_id: Id, member_id: Id, data: JSONBody[RoleChoice]
) -> None:
    """Add a person to a team, or change their role."""
    await runtime_of(request).run(tenants.set_member, team_id, member_id, data.role)


@delete(_MEMBER)
async def remove_team_member(request: HttpRequest, team_id: Id, member_id: Id) -> None:
    """Remove a person from a team."""
    await runtime_of(request).run(tenants.set_member, team_id, member_id, None)


@get("/usage")
async def get_usage(request: HttpRequest) -> ServerUsage:
    """Count what the whole server holds."""
    return await runtime_of(request).run(tenants.server_usage)


@get("/audit", operation_class=documenting(TrailListing))
async def list_admin_actions(request: HttpRequest) -> AdminActions:
    """List what was changed with the admin key, newest first."""
    return await runtime_of(request).run(
        admin.list_admin_actions, from_query(TrailListing, request)
    )


@post("/key/reset", status_code=200)
async def reset_admin_key(request: HttpRequest) -> AdminKey:
    """Replace the generated admin key."""
    return await runtime_of(request).run(
        lambda services: admin.reset_admin_key(services.settings, services.database)
    )


router = Router(
    "/admin",
    route_handlers=[
        *(create_tenant, list_tenants, get_tenant, change_tenant, delete_tenant),
        *(list_tenant_credentials, create_tenant_credential, change_tenant_credential),
        *(rotate_tenant_credential, revoke_tenant_credential),
        *(create_owned_team, set_team_member, remove_team_member),
        *(get_usage, list_admin_actions, reset_admin_key),
    ],
    opt=ADMIN,
    tags=["Admin"],
    security=[{"admin_key": []}],
)
