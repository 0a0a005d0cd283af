"""The secrets that we issue. A prefix tells people and scanners what each one is."""

import hashlib
import secrets
from enum import StrEnum


class SecretKind(StrEnum):
    URL = "url"
    KEY = "key"
    ADMIN = "admin"


SECRET_PATTERN = rf"kw(?:{'|'.join(SecretKind)})_[0-9a-f]{{40}}"


def new_secret(kind: SecretKind) -> str:
    return f"kw{kind}_{secrets.token_hex(20)}"


def new_id() -> str:
    return secrets.token_hex(8)


def hash_secret(secret: str) -> str:
    # These are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
