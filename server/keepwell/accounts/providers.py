"""GitHub, Google and any OpenID Connect provider, through Authlib's client."""

import logging
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth

from keepwell.settings import Settings
from keepwell_tenants.accounts import Identity
from keepwell_tenants.errors import UnauthenticatedError

log = logging.getLogger(__name__)

_FAILURES = (AuthlibBaseError, httpx2.HTTPError, ValueError, KeyError, TypeError)


@dataclass(frozen=True, slots=True)
class IdentityProvider:
    label: str
    issuer: str
    app: Any
    is_github: bool = False

    async def begin(self, callback: str) -> dict[str, str]:
        """The `url` to go to, with the `state`, `nonce` and `code_verifier` to keep meanwhile."""
        try:
            return dict(await self.app.create_authorization_url(callback))
        except _FAILURES as error:
            raise self._failed(error) from None

    async def finish(self, callback: str, code: str, begun: dict[str, str]) -> Identity:
        try:
            verifier = begun["code_verifier"]
            token = await self.app.fetch_access_token(callback, code=code, code_verifier=verifier)
            if self.is_github:
                return await self._github_identity(token)
            claims = await self.app.parse_id_token(token, nonce=begun["nonce"])
            if "email" not in claims and "userinfo_endpoint" in self.app.server_metadata:
                # A provider may keep the profile out of the ID token. Authlib compares subjects.
                claims = await self.app.userinfo(token=token | {"userinfo": claims})
            emails = [claims["email"]] if claims.get("email_verified") in (True, "true") else []
            name = claims.get("name") or claims.get("preferred_username") or ""
            return Identity(self.issuer, str(claims["sub"]), str(name), emails)
        except (*_FAILURES, AttributeError) as error:
            raise self._failed(error) from None

    async def _github_identity(self, token: Any) -> Identity:
        user = (await self.app.get("user", token=token)).raise_for_status().json()
        emails = (await self.app.get("user/emails", token=token)).raise_for_status().json()
        verified = [each["email"] for each in emails if each["verified"]]
        # The number is for life. A login can be given up, and then taken by someone else.
        return Identity(self.issuer, str(user["id"]), user["name"] or user["login"], verified)

    def _failed(self, error: Exception) -> UnauthenticatedError:
        code = getattr(error, "error", "")
        log.warning("Sign-in with %s failed: %s %.60r", self.label, type(error).__name__, code)
        return UnauthenticatedError(f"Signing in with {self.label} failed. Please try again.")


def configured_providers(settings: Settings) -> dict[str, IdentityProvider]:
    registry, providers = OAuth(), {}

    def app(name: str, scope: str, **addresses: Any) -> Any:
        return registry.register(
            name,
            client_id=getattr(settings, f"{name}_client_id"),
            client_secret=getattr(settings, f"{name}_client_secret").get_secret_value(),
            client_kwargs={"scope": scope, "code_challenge_method": "S256", "timeout": 10},
            **addresses,
        )

    for name, label, issuer in (
        ("google", "Google", "https://accounts.google.com"),
        ("oidc", settings.oidc_name, str(settings.oidc_issuer).rstrip("/")),
    ):
        if getattr(settings, f"{name}_client_id"):
            metadata = f"{issuer}/.well-known/openid-configuration"
            made = app(name, "openid email profile", server_metadata_url=metadata)
            providers[name] = IdentityProvider(label, issuer, made)
    if settings.github_client_id:
        site = str(settings.github_url or "https://github.com").rstrip("/")
        made = app(
            "github",
            "user:email",
            authorize_url=f"{site}/login/oauth/authorize",
            access_token_url=f"{site}/login/oauth/access_token",
            api_base_url=f"{site}/api/v3/" if settings.github_url else "https://api.github.com/",
        )
        providers["github"] = IdentityProvider("GitHub", site, made, is_github=True)
    return providers
