"""The ASGI application."""

from litestar import Litestar
from litestar.datastructures import State

from keepwell.http.access import guard
from keepwell.http.context import Runtime
from keepwell.http.failures import problem_response
from keepwell.http.request import JsonRequest
from keepwell.mcp import routes as mcp
from keepwell.mcp.streams import Streams
from keepwell.rest import admin, health, mcp_memory, memories
from keepwell.web import pages

ROUTERS = [
    memories.router,
    mcp_memory.router,
    admin.router,
    health.router,
    mcp.router,
    pages.router,
]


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
