"""What every request passes first: Host and Origin checks, the path prefix and the body limit."""

import ipaddress
import logging
from http import HTTPStatus
from urllib.parse import urlsplit

from litestar.enums import ScopeType
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send

from keepwell.http.failures import PROBLEM_JSON, Failure
from keepwell.settings import Settings
from keepwell_tenants.errors import TooLargeError

log = logging.getLogger(__name__)

_ANY_HOST = {"/", "/health", "/ready"}
# A URL can be a secret, and every reply can hold memories.
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, bound_host: str) -> None:
        self._app = app
        self._prefix = settings.path_prefix
        self._max_body = settings.max_body_bytes
        public = urlsplit(settings.base_url or "")
        self._public_origin = f"{public.scheme}://{public.netloc}" if public.netloc else None
        self._names = {"localhost", bound_host.lower(), public.hostname} - {None}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name for name, _ in message["headers"]}
                missing = (pair for pair in _HEADERS if pair[0] not in own)
                message["headers"] = [*message["headers"], *missing]
            await send(message)

        # A proxy may or may not take the prefix off.
        if self._prefix and scope["path"].startswith(f"{self._prefix}/"):
            scope["path"] = scope["path"].removeprefix(self._prefix)
        headers = dict(scope["headers"])
        if scope["path"] not in _ANY_HOST and (failure := self._refuse(headers)):
            body = failure.problem.model_dump_json()
            refusal = ASGIResponse(body=body, status_code=failure.status, media_type=PROBLEM_JSON)
            return await refusal(scope, receive, send_with_headers)
        limited = self._limited(receive, int(headers.get(b"content-length", 0)))
        return await self._app(scope, limited, send_with_headers)

    def _refuse(self, headers: dict[bytes, bytes]) -> Failure | None:
        """Keep web pages out. DNS rebinding needs a name, so a bare address is a safe Host."""
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name = _hostname(f"//{host}")
        if name not in self._names and not _address(name):
            log.warning(
                "Refused Host %r. If that is this server, set KEEPWELL_PUBLIC_URL.", host[:99]
            )
            message = "This server does not answer to that Host. See KEEPWELL_PUBLIC_URL."
            return Failure(HTTPStatus.MISDIRECTED_REQUEST, message)
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        if origin in ("", self._public_origin, f"http://{host}", f"https://{host}") or is_loopback(
            _hostname(origin)
        ):
            return None
        return Failure(HTTPStatus.FORBIDDEN, "Requests from that Origin are not allowed.")

    def _limited(self, receive: Receive, declared: int) -> Receive:
        received = 0

        async def counting() -> ReceiveMessage:
            nonlocal received
            if declared <= self._max_body:
                message = await receive()
                received += len(message["body"]) if message["type"] == "http.request" else 0
                if received <= self._max_body:
                    return message
            raise TooLargeError(
                f"The request body is over the limit of {self._max_body:,} bytes "
                f"(KEEPWELL_MAX_BODY_BYTES)."
            )

        return counting


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
