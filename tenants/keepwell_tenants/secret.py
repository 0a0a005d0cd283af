"""The secrets that we issue. A prefix tells people and scanners what each one is."""

import hashlib
import secrets
from enum import StrEnum


class SecretKind(StrEnum):
    URL = "url"
    KEY = "key"
    SESSION = "session"
    ADMIN = "admin"
    INVITATION = "invite"
    ACCESS = "access"
    REFRESH = "refresh"
    CODE = "code"
    DEVICE = "device"
    CLIENT = "client"

    @property
    def prefix(self) -> str:
        return f"kw{self}_"


SECRET_PATTERN = rf"kw(?:{'|'.join(SecretKind)})_[0-9a-f]{{40}}"


def new_secret(kind: SecretKind) -> str:
    return kind.prefix + secrets.token_hex(20)


def new_id() -> str:
    return secrets.token_hex(8)


def hash_secret(secret: str) -> str:
    # These are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
