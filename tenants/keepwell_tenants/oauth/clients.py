"""OAuth clients: those that register, and those known by a metadata document."""

import hmac
from dataclasses import asdict, dataclass
from typing import Any, override

import sqlalchemy as sa
from authlib.oauth2.rfc6749 import ClientMixin
from authlib.oauth2.rfc7591 import InvalidClientMetadataError, InvalidRedirectURIError

from keepwell_infra import clock
from keepwell_tenants.oauth import redirects
from keepwell_tenants.scope import ASSISTANT, Permission
from keepwell_tenants.secret import hash_secret
from keepwell_tenants.tables import oauth_clients

_MAX_REDIRECTS = 20
_NAME_CHARS = 100


@dataclass(frozen=True)
class Client(ClientMixin):
    id: str
    name: str
    secret_hash: str | None
    redirect_uris: list[str]
    saved_at: int

    @classmethod
    def described_by(
        cls, client_id: str, metadata: dict[str, Any], secret: str | None = None
    ) -> Client:
        uris, name = metadata.get("redirect_uris") or [], metadata.get("client_name") or "An app"
        if not (isinstance(uris, list) and len(uris) <= _MAX_REDIRECTS and isinstance(name, str)):
            raise InvalidClientMetadataError("Give a client_name and at most 20 redirect_uris.")
        if not all(isinstance(uri, str) and redirects.is_allowed(uri) for uri in uris):
            raise InvalidRedirectURIError(
                "A redirect URI must be HTTPS, HTTP on loopback, or an app's own scheme, "
                "without a fragment or user name."
            )
        shown = "".join(filter(str.isprintable, name[:_NAME_CHARS]))
        return cls(client_id, shown, secret and hash_secret(secret), uris, clock.now())

    @override
    def get_client_id(self) -> str:
        return self.id

    @override
    def get_default_redirect_uri(self) -> str | None:
        return self.redirect_uris[0] if len(self.redirect_uris) == 1 else None

    @override
    def get_allowed_scope(self, scope: str | None) -> str:
        """Clients ask for scopes of other servers too, such as `openid`. Those are left out."""
        asked = (scope or "").split()
        return " ".join([each for each in Permission if each in asked] or sorted(ASSISTANT))

    @override
    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return any(redirects.matches(redirect_uri, known) for known in self.redirect_uris)

    @override
    def check_client_secret(self, client_secret: str) -> bool:
        return hmac.compare_digest(self.secret_hash or "", hash_secret(client_secret))

    @override
    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return (method == "none") == (self.secret_hash is None)

    @override
    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    @override
    def check_grant_type(self, grant_type: str) -> bool:
        """Any client may use any of ours; each needs the person's consent."""
        return True


def find(connection: sa.Connection, client_id: str) -> Client | None:
    if not client_id.isprintable():
        return None
    row = connection.execute(oauth_clients.select().where(oauth_clients.c.id == client_id)).first()
    return Client(*row) if row else None


def save(connection: sa.Connection, client: Client) -> None:
    connection.execute(oauth_clients.delete().where(oauth_clients.c.id == client.id))
    connection.execute(oauth_clients.insert().values(asdict(client)))
