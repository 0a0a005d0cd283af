"""The routes of teams."""

from litestar import Router, delete, get, patch, post
from litestar.params import FromPath, JSONBody

from keepwell.accounts import teams
from keepwell.accounts.teams import (
    InvitationCode,
    IssuedInvitation,
    NewTeam,
    RoleChoice,
    TeamDetail,
    Teams,
    TeamSummary,
)
from keepwell.http.context import HttpRequest, caller_of

Id = FromPath[str]
_TEAM = "/teams/{team_id:str}"
_MEMBER = _TEAM + "/members/{member_id:str}"


@get("/teams")
async def list_teams(request: HttpRequest) -> Teams:
    """List the teams that this credential reaches."""
    return await caller_of(request).run(teams.list_teams)


@post("/teams")
async def create_team(request: HttpRequest, data: JSONBody[NewTeam]) -> TeamSummary:
    """Create a team, with you as its owner."""
    return await caller_of(request).run(teams.create_team, data)


@get(_TEAM)
async def get_team(request: HttpRequest, team_id: Id) -> TeamDetail:
    """Read a team, with its members."""
    return await caller_of(request).run(teams.get_team, team_id)


@delete(_TEAM)
async def delete_team(request: HttpRequest, team_id: Id) -> None:
    """Destroy a team and its memories."""
    await caller_of(request).run(teams.delete_team, team_id)


@post(f"{_TEAM}/invitations")
async def invite(request: HttpRequest, team_id: Id, data: JSONBody[RoleChoice]) -> IssuedInvitation:
    """Make an invitation for one person, good for 7 days."""
    caller = caller_of(request)
    return await caller.run(teams.invite, team_id, data, caller.server_url)


@delete(_TEAM + "/invitations/{invitation_id:str}")
async def withdraw_invitation(request: HttpRequest, team_id: Id, invitation_id: Id) -> None:
    """Withdraw an invitation."""
    await caller_of(request).run(teams.withdraw_invitation, team_id, invitation_id)


@post("/invitations/accept", status_code=200)
async def accept_invitation(request: HttpRequest, data: JSONBody[InvitationCode]) -> TeamSummary:
    """Join a team."""
    return await caller_of(request).run(teams.accept_invitation, data)


@patch(_MEMBER, status_code=204)
async def change_role(
    request: HttpRequest, team_id: Id, member_id: Id, data: JSONBody[RoleChoice]
) -> None:
    """Change a member's role."""
    await caller_of(request).run(teams.change_member, team_id, member_id, data.role)


@delete(_MEMBER)
async def remove_member(request: HttpRequest, team_id: Id, member_id: Id) -> None:
    """Remove a member, or leave."""
    await caller_of(request).run(teams.change_member, team_id, member_id, None)


router = Router(
    "/v1",
    route_handlers=[
        *(list_teams, create_team, get_team, delete_team, change_role, remove_member),
        *(invite, withdraw_invitation, accept_invitation),
    ],
    tags=["Teams"],
    security=[{"key": []}],
)
