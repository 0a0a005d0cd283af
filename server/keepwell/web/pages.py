"""The first page, the account page and invitations; and the router of all pages."""

from pathlib import Path
from typing import Any

from litestar import Response, Router, get, post, route
from litestar.params import FromPath
from litestar.plugins.jinja import JinjaTemplateEngine
from litestar.response import File
from litestar.template import TemplateConfig

from keepwell.accounts import credentials, teams
from keepwell.accounts.credentials import NewCredential
from keepwell.accounts.teams import InvitationCode
from keepwell.http.access import BROWSER, PUBLIC
from keepwell.http.context import HttpRequest, caller_of, runtime_of
from keepwell.http.oauth_requests import first, read_form
from keepwell.web import browser, consent, sign_in
from keepwell_infra.clock import to_datetime

_HERE = Path(__file__).parent
TEMPLATES = TemplateConfig(directory=_HERE / "templates", engine=JinjaTemplateEngine)
_INVITATION = "/invite/{code:str}"


@route("/", http_method=["GET", "HEAD"])
async def first_page(request: HttpRequest) -> Response[Any]:
    return browser.page(request, "index")


@get("/static/style.css")
async def style() -> File:
    return File(
        _HERE / "static/style.css", media_type="text/css", content_disposition_type="inline"
    )


@get("/account", opt=BROWSER)
async def account_page(request: HttpRequest) -> Response[Any]:
    held = await caller_of(request).run(credentials.list_credentials)
    return browser.page(request, "account", credentials=held.items)


@post("/account", opt=BROWSER)
async def change_account(request: HttpRequest) -> Response[Any]:
    caller, form = caller_of(request), await read_form(request)
    if revoked := first(form, "revoke"):
        await caller.run(credentials.revoke_credential, revoked)
        return browser.go_on(request, "/account")
    until = to_datetime(caller.scope.expires_at) if caller.scope.expires_at else None
    if first(form, "make") == "url":
        label, wanted = "url", NewCredential(kind="url", name="URL", expires_at=until)
    else:
        permissions = sorted(caller.scope.permissions)
        label, wanted = (
            "owner_key",
            NewCredential(name="Owner key", permissions=permissions, expires_at=until),
        )
    made = await caller.run(credentials.create_credential, wanted)
    shown: dict[str, Any] = {label: made.secret}
    return browser.page(request, "secrets", 201, next="/account", **shown)


@get(_INVITATION)
async def invitation_page(request: HttpRequest, code: FromPath[str]) -> Response[Any]:
    invitation = await runtime_of(request).run(teams.describe_invitation, code)
    if browser.visitor(request):
        return browser.page(request, "invitation", invitation=invitation)
    return sign_in.sign_in_page(request, f"/invite/{code}", invitation=invitation)


@post(_INVITATION, opt=BROWSER)
async def accept_invitation(request: HttpRequest, code: FromPath[str]) -> Response[Any]:
    await caller_of(request).run(teams.accept_invitation, InvitationCode(code=code))
    return browser.go_on(request, "/account")


router = Router(
    "/",
    route_handlers=[
        *(first_page, style, account_page, change_account, invitation_page, accept_invitation),
        *sign_in.HANDLERS,
        *consent.HANDLERS,
    ],
    before_request=browser.before_page,
    exception_handlers={Exception: browser.error_page},
    opt=PUBLIC,
    include_in_schema=False,
)
