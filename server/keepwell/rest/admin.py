"""`/admin`, for the operator."""

from litestar import Router, delete, post
from litestar.params import FromPath, JSONBody

from keepwell.http.access import ADMIN
from keepwell.http.context import HttpRequest, runtime_of
from keepwell.operator import tenants
from keepwell.operator.tenants import NewTenant
from keepwell_tenants.accounts import CreatedTenant


@post("/tenants")
async def create_tenant(request: HttpRequest, data: JSONBody[NewTenant]) -> CreatedTenant:
    """Create a tenant, with a URL and two keys."""
    return await runtime_of(request).run(tenants.create_tenant, data)


@delete("/tenants/{tenant_id:str}")
async def delete_tenant(request: HttpRequest, tenant_id: FromPath[str]) -> None:
    """Destroy a tenant, with its credentials and memories."""
    await runtime_of(request).run(tenants.delete_tenant, tenant_id)


router = Router(
    "/admin",
    route_handlers=[create_tenant, delete_tenant],
    opt=ADMIN,
    tags=["Admin"],
    security=[{"admin_key": []}],
)
