"""Which callbacks a client may register, and which requested ones match."""

import re
from urllib.parse import SplitResult, urlsplit

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
# An app's own scheme is allowed, as Cursor needs one. These run code, or belong to the browser.
_FORBIDDEN_SCHEMES = {
    *("javascript", "vbscript", "livescript", "data", "blob", "file", "filesystem", "about"),
    *("view-source", "jar", "intent", "chrome", "ftp", "ws", "wss", "mailto", "tel", "sms"),
}
_PLAIN = re.compile(r"[A-Za-z0-9._~:/?\[\]@!$&'()*+,;=%-]{1,2000}")


def is_allowed(uri: str) -> bool:
    parts = _split(uri)
    if parts is None or "@" in parts.netloc or parts.scheme in {"", *_FORBIDDEN_SCHEMES}:
        return False
    if parts.scheme == "http":
        return parts.hostname in _LOOPBACK
    return bool(parts.hostname) or parts.scheme != "https"


def matches(requested: str, registered: str) -> bool:
    """Exactly, but a program on the person's machine listens on whichever port is free."""
    if requested == registered:
        return True
    one, other = _split(requested), _split(registered)
    if not (one and other and is_allowed(requested) and one.scheme == other.scheme == "http"):
        return False
    return (one.hostname, one.path or "/", one.query) == (
        other.hostname,
        other.path or "/",
        other.query,
    )


def destination(uri: str) -> str:
    """Where the browser will go, in words for the consent page."""
    parts = urlsplit(uri)
    if parts.scheme == "https":
        return parts.netloc
    if parts.scheme == "http":
        return f"{parts.netloc}, a program on this computer"
    return f"{parts.scheme}://{parts.netloc}, an app on this device"


def _split(uri: str) -> SplitResult | None:
    try:
        parts = urlsplit(uri)
        _ = parts.port  # Raises if it is no number.
    except ValueError:
        return None
    return parts if _PLAIN.fullmatch(uri) else None
