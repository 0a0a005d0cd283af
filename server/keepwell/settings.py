"""Every setting, read once from `KEEPWELL_*` variables. docs/settings.md is made from this."""

from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode

from keepwell.limits import Limits

PREFIX = "KEEPWELL_"


class StartupError(Exception):
    """The server cannot start. The message says why, and what to do."""


def _bare_url(url: HttpUrl) -> HttpUrl:
    if url.query or url.fragment or url.username or url.password:
        raise ValueError("it must hold only a scheme, a host, a port and a path")
    return url


def _comma_separated(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Networks = Annotated[list[IPv4Network | IPv6Network], NoDecode, BeforeValidator(_comma_separated)]
Domains = Annotated[
    list[Annotated[str, AfterValidator(lambda domain: domain.lower().removeprefix("@"))]],
    NoDecode,
    BeforeValidator(_comma_separated),
]
SignUp = Literal["open", "login", "closed"]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


class Settings(BaseSettings, Limits, env_prefix=PREFIX, env_ignore_empty=True, frozen=True):
    data_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_data_path("keepwell", appauthor=False),
        description="Holds the database and the index. Default: the platform's data folder.",
    )
    model_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_cache_path("keepwell", False) / "models",
        description="Where the model is kept. Default: the platform's cache folder.",
    )
    admin_key: SecretStr | None = Field(
        None,
        min_length=32,
        description="The bearer key of `/admin`, 32 characters or more. Wins over a generated one.",
    )
    public_url: Annotated[HttpUrl, AfterValidator(_bare_url)] | None = Field(
        None,
        description="The address that clients use, with any path prefix. Requests for any other "
        "host name but `localhost` are refused.",
    )
    trusted_proxies: Networks = Field(
        [], description="Addresses or networks whose `X-Forwarded-*` headers are believed."
    )
    rate_limit: int = Field(100, ge=0, description="Requests a minute per user; 0 for no limit.")
    address_rate_limit: int = Field(
        100,
        ge=0,
        description="Failed credentials, registrations and device codes a minute per client "
        "address, and a tenth as many sign-ups; 0 for no limit.",
    )
    signup: SignUp | None = Field(
        None,
        description="`open`, `login` or `closed`. Default: `open` on loopback with no public URL "
        "and no forwarding header, else `closed`.",
    )
    signup_domains: Domains = Field(
        [], description="If set, sign-up needs a verified e-mail address at one of these domains."
    )
    github_client_id: str | None = Field(None, description="For signing in with GitHub.")
    github_client_secret: SecretStr | None = Field(None, description="Its secret.")
    github_url: HttpUrl | None = Field(None, description="A GitHub Enterprise Server's address.")
    google_client_id: str | None = Field(None, description="For signing in with Google.")
    google_client_secret: SecretStr | None = Field(None, description="Its secret.")
    oidc_issuer: HttpUrl | None = Field(None, description="Any OpenID Connect provider's issuer.")
    oidc_client_id: str | None = Field(None, description="Our client id there.")
    oidc_client_secret: SecretStr | None = Field(None, description="Its secret.")
    oidc_name: str = Field("single sign-on", description="Its name on the sign-in page.")
    redact: bool = Field(True, description="Remove secrets from text before it is stored.")
    audit_days: int = Field(90, ge=1, le=36_500, description="How long audit rows are kept.")
    open_shards: int = Field(128, ge=1, description="How many tenants' indexes stay open.")
    log_level: LogLevel = Field("info", description="`debug`, `info`, `warning` or `error`.")

    @property
    def base_url(self) -> str | None:
        return str(self.public_url).rstrip("/") if self.public_url else None

    @property
    def path_prefix(self) -> str:
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""


def _with_whole_providers(settings: Settings) -> Settings:
    configured = False
    for provider, more in (("github", ()), ("google", ()), ("oidc", ("issuer",))):
        names = [f"{provider}_{part}" for part in ("client_id", "client_secret", *more)]
        missing = [name for name in names if not getattr(settings, name)]
        if missing and missing != names:
            raise StartupError(f"{PREFIX}{missing[0].upper()} must be set too.")
        configured |= not missing
    if not configured and (settings.signup == "login" or settings.signup_domains):
        name = "SIGNUP_DOMAINS" if settings.signup_domains else "SIGNUP"
        raise StartupError(f"As {PREFIX}{name} is set, GitHub, Google or OIDC must be set up too.")
    return settings


def load_settings() -> Settings:
    try:
        return _with_whole_providers(Settings())
    except ValidationError as error:
        # Without the values, which may be secret.
        faults = {f"{PREFIX}{str(e['loc'][0]).upper()}": e["msg"] for e in error.errors()}
        lines = (f"{name} is not valid: {fault}." for name, fault in faults.items())
        raise StartupError("\n".join(lines)) from None
