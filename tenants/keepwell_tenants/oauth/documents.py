"""Fetching a client ID metadata document, from a URL that a stranger chose."""

import asyncio
import ipaddress
import json
import socket
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import httpx2

from keepwell_tenants.errors import InvalidInputError

MAX_BYTES = 32_768
_MAX_URL = 2000
# These carry an IPv4 address, which a gateway may then reach for us.
_WRAPS_IPV4 = [
    *map(ipaddress.IPv6Network, ("64:ff9b::/96", "2002::/16", "::/96", "::ffff:0:0:0/96"))
]


def is_document_url(client_id: str) -> bool:
    return client_id.startswith("https://")


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed.is_site_local or any(parsed in network for network in _WRAPS_IPV4):
            return False
        parsed = parsed.ipv4_mapped or parsed
    return parsed.is_global and not parsed.is_multicast


async def _resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@dataclass(frozen=True)
class DocumentFetcher:
    resolve: Callable[[str], Awaitable[list[str]]] = _resolve
    may_reach: Callable[[str], bool] = is_public
    verify: ssl.SSLContext | bool = True
    seconds: float = 5

    async def fetch(self, client_id: str) -> dict[str, Any]:
        try:
            async with asyncio.timeout(self.seconds):
                document = json.loads(await self._download(client_id))
        except TimeoutError:
            raise _refusal("it took too long") from None
        except OSError, httpx2.HTTPError, httpx2.InvalidURL:
            raise _refusal("it could not be reached") from None
        except ValueError, RecursionError:
            raise _refusal("it is not JSON") from None
        if not isinstance(document, dict) or document.get("client_id") != client_id:
            raise _refusal("its client_id is not its own URL")
        return document

    async def _download(self, client_id: str) -> bytes:
        url = httpx2.URL(client_id)
        plain = url.scheme == "https" and url.host and not (url.userinfo or url.fragment)
        if not plain or url.path == "/" or str(url) != client_id or len(client_id) > _MAX_URL:
            raise _refusal("its address must be a plain HTTPS URL with a path")
        host = url.raw_host.decode()
        addresses = await self.resolve(host)
        if not addresses or not all(map(self.may_reach, addresses)):
            raise _refusal("it could not be reached")  # As for an unknown name, to tell nothing.
        # We connect to the address that was checked: a second look-up could give another.
        request = {
            "url": url.copy_with(host=addresses[0]),
            "headers": {"Host": url.netloc.decode(), "Accept-Encoding": "identity"},
            "extensions": {"sni_hostname": host},
        }
        async with (
            httpx2.AsyncClient(verify=self.verify, trust_env=False) as client,
            client.stream("GET", follow_redirects=False, **request) as reply,  # type: ignore[arg-type]
        ):
            if reply.status_code != HTTPStatus.OK:
                raise _refusal(f"its server answered {reply.status_code}")
            body = b""
            async for piece in reply.aiter_raw():
                if len(body := body + piece) > MAX_BYTES:
                    raise _refusal(f"it is over {MAX_BYTES:,} bytes")
            return body


def _refusal(reason: str) -> InvalidInputError:
    return InvalidInputError(f"client_id: the app's metadata document cannot be used, as {reason}.")
