"""The use cases of OAuth. Each is one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

from authlib.common.security import is_secure_transport
from authlib.oauth2 import OAuth2Error

from keepwell.memories.fields import Input, Namespace
from keepwell.memories.intake import Redactor, admitted
from keepwell.services import Services
from keepwell_infra import clock
from keepwell_infra.sql import Connection
from keepwell_tenants import credentials
from keepwell_tenants.credentials import Terms
from keepwell_tenants.errors import InvalidInputError
from keepwell_tenants.oauth import clients, code_flow, device_flow, redirects
from keepwell_tenants.oauth.clients import Client
from keepwell_tenants.oauth.provider import Grant, Message, Provider, Reply
from keepwell_tenants.oauth.registration import Registration
from keepwell_tenants.scope import ASSISTANT, Permission, Scope

_DOCUMENT_FRESH = 3600 * clock.SECOND


class Consent(Input):
    read_only: bool = False
    extra: list[Permission] = []  # noqa: RUF012 (pydantic copies it)
    """`clear` and `manage` are given only if asked for and ticked."""
    namespace: Namespace | None = None
    teams: list[str] | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """What a person is asked to allow."""

    client: Client
    permissions: list[Permission]
    destination: str | None
    """None in the device flow."""


def answer_endpoint(services: Services, endpoint: str, message: Message) -> Reply:
    """`token`, `revocation` or `device_authorization`."""
    with _provider(services, message.server_url) as provider:
        if endpoint == "token":
            return provider.create_token_response(message)
        return provider.create_endpoint_response(endpoint, message)


def register_client(services: Services, server_url: str, metadata: dict[str, Any]) -> Reply:
    with _provider(services, server_url) as provider:
        return provider.create_endpoint_response("client_registration", _named(services, metadata))


def document_is_fresh(services: Services, client_id: str) -> bool:
    with services.database.read() as connection:
        client = clients.find(connection, client_id)
    return client is not None and clock.now() - client.saved_at < _DOCUMENT_FRESH


def save_document(services: Services, client_id: str, document: dict[str, Any]) -> None:
    try:
        client = Client.described_by(client_id, _named(services, document))
    except OAuth2Error as error:
        raise InvalidInputError(f"client_id: in its document: {error.description}") from None
    with services.database.write() as connection:
        clients.save(connection, client)


def ask(services: Services, message: Message, signed_in: bool) -> Question | Reply:
    """A fault goes to the client only for someone signed in, or we would be an open redirect."""
    with _provider(services, message.server_url, writing=False) as provider:
        try:
            grant = provider.get_consent_grant(message)
        except OAuth2Error as error:
            return _refusal(provider, error, signed_in)
    return _question(grant.client, grant.request.scope, grant.redirect_uri)


def decide(services: Services, scope: Scope, message: Message, consent: Consent | None) -> Reply:
    """None declines."""
    with _provider(services, message.server_url) as provider:
        try:
            grant = provider.get_consent_grant(message)
        except OAuth2Error as error:
            return _refusal(provider, error, True)
        question = _question(grant.client, grant.request.scope, None)
        made = _grant(services, provider.connection, scope, question, consent) if consent else None
        return provider.create_authorization_response(message, made, grant)


def ask_for_device(services: Services, user_code: str) -> Question:
    with services.database.read() as connection:
        return _device_question(connection, device_flow.awaiting(connection, user_code))


def decide_for_device(
    services: Services, scope: Scope, user_code: str, consent: Consent | None
) -> None:
    with services.database.write() as connection:
        device = device_flow.awaiting(connection, user_code)
        question = _device_question(connection, device)
        made = _grant(services, connection, scope, question, consent) if consent else None
        device_flow.decide(connection, device, made)


@contextmanager
def _provider(services: Services, server_url: str, *, writing: bool = True) -> Iterator[Provider]:
    if not is_secure_transport(server_url):
        raise InvalidInputError("OAuth needs HTTPS. The operator must set KEEPWELL_PUBLIC_URL.")
    with services.database.write() if writing else services.database.read() as connection:
        provider = Provider(connection, server_url)
        code_flow.install(provider)
        device_flow.install(provider)
        provider.register_endpoint(cast("Any", Registration))
        yield provider
    if provider.revoked_for:
        services.authenticator.forget(provider.revoked_for)


def _named(services: Services, metadata: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(name := metadata.get("client_name"), str):
        return metadata
    return metadata | {"client_name": Redactor(services.settings).prose(name[:2000])}


def _refusal(provider: Provider, error: OAuth2Error, signed_in: bool) -> Reply:
    if error.redirect_uri and signed_in:
        return provider.handle_error_response(None, error)
    raise InvalidInputError(f"The app's request is faulty ({error.error}). {error.description}")


def _question(client: Client, scope: str | None, redirect_uri: str | None) -> Question:
    permissions = [*map(Permission, client.get_allowed_scope(scope).split())]
    return Question(client, permissions, redirect_uri and redirects.destination(redirect_uri))


def _device_question(connection: Connection, device: device_flow.Device) -> Question:
    client = clients.find(connection, device.client_id)
    if client is None:
        raise InvalidInputError("The app that asked is no longer registered.")
    return _question(client, device.scope, None)


def _grant(
    services: Services, connection: Connection, scope: Scope, question: Question, consent: Consent
) -> Grant:
    scope.require(Permission.MANAGE)
    consent = admitted(services.settings, consent)
    chosen = {Permission.READ} if consent.read_only else ASSISTANT.union(consent.extra)
    permissions = [each for each in question.permissions if each in chosen & scope.permissions]
    if not permissions:
        raise InvalidInputError("That leaves the app no permission that it asked for.")
    terms = Terms(
        name=question.client.name,
        permissions=permissions,
        namespaces=[consent.namespace] if consent.namespace else None,
        teams=consent.teams and [scope.in_team(team).tenant_id for team in consent.teams],
        expires_at=scope.expires_at,
    )
    terms.check_within(scope)
    made = credentials.add(connection, scope.actor_id, "grant", terms, client_id=question.client.id)
    return Grant(made, " ".join(permissions))
