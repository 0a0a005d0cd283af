"""What every page shares: the session, protection of forms, and safe headers and redirects."""

import hmac
import re
import secrets
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from litestar import Response
from litestar.datastructures import Cookie
from litestar.response import Template

from keepwell.accounts.signing_in import SESSION_SECONDS
from keepwell.http.access import Access, access_of, admit_caller, check_secret
from keepwell.http.context import Caller, HttpRequest, runtime_of, server_url
from keepwell.http.failures import describe
from keepwell.http.gate import is_loopback
from keepwell.http.oauth_requests import first, read_form
from keepwell.settings import SignUp
from keepwell_tenants.errors import ExpiredError, ForbiddenError
from keepwell_tenants.secret import SecretKind

SESSION, _CSRF = "keepwell_session", "keepwell_csrf"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    # With no-referrer, a browser posts our own forms with "Origin: null".
    "Referrer-Policy": "same-origin",
}
_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_OWN_PATH = re.compile(r"/(?:oauth/authorize|device|account|invite/\w+)(?:\?[!-~]*)?")


async def before_page(request: HttpRequest) -> Response[Any] | None:
    """Check a form's token, find who is signed in, and send strangers to sign in."""
    if request.method == "POST":
        sent, expected = first(await read_form(request), "csrf"), read_cookie(request, _CSRF)
        foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
        if foreign or not (expected and hmac.compare_digest(sent.encode(), expected.encode())):
            raise ForbiddenError("That form has expired. Go back, reload the page and try again.")
    if secret := read_cookie(request, SESSION):
        with suppress(ExpiredError, ForbiddenError):  # Signing in again says why.
            if scope := await check_secret(request, SecretKind.SESSION, secret):
                runtime_of(request).allowance.spend(scope, "pages")
                admit_caller(request, scope)
    if access_of(request.route_handler) is Access.BROWSER and not visitor(request):
        return to_sign_in(request)
    return None


def visitor(request: HttpRequest) -> Caller | None:
    caller: Caller | None = request.scope["state"].get("caller")
    return caller


def signup_mode(request: HttpRequest) -> SignUp:
    """By default it is open only to someone who is at the server's own machine."""
    runtime = runtime_of(request)
    settings = runtime.services.settings
    proxied = settings.public_url or any(name in request.headers for name in _FORWARDING)
    local = is_loopback(runtime.bound_host) and not proxied
    return settings.signup or ("open" if local else "closed")


def page(request: HttpRequest, name: str, status: int = HTTPStatus.OK, **context: Any) -> Template:
    token = read_cookie(request, _CSRF) or secrets.token_urlsafe(24)
    runtime, caller = runtime_of(request), visitor(request)
    context |= {
        "csrf": token,
        "root": runtime.services.settings.path_prefix,
        "server_url": server_url(request),
        "providers": runtime.providers,
        "me": caller.scope if caller else None,
    }
    cookies = [cookie(request, _CSRF, token)]
    return Template(
        f"{name}.html", context=context, status_code=status, headers=_HEADERS, cookies=cookies
    )


def redirect(location: str, *cookies: Cookie) -> Response[Any]:
    """303, since after a 307 the browser would post the form again, to the next site."""
    return Response(
        b"", status_code=HTTPStatus.SEE_OTHER, headers={"Location": location}, cookies=cookies
    )


def go_on(request: HttpRequest, path: str, *cookies: Cookie) -> Response[Any]:
    """To one of our own pages only."""
    prefix = runtime_of(request).services.settings.path_prefix
    return redirect(prefix + own_path(path), *cookies)


def own_path(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/account"


def to_sign_in(request: HttpRequest) -> Response[Any]:
    here = request.scope["path"] + (f"?{request.url.query}" if request.url.query else "")
    prefix = runtime_of(request).services.settings.path_prefix
    return redirect(f"{prefix}/login?{urlencode({'next': here})}")


def cookie(request: HttpRequest, name: str, value: str, seconds: int | None = None) -> Cookie:
    secure = server_url(request).startswith("https:")
    return Cookie(
        key=_cookie_name(request, name),
        value=value,
        max_age=seconds,
        secure=secure,
        httponly=True,
        samesite="lax",
    )


def session_cookie(request: HttpRequest, secret: str) -> Cookie:
    return cookie(request, SESSION, secret, SESSION_SECONDS if secret else 0)


def read_cookie(request: HttpRequest, name: str) -> str:
    return request.cookies.get(_cookie_name(request, name), "")


def error_page(request: HttpRequest, error: Exception) -> Response[Any]:
    failure = describe(error)
    shown = page(
        request, "message", failure.status, title=failure.status.phrase, text=failure.message
    )
    shown.headers = {**shown.headers, **failure.headers}
    return shown


def _cookie_name(request: HttpRequest, name: str) -> str:
    """Over HTTPS, the prefix keeps a neighbouring subdomain from planting one."""
    return f"__Host-{name}" if server_url(request).startswith("https:") else name
