"""The authorization code with PKCE, refresh tokens that rotate, and revocation."""

from typing import Any, cast, override

from authlib.oauth2.rfc6749 import (
    AuthorizationCodeGrant,
    InvalidGrantError,
    OAuth2Request,
    RefreshTokenGrant,
)
from authlib.oauth2.rfc7009 import RevocationEndpoint
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oauth2.rfc9207 import IssuerParameter

from keepwell_tenants.oauth import tokens
from keepwell_tenants.oauth.clients import Client
from keepwell_tenants.oauth.provider import AUTH_METHODS, Grant, Provider
from keepwell_tenants.oauth.tokens import Token
from keepwell_tenants.secret import SecretKind, new_secret

type _Request = OAuth2Request[Client, Grant]


def install(provider: Provider) -> None:
    provider.register_grant(_CodeGrant, [_S256Only()])
    provider.register_grant(_RefreshGrant)
    provider.register_endpoint(cast("Any", _Revocation))
    provider.register_extension(_Issuer(provider.url))


def _usable(provider: Provider, kind: SecretKind, secret: str, client: Client) -> Token | None:
    """A second use means that two parties hold the secret, so it ends the grant for both."""
    token = tokens.find(provider.connection, kind, secret)
    if token is None or not token.check_client(client):
        return None
    if token.spent:
        provider.end_grant(token)
    return None if token.spent or token.is_expired() or token.audience != provider.url else token


def _spend(provider: Provider, token: Token) -> None:
    if not tokens.spend(provider.connection, token):
        provider.end_grant(token)
        raise InvalidGrantError


class _S256Only(CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012

    @override
    def is_code_challenge_required(self, request: Any) -> bool:
        return True


class _Issuer(IssuerParameter):
    def __init__(self, url: str) -> None:
        self._url = url

    @override
    def get_issuer(self) -> str:
        return self._url


class _CodeGrant(AuthorizationCodeGrant[Client, Grant, Token]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    server: Provider

    @override
    def validate_requested_scope(self) -> None:
        self.server.check_resource(self.request)

    @override
    def generate_authorization_code(self) -> str:
        return new_secret(SecretKind.CODE)

    @override
    def save_authorization_code(self, code: str, request: _Request) -> None:
        tokens.save(
            self.server.connection,
            SecretKind.CODE,
            code,
            credential_id=request.user.credential_id,
            scope=request.user.scope,
            audience=self.server.url,
            redirect_uri=request.payload.redirect_uri,
            code_challenge=request.payload.data["code_challenge"],
        )

    @override
    def query_authorization_code(self, code: str, client: Client) -> Token | None:
        self.server.check_resource(self.request)
        return _usable(self.server, SecretKind.CODE, code, client)

    @override
    def delete_authorization_code(self, authorization_code: Token) -> None:
        _spend(self.server, authorization_code)

    @override
    def authenticate_user(self, authorization_code: Token) -> Grant:
        return Grant(authorization_code.credential_id, authorization_code.scope)


class _RefreshGrant(RefreshTokenGrant[Client, Grant, Token]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    INCLUDE_NEW_REFRESH_TOKEN = True
    server: Provider

    @override
    def authenticate_refresh_token(self, refresh_token: str) -> Token | None:
        self.server.check_resource(self.request)
        return _usable(self.server, SecretKind.REFRESH, refresh_token, self.request.client)

    @override
    def _validate_token_scope(self, token: Token) -> None:
        """Clients repeat what they first asked for. They get the part that was granted."""

    @override
    def issue_token(self, user: Grant, refresh_token: Token) -> dict[str, Any]:
        self.request.user = user
        return super().issue_token(user, refresh_token)

    @override
    def authenticate_user(self, refresh_token: Token) -> Grant:
        return Grant(refresh_token.credential_id, refresh_token.scope)

    @override
    def revoke_old_credential(self, refresh_token: Token) -> None:
        _spend(self.server, refresh_token)


class _Revocation(RevocationEndpoint[Client, Grant, Token]):
    server: Provider

    @override
    def query_token(self, token_string: str, token_type_hint: str) -> Token | None:
        kind = SecretKind(token_type_hint.removesuffix("_token"))
        return tokens.find(self.server.connection, kind, token_string)

    @override
    def revoke_token(self, token: Token, request: _Request) -> None:
        self.server.end_grant(token)
