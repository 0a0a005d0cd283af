"""Who is in which team, and who is invited."""

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_tenants.errors import ConflictError, NotFoundError
from keepwell_tenants.scope import Role, Team
from keepwell_tenants.secret import SecretKind, hash_secret, new_id, new_secret
from keepwell_tenants.stored import Instant, Stored
from keepwell_tenants.tables import invitations, memberships, tenants

_INVITATION_DAYS = 7

_m, _t, _i = memberships.c, tenants.c, invitations.c
_TEAMS = (
    sa.select(_t.id, _t.name, _m.role, _t.max_memories)
    .join(memberships, _m.team_id == _t.id)
    .where(_m.member_id == sa.bindparam("member"))
    .order_by(_t.name, _t.id)
)
_SENDER = tenants.alias("sender")
_ACTIVE_TEAMS = _TEAMS.where(~_t.suspended)
_INVITATIONS = sa.select(invitations, _t.name.label("team_name")).join(tenants, _t.id == _i.team_id)


class Member(Stored):
    id: str
    name: str
    role: Role


class Invitation(Stored):
    id: str
    team_id: str
    team_name: str
    role: Role
    expires_at: Instant


def teams_of(connection: sa.Connection, member_id: str, *, suspended: bool = False) -> list[Team]:
    rows = connection.execute(_TEAMS if suspended else _ACTIVE_TEAMS, {"member": member_id})
    return [Team(row.id, row.name, Role(row.role), row.max_memories) for row in rows]


def members(connection: sa.Connection, team_id: str) -> list[Member]:
    query = (
        sa.select(_t.id, _t.name, _m.role)
        .join(memberships, _m.member_id == _t.id)
        .where(_m.team_id == team_id)
        .order_by(_t.name, _t.id)
    )
    return [*map(Member.model_validate, connection.execute(query))]


def set_role(connection: sa.Connection, team_id: str, member_id: str, role: Role | None) -> None:
    """Add a member, change their role, or with None remove them."""
    owners = [each.id for each in members(connection, team_id) if each.role is Role.OWNER]
    if role is not Role.OWNER:
        if owners == [member_id]:
            raise ConflictError("A team needs an owner. Appoint another, or delete the team.")
        # Or they could come back by an invitation of their own.
        theirs = sa.and_(_i.team_id == team_id, _i.inviter_id == member_id)
        connection.execute(invitations.delete().where(theirs))
    connection.execute(memberships.delete().where(_m.team_id == team_id, _m.member_id == member_id))
    if role:
        row = {"team_id": team_id, "member_id": member_id, "role": role}
        connection.execute(memberships.insert().values(row))


def invite(connection: sa.Connection, team_id: str, inviter_id: str, role: Role) -> str:
    """Return the code, which works once."""
    code = new_secret(SecretKind.INVITATION)
    row = {"id": new_id(), "team_id": team_id, "inviter_id": inviter_id, "role": role}
    expires_at = clock.now() + _INVITATION_DAYS * clock.DAY
    connection.execute(
        invitations.insert().values(**row, secret_hash=hash_secret(code), expires_at=expires_at)
    )
    return code


def open_invitations(connection: sa.Connection, team_id: str) -> list[Invitation]:
    query = _INVITATIONS.where(_i.team_id == team_id, _i.expires_at > clock.now())
    return [*map(Invitation.model_validate, connection.execute(query.order_by(_i.expires_at)))]


def invitation(connection: sa.Connection, code: str) -> Invitation:
    usable = _i.secret_hash == hash_secret(code), _i.expires_at > clock.now(), ~_t.suspended
    active = sa.exists().where(_SENDER.c.id == _i.inviter_id, ~_SENDER.c.suspended)
    row = connection.execute(_INVITATIONS.where(*usable, active)).first()
    if row is None:
        raise NotFoundError("That invitation has expired, or was used or withdrawn.")
    return Invitation.model_validate(row)


def withdraw(connection: sa.Connection, team_id: str, invitation_id: str) -> None:
    statement = invitations.delete().where(_i.team_id == team_id, _i.id == invitation_id)
    if not connection.execute(statement).rowcount:
        raise NotFoundError("There is no invitation with that id.")
