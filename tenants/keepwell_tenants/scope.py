"""What a checked credential becomes. Every use case takes one."""

from dataclasses import dataclass, replace
from enum import StrEnum

from keepwell_tenants.errors import (
    ForbiddenError,
    InvalidInputError,
    MissingPermissionError,
    NotFoundError,
)


class Permission(StrEnum):
    READ = "read"
    WRITE = "write"
    CLEAR = "clear"
    MANAGE = "manage"


ASSISTANT = frozenset({Permission.READ, Permission.WRITE})
OWNER = frozenset(Permission)
OPERATOR = "admin"
"""The `credential_id` of the operator acting for a person."""


class Role(StrEnum):
    OWNER = "owner"
    WRITER = "writer"
    READER = "reader"


ROLE_ALLOWS = {Role.OWNER: OWNER, Role.WRITER: ASSISTANT, Role.READER: frozenset({Permission.READ})}


@dataclass(frozen=True, slots=True)
class Team:
    """A team, as one of its members sees it."""

    id: str
    name: str
    role: Role
    max_memories: int | None = None


@dataclass(frozen=True, slots=True)
class Scope:
    actor_id: str
    """The person's own tenant."""
    credential_id: str
    permissions: frozenset[Permission]
    actor_name: str = ""
    namespaces: tuple[str, ...] | None = None
    """The only ones that it may reach. None for all."""
    teams: tuple[Team, ...] = ()
    team: Team | None = None
    """The team whose memories this works on, in place of the person's."""
    home: str | None = None
    """The namespace that this connection writes to, and reads beside the global memories."""
    client: str | None = None
    """What the program that is calling says it is."""
    toolset: str | None = None
    expires_at: int | None = None
    """Nothing that this makes may last longer. A browser session has its key's."""
    rate_limit: int | None = None
    max_memories: int | None = None

    @property
    def tenant_id(self) -> str:
        return self.team.id if self.team else self.actor_id

    def allows(self, permission: Permission) -> bool:
        by_role = self.team is None or permission in ROLE_ALLOWS[self.team.role]
        return by_role and permission in self.permissions

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise MissingPermissionError(permission)
        if self.team and not self.allows(permission):
            raise ForbiddenError(f"A {self.team.role} of that team may not do this.")

    def reaches(self, namespace: str) -> bool:
        return self.namespaces is None or namespace in self.namespaces

    def require_namespace(self, namespace: str) -> None:
        if not self.reaches(namespace):
            names = ", ".join(f'"{name}"' for name in self.namespaces or ())
            raise ForbiddenError(f"namespace: this credential is limited to {names}.")

    def in_team(self, id_or_name: str | None) -> Scope:
        """Without a team, this scope itself."""
        if not id_or_name:
            return self
        found = [team for team in self.teams if team.id == id_or_name] or [
            team for team in self.teams if team.name.casefold() == id_or_name.casefold()
        ]
        if len(found) == 1:
            return replace(self, team=found[0], max_memories=found[0].max_memories)
        known = ", ".join(f'"{team.name}" ({team.id})' for team in found or self.teams) or "none"
        if found:
            raise InvalidInputError(f"team: several have that name. Give an id: {known}.")
        raise NotFoundError(f"team: you have no such team. Your teams: {known}.")

    def with_teams(self) -> list[Scope]:
        """The person's scope, then each team's."""
        return [self, *(self.in_team(team.id) for team in self.teams)]
