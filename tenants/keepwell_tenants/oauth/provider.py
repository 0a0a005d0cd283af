"""Authlib's server, bound to one transaction and to the address that we were reached at."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, override

import sqlalchemy as sa
from authlib.oauth2 import OAuth2Error
from authlib.oauth2.rfc6749 import AuthorizationServer, InvalidRequestError, OAuth2Request
from authlib.oauth2.rfc6749.requests import BasicOAuth2Payload, JsonPayload, JsonRequest

from keepwell_tenants import credentials
from keepwell_tenants.oauth import clients, tokens
from keepwell_tenants.oauth.clients import Client
from keepwell_tenants.oauth.tokens import Token
from keepwell_tenants.secret import SecretKind, new_secret

AUTH_METHODS = ["client_secret_basic", "client_secret_post", "none"]
RESOURCE_PATHS = ("", "/mcp", "/sse", "/v1")


class Message(NamedTuple):
    """A request to an OAuth endpoint."""

    server_url: str
    method: str
    fields: Mapping[str, list[str]]
    authorization: str = ""


class Reply(NamedTuple):
    status: int
    body: dict[str, Any] | str | None
    headers: dict[str, str]


class Grant(NamedTuple):
    """Authlib's "user": the credential that the person's consent made."""

    credential_id: str
    scope: str


class InvalidTargetError(OAuth2Error):
    error = "invalid_target"


class _Request(OAuth2Request[Client, Grant]):
    def __init__(self, message: Message) -> None:
        headers = {"Authorization": message.authorization} if message.authorization else {}
        super().__init__(message.method, message.server_url, headers=headers)
        self.fields = message.fields
        self.payload = BasicOAuth2Payload({name: each[0] for name, each in self.fields.items()})

    @property
    @override
    def args(self) -> Mapping[str, str]:
        return self.payload.data

    @property
    @override
    def form(self) -> Mapping[str, str]:
        return self.payload.data


@dataclass
class _JsonPayload(JsonPayload):
    data: Any = None


class Provider(AuthorizationServer[Client, Grant, Reply]):
    defer_anonymous_errors = False

    def __init__(self, connection: sa.Connection, server_url: str) -> None:
        super().__init__()
        self.connection = connection
        self.url = server_url
        self.revoked_for: set[str] = set()
        """The tenants who have lost a grant in this transaction."""
        self.register_token_generator("default", _generate_tokens)

    def check_resource(self, request: Any) -> None:
        """Authlib lacks RFC 8707. Whichever of our endpoints is named, the audience is we."""
        ours = {self.url.lower() + path for path in RESOURCE_PATHS}
        for resource in request.fields.get("resource", ()):
            if "#" in resource or resource.partition("?")[0].rstrip("/").lower() not in ours:
                raise InvalidTargetError("The resource is not this server.")

    def end_grant(self, token: Token) -> None:
        credentials.revoke(self.connection, token.tenant_id, token.credential_id)
        self.revoked_for.add(token.tenant_id)

    @override
    def query_client(self, client_id: str) -> Client | None:
        return clients.find(self.connection, client_id)

    @override
    def save_token(self, token: dict[str, Any], request: OAuth2Request[Client, Grant]) -> None:
        grant = request.user
        shared = {"credential_id": grant.credential_id, "audience": self.url}
        access, refresh = token["access_token"], token["refresh_token"]
        tokens.save(self.connection, SecretKind.ACCESS, access, scope=token["scope"], **shared)
        tokens.save(self.connection, SecretKind.REFRESH, refresh, scope=grant.scope, **shared)

    @override
    def create_oauth2_request(self, request: Any) -> OAuth2Request[Client, Grant]:
        if isinstance(request, _Request):
            return request
        if any(len(each) > 1 for name, each in request.fields.items() if name != "resource"):
            raise InvalidRequestError("A parameter is repeated.")
        return _Request(request)

    @override
    def create_json_request(self, request: Any) -> JsonRequest:
        made = JsonRequest("POST", self.url)
        made.payload = _JsonPayload(request)
        return made

    @override
    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Reply:
        return Reply(status or 200, body, dict(headers))

    @override
    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        pass


def _generate_tokens(*, scope: str, request: Any, **_: Any) -> dict[str, Any]:
    granted = request.user.scope.split()
    return {
        "token_type": "Bearer",
        "access_token": new_secret(SecretKind.ACCESS),
        "expires_in": tokens.LIFETIME_SECONDS[SecretKind.ACCESS],
        "refresh_token": new_secret(SecretKind.REFRESH),
        "scope": " ".join([each for each in granted if each in scope.split()] or granted),
    }
