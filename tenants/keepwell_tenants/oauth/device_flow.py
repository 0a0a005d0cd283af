"""The device flow, for a command line: it shows a code, which the person enters in a browser."""

from dataclasses import dataclass
from typing import Any, cast, override

import sqlalchemy as sa
from authlib.oauth2.rfc6749 import InvalidGrantError
from authlib.oauth2.rfc8628 import (
    DeviceAuthorizationEndpoint,
    DeviceCodeGrant,
    DeviceCredentialMixin,
)

from keepwell_infra import clock
from keepwell_tenants.errors import NotFoundError
from keepwell_tenants.oauth.clients import Client
from keepwell_tenants.oauth.provider import Grant, Provider
from keepwell_tenants.secret import SecretKind, hash_secret, new_secret
from keepwell_tenants.tables import oauth_devices

_d = oauth_devices.c


@dataclass(frozen=True)
class Device(DeviceCredentialMixin):
    secret_hash: str
    user_code_hash: str
    client_id: str
    scope: str
    approved: bool | None
    credential_id: str | None
    polled_at: int
    expires_at: int

    @override
    def get_client_id(self) -> str:
        return self.client_id

    @override
    def get_scope(self) -> str:
        return self.scope

    @override
    def get_user_code(self) -> str:
        return self.user_code_hash

    @override
    def is_expired(self) -> bool:
        return self.expires_at <= clock.now()


def install(provider: Provider) -> None:
    provider.register_endpoint(cast("Any", _Authorization))
    provider.register_grant(_DeviceGrant)


def awaiting(connection: sa.Connection, user_code: str) -> Device:
    device = _find(connection, _d.user_code_hash == _hash_user_code(user_code))
    if device is None or device.is_expired() or device.approved is not None:
        raise NotFoundError("That code is wrong, has expired, or was already used.")
    return device


def decide(connection: sa.Connection, device: Device, grant: Grant | None) -> None:
    _change(connection, device, approved=grant is not None, **(grant._asdict() if grant else {}))


def _hash_user_code(user_code: str) -> str:
    return hash_secret("".join(filter(str.isalpha, user_code.upper())))


def _find(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> Device | None:
    row = connection.execute(oauth_devices.select().where(condition)).first()
    return Device(*row) if row else None


def _change(connection: sa.Connection, device: Device, **columns: Any) -> None:
    statement = oauth_devices.update().where(_d.secret_hash == device.secret_hash)
    connection.execute(statement.values(columns))


class _Authorization(DeviceAuthorizationEndpoint[Client, Grant]):
    EXPIRES_IN = 600
    server: Provider

    @override
    def authenticate_client(self, request: Any) -> Client:
        self.server.check_resource(request)
        return super().authenticate_client(request)

    @override
    def generate_device_code(self) -> str:
        return new_secret(SecretKind.DEVICE)

    @override
    def get_verification_uri(self) -> str:
        return f"{self.server.url}/device"

    @override
    def save_device_credential(
        self, client_id: str, scope: str | None, data: dict[str, Any]
    ) -> None:
        row = {
            "secret_hash": hash_secret(data["device_code"]),
            "user_code_hash": _hash_user_code(data["user_code"]),
            "client_id": client_id,
            "scope": scope,
            "polled_at": 0,
            "expires_at": clock.now() + self.EXPIRES_IN * clock.SECOND,
        }
        self.server.connection.execute(oauth_devices.insert().values(row))


class _DeviceGrant(DeviceCodeGrant[Client, Grant, Device]):
    server: Provider

    @override
    def query_device_credential(self, device_code: str) -> Device | None:
        self.server.check_resource(self.request)
        return _find(self.server.connection, _d.secret_hash == hash_secret(device_code))

    @override
    def query_user_grant(self, user_code: str) -> tuple[Grant, bool] | None:
        device = _find(self.server.connection, _d.user_code_hash == user_code)
        if device is None or device.approved is None:
            return None
        return Grant(device.credential_id or "", device.scope), device.approved

    @override
    def should_slow_down(self, credential: Device) -> bool:
        now = clock.now()
        _change(self.server.connection, credential, polled_at=now)
        return now - credential.polled_at < (_Authorization.INTERVAL - 1) * clock.SECOND

    @override
    def delete_device_credential(self, credential: Device) -> None:
        statement = oauth_devices.delete().where(_d.secret_hash == credential.secret_hash)
        if not self.server.connection.execute(statement).rowcount:
            raise InvalidGrantError
