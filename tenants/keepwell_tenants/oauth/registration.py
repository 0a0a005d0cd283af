"""What we publish about ourselves, and dynamic client registration."""

from typing import Any, override

from authlib.oauth2.rfc7591 import ClientRegistrationEndpoint
from authlib.oauth2.rfc8628 import DEVICE_CODE_GRANT_TYPE

from keepwell_tenants.oauth import clients
from keepwell_tenants.oauth.clients import Client
from keepwell_tenants.oauth.provider import AUTH_METHODS, Provider
from keepwell_tenants.scope import ASSISTANT, Permission
from keepwell_tenants.secret import SecretKind, new_secret

_GRANT_TYPES = ["authorization_code", "refresh_token", DEVICE_CODE_GRANT_TYPE]
_KEPT = ("client_name", "redirect_uris", "token_endpoint_auth_method")


def server_metadata(url: str) -> dict[str, Any]:
    return {
        "issuer": url,
        "authorization_endpoint": f"{url}/oauth/authorize",
        "token_endpoint": f"{url}/oauth/token",
        "registration_endpoint": f"{url}/oauth/register",
        "revocation_endpoint": f"{url}/oauth/revoke",
        "device_authorization_endpoint": f"{url}/oauth/device",
        "scopes_supported": [*Permission, "offline_access"],
        "response_types_supported": ["code"],
        "grant_types_supported": _GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": True,
    }


def resource_metadata(url: str, path: str) -> dict[str, Any]:
    return {
        "resource": url + path,
        "resource_name": "Keepwell",
        "authorization_servers": [url],
        "scopes_supported": sorted(ASSISTANT),
        "bearer_methods_supported": ["header"],
    }


class Registration(ClientRegistrationEndpoint[Client]):
    server: Provider

    @override
    def authenticate_token(self, request: Any) -> bool:
        """Anyone may register. A client can do nothing until a person consents."""
        return True

    @override
    def extract_client_metadata(self, request: Any) -> dict[str, Any]:
        """Authlib refuses any scope or grant type that we lack, and real clients send some."""
        given = request.payload.data
        Client.described_by("", given)  # Our rules for callbacks are stricter than Authlib's.
        kept = {name: given[name] for name in _KEPT if given.get(name) is not None}
        request.payload.data = kept | {"grant_types": _GRANT_TYPES, "response_types": ["code"]}
        return super().extract_client_metadata(request)

    @override
    def get_server_metadata(self) -> dict[str, Any]:
        return server_metadata(self.server.url)

    @override
    def generate_client_secret(
        self, request: Any, client_metadata: dict[str, Any] | None = None
    ) -> str | None:
        wanted = self.needs_client_secret(client_metadata or {})
        return new_secret(SecretKind.CLIENT) if wanted else None

    @override
    def save_client(
        self, client_info: dict[str, Any], client_metadata: dict[str, Any], request: Any
    ) -> Client:
        secret = client_info.get("client_secret")
        client = Client.described_by(client_info["client_id"], client_metadata, secret)
        clients.save(self.server.connection, client)
        return client
