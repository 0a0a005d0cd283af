"""The one step that every request passes before anything is cut, embedded or stored."""

import hashlib
from collections.abc import Callable
from typing import Any

from keepwell.memories.fields import Input
from keepwell.memories.sizes import check_sizes
from keepwell.settings import Settings
from keepwell.text.redaction import MARKER, find_secrets, names_a_secret

_PROSE = {"content", "query", "author", "name"}
_NAMES = {"key", "keys", "namespace", "namespaces", "session", "tags"}


class Redactor:
    def __init__(self, settings: Settings) -> None:
        self._enabled = settings.redact
        self._admin_key = settings.admin_key and settings.admin_key.get_secret_value()
        self.kinds: set[str] = set()

    def prose(self, text: str) -> str:
        return self._replace(text, lambda kind, _secret: f"{MARKER}{kind}]")

    def name(self, text: str) -> str:
        """Names that differ only in their secret must stay different, and stay valid names."""

        def marker(kind: str, secret: str) -> str:
            return f"redacted.{hashlib.sha256(secret.encode()).hexdigest()[:6]}.{kind}"

        return self._replace(text, marker)

    def data(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self.name(key): self.data(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item, name) for item in value]
        if self._enabled and isinstance(value, str | int) and names_a_secret(name, str(value)):
            self.kinds.add("secret")
            return f"{MARKER}secret]"
        return self.prose(value) if isinstance(value, str) else value

    def _replace(self, text: str, marker: Callable[[str, str], str]) -> str:
        if not self._enabled:
            return text
        if self._admin_key and self._admin_key in text:
            self.kinds.add("keepwell_credential")
            text = text.replace(self._admin_key, marker("keepwell_credential", ""))
        pieces, resume = [], 0
        for start, stop, kind in find_secrets(text):
            self.kinds.add(kind)
            pieces += [text[resume:start], marker(kind, text[start:stop])]
            resume = stop
        return "".join([*pieces, text[resume:]])


def admit[R: Input](settings: Settings, request: R, prefix: str = "") -> tuple[R, list[str]]:
    """The request within its limits and without secrets, and the kinds of secret removed."""
    check_sizes(settings, request, prefix)
    redactor = Redactor(settings)
    changes: dict[str, Any] = {}
    for field in request.model_fields_set:
        if (value := getattr(request, field)) is None:
            continue
        if field in _PROSE:
            changes[field] = redactor.prose(value)
        elif field in _NAMES:
            many = isinstance(value, list)
            changes[field] = [*map(redactor.name, value)] if many else redactor.name(value)
        elif field == "metadata":
            changes[field] = redactor.data(value)
    if "tags" in changes:  # Only now, as a secret is known by its case.
        changes["tags"] = [*dict.fromkeys(tag.lower() for tag in changes["tags"])]
    return request.model_copy(update=changes), sorted(redactor.kinds)


def admitted[R: Input](settings: Settings, request: R) -> R:
    return admit(settings, request)[0]
