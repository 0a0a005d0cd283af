"""Teams: making one, inviting people, and changing who is in it."""

from pydantic import BaseModel, Field

from keepwell.accounts.deletion import destroy_tenant
from keepwell.memories.fields import Input, Name
from keepwell.memories.intake import admitted
from keepwell.services import Services
from keepwell_infra.sql import Connection
from keepwell_tenants import accounts, teams
from keepwell_tenants.errors import ConflictError, ForbiddenError, NotFoundError
from keepwell_tenants.scope import ROLE_ALLOWS, Permission, Role, Scope
from keepwell_tenants.teams import Invitation, Member

_MAX_OPEN_INVITATIONS = 200


class NewTeam(Input):
    name: Name = Field(max_length=100)


class RoleChoice(Input):
    role: Role = Role.WRITER


class InvitationCode(Input):
    code: Name = Field(max_length=100)


class TeamSummary(BaseModel):
    id: str
    name: str
    role: Role = Field(description="Your own.")


class Teams(BaseModel):
    items: list[TeamSummary]


class TeamDetail(TeamSummary):
    members: list[Member]
    invitations: list[Invitation] = Field(description="The open ones. Only owners see them.")


class IssuedInvitation(Invitation):
    code: str = Field(description="Shown only here. It works once.")
    url: str


def list_teams(_services: Services, scope: Scope) -> Teams:
    scope.require(Permission.READ)
    return Teams(items=[TeamSummary(id=t.id, name=t.name, role=t.role) for t in scope.teams])


def get_team(services: Services, scope: Scope, team_id: str) -> TeamDetail:
    scope.require(Permission.MANAGE)
    inside = scope.in_team(team_id)
    (team,) = (each for each in scope.teams if each.id == inside.tenant_id)
    with services.database.read() as connection:
        members = teams.members(connection, team.id)
        invited = teams.open_invitations(connection, team.id) if team.role is Role.OWNER else []
    return TeamDetail(
        id=team.id, name=team.name, role=team.role, members=members, invitations=invited
    )


def create_team(services: Services, scope: Scope, request: NewTeam) -> TeamSummary:
    scope.require(Permission.MANAGE)
    with services.authenticator.changing_access(scope.actor_id) as connection:
        team = accounts.add(connection, admitted(services.settings, request).name, "team")
        accounts.change(connection, team.id, max_memories=scope.max_memories)
        join(services, connection, team.id, scope.actor_id, Role.OWNER)
    return TeamSummary(id=team.id, name=team.name, role=Role.OWNER)


def delete_team(services: Services, scope: Scope, team_id: str) -> None:
    scope.require(Permission.CLEAR)
    destroy_tenant(services, _owned(scope, team_id))


def invite(
    services: Services, scope: Scope, team_id: str, choice: RoleChoice, server_url: str
) -> IssuedInvitation:
    team_id = _owned(scope, team_id)
    _check_may_give(scope, choice.role)
    with services.database.write() as connection:
        if len(teams.open_invitations(connection, team_id)) >= _MAX_OPEN_INVITATIONS:
            raise ForbiddenError(
                f"{_MAX_OPEN_INVITATIONS} invitations are open. Withdraw one first."
            )
        code = teams.invite(connection, team_id, scope.actor_id, choice.role)
        made = teams.invitation(connection, code)
    return IssuedInvitation(**dict(made), code=code, url=f"{server_url}/invite/{code}")


def withdraw_invitation(services: Services, scope: Scope, team_id: str, invitation_id: str) -> None:
    with services.database.write() as connection:
        teams.withdraw(connection, _owned(scope, team_id), invitation_id)


def describe_invitation(services: Services, code: str) -> Invitation:
    with services.database.read() as connection:
        return teams.invitation(connection, code)


def accept_invitation(services: Services, scope: Scope, request: InvitationCode) -> TeamSummary:
    scope.require(Permission.MANAGE)
    with services.authenticator.changing_access(scope.actor_id) as connection:
        used = use_invitation(services, connection, request.code, scope.actor_id)
    return TeamSummary(id=used.team_id, name=used.team_name, role=used.role)


def change_member(
    services: Services, scope: Scope, team_id: str, member_id: str, role: Role | None
) -> None:
    """With no role, remove them. Anyone may remove themselves."""
    scope.require(Permission.MANAGE)
    if role:
        _check_may_give(scope, role)
    leaving = role is None and member_id == scope.actor_id
    team_id = scope.in_team(team_id).tenant_id if leaving else _owned(scope, team_id)
    with services.authenticator.changing_access(team_id) as connection:
        if member_id not in {member.id for member in teams.members(connection, team_id)}:
            raise NotFoundError("That person is not in the team. People join by invitation.")
        teams.set_role(connection, team_id, member_id, role)


def use_invitation(
    services: Services, connection: Connection, code: str, member_id: str
) -> Invitation:
    invitation = teams.invitation(connection, code)
    if member_id in {member.id for member in teams.members(connection, invitation.team_id)}:
        raise ConflictError("You are already in that team. The invitation is still unused.")
    teams.withdraw(connection, invitation.team_id, invitation.id)
    join(services, connection, invitation.team_id, member_id, invitation.role)
    return invitation


def join(
    services: Services, connection: Connection, team_id: str, member_id: str, role: Role
) -> None:
    """A search reads each of a person's teams, so their number is limited."""
    teams.set_role(connection, team_id, member_id, role)
    joined = len(teams.teams_of(connection, member_id, suspended=True))
    services.settings.check("max_teams", "teams", joined, "teams")


def _check_may_give(scope: Scope, role: Role) -> None:
    """Or a lesser key could give a second account of its holder's what it lacks itself."""
    for permission in sorted(ROLE_ALLOWS[role]):
        scope.require(permission)


def _owned(scope: Scope, team_id: str) -> str:
    scope.require(Permission.MANAGE)
    inside = scope.in_team(team_id)
    inside.require(Permission.MANAGE)
    return inside.tenant_id
