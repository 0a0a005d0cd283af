"""`/health` and `/ready`, for probes."""

from typing import Literal

from litestar import Response, Router, get, head
from pydantic import BaseModel

from keepwell import __version__
from keepwell.http.access import PUBLIC
from keepwell.http.context import HttpRequest, runtime_of
from keepwell.operator.readiness import Readiness, check_readiness


class Health(BaseModel):
    status: Literal["ok"]
    version: str


@get("/health")
async def health() -> Health:
    """The process is up."""
    return Health(status="ok", version=__version__)


@get("/ready")
async def ready(request: HttpRequest) -> Response[Readiness]:
    """The stores and the model work. If one does not, the status is 503."""
    readiness = await runtime_of(request).run(check_readiness)
    return Response(readiness, status_code=200 if readiness.status == "ok" else 503)


@head("/health", include_in_schema=False)
async def health_by_head() -> None:
    """Uptime monitors ask this way."""


router = Router("/", route_handlers=[health, health_by_head, ready], opt=PUBLIC, tags=["Health"])
