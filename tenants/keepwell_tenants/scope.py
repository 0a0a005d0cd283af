"""What a checked credential becomes. Every use case takes one."""

from dataclasses import dataclass
from enum import StrEnum

from keepwell_tenants.errors import ForbiddenError


class Permission(StrEnum):
    READ = "read"
    WRITE = "write"
    CLEAR = "clear"
    MANAGE = "manage"


ASSISTANT = frozenset({Permission.READ, Permission.WRITE})
OWNER = frozenset(Permission)


@dataclass(frozen=True, slots=True)
class Scope:
    tenant_id: str
    credential_id: str
    permissions: frozenset[Permission]
    home: str | None = None
    """The namespace that this connection writes to, and reads beside the global memories."""
    client: str | None = None
    """What the program that is calling says it is."""

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise ForbiddenError(f"This needs the '{permission}' permission, which you lack.")
