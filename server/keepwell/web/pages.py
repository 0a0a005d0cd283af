from pathlib import Path

from litestar import Router, route
from litestar.plugins.jinja import JinjaTemplateEngine
from litestar.response import Template
from litestar.template import TemplateConfig

from keepwell.http.access import PUBLIC
from keepwell.http.context import HttpRequest, runtime_of

TEMPLATES = TemplateConfig(
    directory=Path(__file__).parent / "templates", engine=JinjaTemplateEngine
)
_POLICY = {"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'"}


@route("/", http_method=["GET", "HEAD"])
async def first_page(request: HttpRequest) -> Template:
    base_url = runtime_of(request).services.settings.base_url or str(request.base_url).rstrip("/")
    return Template("index.html", context={"base_url": base_url}, headers=_POLICY)


router = Router("/", route_handlers=[first_page], opt=PUBLIC, include_in_schema=False)
