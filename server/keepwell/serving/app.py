"""The ASGI application."""

from litestar import Litestar
from litestar.datastructures import State

from keepwell.accounts.providers import configured_providers
from keepwell.http.access import guard
from keepwell.http.context import Runtime
from keepwell.http.failures import problem_response
from keepwell.http.request import JsonRequest
from keepwell.http.workers import Workers
from keepwell.mcp import routes as mcp
from keepwell.mcp.streams import Streams
from keepwell.oauth import routes as oauth
from keepwell.rest import account, admin, health, mcp_memory, memories, teams
from keepwell.services import Services
from keepwell.web import pages
from keepwell_tenants.allowance import Allowance
from keepwell_tenants.oauth.documents import DocumentFetcher

ROUTERS = [
    memories.router,
    account.router,
    teams.router,
    mcp_memory.router,
    oauth.router,
    admin.router,
    health.router,
    mcp.router,
    pages.router,
]


def make_runtime(services: Services, workers: Workers, host: str) -> Runtime:
    settings = services.settings
    allowance = Allowance(settings.rate_limit, settings.address_rate_limit)
    providers = configured_providers(settings)
    return Runtime(services, workers, allowance, host, providers, DocumentFetcher())


def make_app(runtime: Runtime, streams: Streams) -> Litestar:
    return Litestar(
        ROUTERS,
        request_class=JsonRequest,
        guards=[guard],
        exception_handlers={Exception: problem_response},
        lifespan=[mcp.lifespan],
        state=State({"runtime": runtime, "streams": streams}),
        template_config=pages.TEMPLATES,
        request_max_body_size=None,  # The gate counts.
        openapi_config=None,
        logging_config=None,
    )
