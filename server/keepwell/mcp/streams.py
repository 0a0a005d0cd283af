"""The open legacy SSE streams. A stream is only a pipe for replies."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from keepwell_tenants.errors import RateLimitedError
from keepwell_tenants.scope import Scope

_MAX_UNSENT = 256


class Stream:
    def __init__(self, scope: Scope) -> None:
        self.id = secrets.token_urlsafe(16)
        self.credential_id = scope.credential_id
        self.client: str | None = None
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue(_MAX_UNSENT)

    def send(self, message: bytes) -> None:
        try:
            self._unsent.put_nowait(message)
        except asyncio.QueueFull, asyncio.QueueShutDown:
            # A client that does not read sees its stream end, rather than a reply go missing.
            self._unsent.shutdown(immediate=True)

    async def next(self) -> bytes:
        """Raises `QueueShutDown` when the stream has been closed."""
        return await self._unsent.get()

    def close(self) -> None:
        self._unsent.shutdown()


class Streams:
    def __init__(self, per_user: int) -> None:
        self._per_user = per_user
        self._by_tenant: dict[str, dict[str, Stream]] = {}

    @contextmanager
    def open(self, scope: Scope) -> Iterator[Stream]:
        streams = self._by_tenant.setdefault(scope.actor_id, {})
        if len(streams) >= self._per_user:
            raise RateLimitedError(
                f"You have {self._per_user} streams open, which is the limit "
                f"(KEEPWELL_MAX_STREAMS). Close one, or connect by Streamable HTTP.",
                retry_after=15,
            )
        stream = Stream(scope)
        streams[stream.id] = stream
        try:
            yield stream
        finally:
            stream.close()
            del streams[stream.id]
            if not streams:
                del self._by_tenant[scope.actor_id]

    def find(self, scope: Scope, stream_id: str) -> Stream | None:
        stream = self._by_tenant.get(scope.actor_id, {}).get(stream_id)
        return stream if stream and stream.credential_id == scope.credential_id else None

    def recheck(self, tenant_id: str) -> None:
        """Wake the person's streams with an empty message, so that each checks its credential."""
        for stream in self._by_tenant.get(tenant_id, {}).values():
            stream.send(b"")

    def close_all(self) -> None:
        for streams in self._by_tenant.values():
            for stream in streams.values():
                stream.close()
