"""Signing up, and signing in to a browser session."""

from dataclasses import dataclass

from pydantic import Field

from keepwell.accounts.teams import use_invitation
from keepwell.memories.fields import Input, Name
from keepwell.memories.intake import Redactor, admitted
from keepwell.services import Services
from keepwell.settings import SignUp
from keepwell_infra import clock
from keepwell_infra.sql import Connection
from keepwell_tenants import accounts, credentials
from keepwell_tenants.accounts import CreatedTenant, Identity
from keepwell_tenants.credentials import Terms
from keepwell_tenants.errors import ConflictError, ForbiddenError
from keepwell_tenants.scope import OWNER, Permission, Scope

SESSION_SECONDS = 12 * 3600

_CLOSED = "This server does not take sign-ups this way. Ask its operator for an account."


class NewAccount(Input):
    name: Name = Field(max_length=100)


@dataclass(frozen=True, slots=True)
class Entry:
    """On what grounds a newcomer asks for an account."""

    mode: SignUp
    invitation: str | None = None


def may_sign_up_alone(services: Services, entry: Entry) -> bool:
    """Without a provider, which rules out a verified address."""
    return not services.settings.signup_domains and (entry.mode == "open" or bool(entry.invitation))


def sign_up(services: Services, request: NewAccount, entry: Entry) -> tuple[CreatedTenant, str]:
    """The account, and a session's secret."""
    if not may_sign_up_alone(services, entry):
        raise ForbiddenError(_CLOSED)
    with services.database.write() as connection:
        made = accounts.create_tenant(connection, admitted(services.settings, request).name)
        if entry.invitation:
            use_invitation(services, connection, entry.invitation, made.id)
        return made, _open_session(connection, made.id)


def sign_in_with_key(services: Services, scope: Scope) -> str:
    """The session can do no more than the key, and ends with it."""
    if not scope.allows(Permission.MANAGE):
        raise ForbiddenError("That key is for assistants. Sign in with your owner key.")
    with services.database.write() as connection:
        return _open_session(connection, scope.actor_id, scope)


def sign_in_known(services: Services, identity: Identity) -> str | None:
    with services.database.write() as connection:
        holder = accounts.holder_of(connection, identity)
        return _open_session(connection, holder) if holder else None


def sign_up_with_identity(services: Services, identity: Identity, entry: Entry) -> str:
    if entry.mode == "closed" and not entry.invitation:
        raise ForbiddenError(_CLOSED)
    domains = {address.rpartition("@")[2].lower() for address in identity.verified_emails}
    if (allowed := services.settings.signup_domains) and domains.isdisjoint(allowed):
        raise ForbiddenError(f"Sign-up needs a verified e-mail address at {' or '.join(allowed)}.")
    name = "".join(filter(str.isprintable, Redactor(services.settings).prose(identity.name)))
    with services.database.write() as connection:
        if not (holder := accounts.holder_of(connection, identity)):
            holder = accounts.add(connection, name[:100].strip() or "Someone").id
            accounts.link(connection, holder, identity)
            if entry.invitation:
                use_invitation(services, connection, entry.invitation, holder)
        return _open_session(connection, holder)


def link_identity(services: Services, scope: Scope, identity: Identity) -> None:
    """An identity has every permission, for good, so only such a credential may add one."""
    Terms("", sorted(OWNER)).check_within(scope)
    with services.database.write() as connection:
        if (holder := accounts.holder_of(connection, identity)) is None:
            accounts.link(connection, scope.actor_id, identity)
        elif holder != scope.actor_id:
            raise ConflictError("That sign-in already belongs to another account.")


def sign_out(services: Services, scope: Scope) -> None:
    with services.authenticator.changing_access(scope.actor_id) as connection:
        credentials.revoke(connection, scope.actor_id, scope.credential_id)


def _open_session(connection: Connection, tenant_id: str, key: Scope | None = None) -> str:
    if accounts.get(connection, tenant_id).suspended:
        raise ForbiddenError("This account is suspended. Ask the server's operator.")
    ends = clock.now() + SESSION_SECONDS * clock.SECOND
    terms = Terms("Browser", sorted(key.permissions if key else OWNER), expires_at=ends)
    parent = key.credential_id if key else None
    return credentials.issue(connection, tenant_id, "session", terms, signed_in_with=parent)[1]
