"""What a handler works with: the server's parts, and the caller that its guard has checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection

from keepwell.accounts.providers import IdentityProvider
from keepwell.http.workers import Workers
from keepwell.memories.intake import Redactor
from keepwell.services import Services
from keepwell_tenants.allowance import Allowance
from keepwell_tenants.oauth.documents import DocumentFetcher
from keepwell_tenants.scope import Scope

HttpRequest = Request[Any, Any, Any]
Connection = ASGIConnection[Any, Any, Any, Any]

_CLIENT_CHARS = 100


@dataclass(frozen=True, slots=True)
class Runtime:
    services: Services
    workers: Workers
    allowance: Allowance
    bound_host: str
    providers: Mapping[str, IdentityProvider]
    documents: DocumentFetcher

    async def run[*A, R](self, use_case: Callable[[Services, *A], R], *arguments: *A) -> R:
        """Run a use case that belongs to no tenant."""
        return await self.workers.run(use_case, self.services, *arguments)


@dataclass(frozen=True, slots=True)
class Caller:
    runtime: Runtime
    scope: Scope
    server_url: str

    def calling_itself(self, client: str | None) -> Caller:
        if not client:
            return self
        # A huge name is cut before the search for secrets, but far past what is kept.
        redacted = Redactor(self.runtime.services.settings).prose(client[: 20 * _CLIENT_CHARS])
        name = "".join(filter(str.isprintable, redacted[:_CLIENT_CHARS]))
        return Caller(self.runtime, replace(self.scope, client=name), self.server_url)

    async def run[*A, R](self, use_case: Callable[[Services, Scope, *A], R], *arguments: *A) -> R:
        workers, services = self.runtime.workers, self.runtime.services
        return await workers.run_for(
            self.scope.actor_id, use_case, services, self.scope, *arguments
        )


def runtime_of(connection: Connection) -> Runtime:
    runtime: Runtime = connection.app.state["runtime"]
    return runtime


def server_url(connection: Connection) -> str:
    """The public URL, or else the address at which this request, past the gate, reached us."""
    configured = runtime_of(connection).services.settings.base_url
    return (
        configured or f"{connection.scope['scheme']}://{connection.headers.get('host', '').lower()}"
    )


def caller_of(connection: Connection) -> Caller:
    return caller_in(connection.scope)


def caller_in(asgi_scope: Mapping[str, Any]) -> Caller:
    caller: Caller = asgi_scope["state"]["caller"]
    return caller
