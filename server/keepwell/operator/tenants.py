from pydantic import Field

from keepwell.memories.fields import Input, Name
from keepwell.memories.intake import admitted
from keepwell.services import Services
from keepwell.store import across_tenants
from keepwell_tenants import accounts
from keepwell_tenants.accounts import CreatedTenant


class NewTenant(Input):
    name: Name = Field(max_length=200)


def create_tenant(services: Services, request: NewTenant) -> CreatedTenant:
    with services.database.write() as connection:
        return accounts.create_tenant(connection, admitted(services.settings, request).name)


def delete_tenant(services: Services, tenant_id: str) -> None:
    """The tenant's own row goes last, so a delete that was cut short can be repeated."""
    with services.authenticator.changing_access() as connection:
        accounts.lock_out(connection, tenant_id)
    across_tenants.purge_tenant(services.database, tenant_id)
    with services.store.erasing(), services.database.write() as connection:
        across_tenants.destroy_last_texts(connection, tenant_id)
        accounts.remove_tenant(connection, tenant_id)
    services.indexes.drop(tenant_id)
