"""Destroying a person's or a team's tenant."""

from keepwell.memories.fields import Input
from keepwell.services import Services
from keepwell.store import across_tenants
from keepwell_tenants import accounts, teams
from keepwell_tenants.errors import ConflictError, InvalidInputError
from keepwell_tenants.scope import Permission, Role, Scope


class Confirmation(Input):
    confirm: bool = False


def delete_account(services: Services, scope: Scope, request: Confirmation) -> None:
    scope.require(Permission.MANAGE)
    scope.require(Permission.CLEAR)
    if not request.confirm:
        raise InvalidInputError("confirm: must be true. This destroys the account for good.")
    with services.database.read() as connection:
        for team in teams.teams_of(connection, scope.actor_id, suspended=True):
            others = [m for m in teams.members(connection, team.id) if m.id != scope.actor_id]
            if team.role is Role.OWNER and others and all(m.role != Role.OWNER for m in others):
                raise ConflictError(
                    f'You are the only owner of "{team.name}". Appoint another, or delete the team.'
                )
    destroy_tenant(services, scope.actor_id)


def destroy_tenant(services: Services, tenant_id: str) -> None:
    """With the teams that it alone is in. Its own row goes last, so this can be repeated."""
    with services.authenticator.changing_access(tenant_id) as connection:
        accounts.change(connection, tenant_id, suspended=True)
        joined = teams.teams_of(connection, tenant_id, suspended=True)
        abandoned = [team.id for team in joined if len(teams.members(connection, team.id)) == 1]
    for team_id in abandoned:
        destroy_tenant(services, team_id)
    across_tenants.purge_tenant(services.database, tenant_id)
    with services.store.erasing(), services.authenticator.changing_access(tenant_id) as connection:
        across_tenants.destroy_last_texts(connection, tenant_id)
        accounts.remove(connection, tenant_id)
    services.indexes.drop(tenant_id)
