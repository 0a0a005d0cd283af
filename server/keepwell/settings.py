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


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Without the values, which may be secret.
        faults = {f"{PREFIX}{str(e['loc'][0]).upper()}": e["msg"] for e in error.errors()}
        lines = (f"{name} is not valid: {fault}." for name, fault in faults.items())
        raise StartupError("\n".join(lines)) from None
