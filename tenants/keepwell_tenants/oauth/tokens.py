"""Codes and tokens in SQL, as hashes. Each belongs to a grant, which is a credential."""

from dataclasses import dataclass
from typing import Any, override

import sqlalchemy as sa
from authlib.oauth2.rfc6749 import AuthorizationCodeMixin, TokenMixin

from keepwell_infra import clock
from keepwell_tenants.secret import SecretKind, hash_secret
from keepwell_tenants.tables import credentials, oauth_tokens

LIFETIME_SECONDS = {
    SecretKind.CODE: 300,
    SecretKind.ACCESS: 3600,
    SecretKind.REFRESH: 90 * 86_400,
}

_o, _c = oauth_tokens.c, credentials.c


@dataclass(frozen=True)
class Token(AuthorizationCodeMixin, TokenMixin):
    secret_hash: str
    credential_id: str
    kind: str
    scope: str
    audience: str
    redirect_uri: str | None
    code_challenge: str | None
    spent: bool
    expires_at: int
    tenant_id: str
    client_id: str
    grant_expires_at: int | None
    code_challenge_method: str = "S256"

    @override
    def get_redirect_uri(self) -> str | None:
        return self.redirect_uri

    @override
    def get_scope(self) -> str:
        return self.scope

    @override
    def check_client(self, client: Any) -> bool:
        return bool(client.id == self.client_id)

    @override
    def is_expired(self) -> bool:
        return min(self.expires_at, self.grant_expires_at or self.expires_at) <= clock.now()


def save(connection: sa.Connection, kind: SecretKind, secret: str, **columns: Any) -> None:
    expires_at = clock.now() + LIFETIME_SECONDS[kind] * clock.SECOND
    row = {
        "secret_hash": hash_secret(secret),
        "kind": kind,
        "spent": False,
        "expires_at": expires_at,
    }
    connection.execute(oauth_tokens.insert().values(row | columns))


def find(connection: sa.Connection, kind: SecretKind, secret: str) -> Token | None:
    query = (
        sa.select(oauth_tokens, _c.tenant_id, _c.client_id, _c.expires_at.label("grant_expires_at"))
        .join(credentials, _c.id == _o.credential_id)
        .where(_o.secret_hash == hash_secret(secret), _o.kind == kind)
    )
    row = connection.execute(query).first()
    return Token(*row) if row else None


def spend(connection: sa.Connection, token: Token) -> bool:
    """False if someone else was first."""
    statement = oauth_tokens.update().where(_o.secret_hash == token.secret_hash, ~_o.spent)
    return bool(connection.execute(statement.values(spent=True)).rowcount)
