"""The pages for signing up, in and out."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any
from urllib.parse import parse_qsl, urlencode

from litestar import Response, get, post
from litestar.params import FromPath

from keepwell.accounts import signing_in
from keepwell.accounts.providers import IdentityProvider
from keepwell.accounts.signing_in import Entry, NewAccount
from keepwell.http.access import BROWSER, check_secret, spend_for_address
from keepwell.http.context import HttpRequest, caller_of, runtime_of, server_url
from keepwell.http.oauth_requests import first, read_form
from keepwell.web import browser
from keepwell_tenants.errors import NotFoundError, UnauthenticatedError
from keepwell_tenants.secret import SecretKind

_BEGUN = "keepwell_sign_in"
_BEGUN_SECONDS = 600


@get("/login")
async def login_page(request: HttpRequest) -> Response[Any]:
    return sign_in_page(request, request.query_params.get("next", ""))


def sign_in_page(
    request: HttpRequest, next_path: str, status: int = 200, **more: Any
) -> Response[Any]:
    next_path = browser.own_path(next_path)
    alone = signing_in.may_sign_up_alone(runtime_of(request).services, _entry(request, next_path))
    return browser.page(request, "login", status, next=next_path, may_sign_up=alone, **more)


@post("/login")
async def login_with_key(request: HttpRequest) -> Response[Any]:
    form = await read_form(request)
    scope = await check_secret(request, SecretKind.KEY, first(form, "key").strip())
    if scope is None:
        spend_for_address(request, "failed credentials")
        return sign_in_page(request, first(form, "next"), 401, problem="That key is not valid.")
    runtime = runtime_of(request)
    runtime.allowance.spend(scope, "pages")
    session = await runtime.run(signing_in.sign_in_with_key, scope)
    return browser.go_on(request, first(form, "next"), browser.session_cookie(request, session))


@post("/signup")
async def sign_up(request: HttpRequest) -> Response[Any]:
    spend_for_address(request, "sign-ups")
    form = await read_form(request)
    account, entry = NewAccount(name=first(form, "name")), _entry(request, first(form, "next"))
    made, session = await runtime_of(request).run(signing_in.sign_up, account, entry)
    secrets = {"url": made.user_id, "api_key": made.api_key, "owner_key": made.owner_key}
    shown = browser.page(
        request, "secrets", 201, next=_after_sign_up(entry, first(form, "next")), **secrets
    )
    shown.set_cookie(browser.session_cookie(request, session))
    return shown


@post("/login/{name:str}")
async def login_with_provider(request: HttpRequest, name: FromPath[str]) -> Response[Any]:
    form, caller = await read_form(request), browser.visitor(request)
    begun = await _provider(request, name).begin(_callback(request, name))
    url = begun.pop("url")
    begun |= {"provider": name, "next": browser.own_path(first(form, "next"))}
    if caller and first(form, "link"):
        begun["link"] = caller.scope.credential_id
    return browser.redirect(url, browser.cookie(request, _BEGUN, _packed(begun), _BEGUN_SECONDS))


@get("/login/{name:str}/callback")
async def provider_callback(request: HttpRequest, name: FromPath[str]) -> Response[Any]:
    provider, runtime, query = _provider(request, name), runtime_of(request), request.query_params
    begun = _unpacked(browser.read_cookie(request, _BEGUN))
    same = hmac.compare_digest(begun.get("state", "").encode(), query.get("state", "?").encode())
    if not (same and begun.get("state") and begun.get("provider") == name and query.get("code")):
        spend_for_address(request, "failed credentials")
        raise UnauthenticatedError("That sign-in was declined or has expired. Please start again.")
    identity = await provider.finish(_callback(request, name), query["code"], begun)
    done, next_path = browser.cookie(request, _BEGUN, "", 0), begun.get("next", "")
    if (caller := browser.visitor(request)) and begun.get("link") == caller.scope.credential_id:
        await caller.run(signing_in.link_identity, identity)
        text = f"From now on you can sign in with {provider.label}."
        shown = browser.page(request, "message", title="Linked", text=text)
        shown.set_cookie(done)
        return shown
    if not (session := await runtime.run(signing_in.sign_in_known, identity)):
        spend_for_address(request, "sign-ups")
        entry = _entry(request, next_path)
        session = await runtime.run(signing_in.sign_up_with_identity, identity, entry)
        next_path = _after_sign_up(entry, next_path)
    return browser.go_on(request, next_path, done, browser.session_cookie(request, session))


@post("/logout", opt=BROWSER)
async def logout(request: HttpRequest) -> Response[Any]:
    await caller_of(request).run(signing_in.sign_out)
    return browser.go_on(request, "", browser.session_cookie(request, ""))


def _packed(begun: dict[str, str]) -> str:
    return urlsafe_b64encode(urlencode(begun).encode()).decode().rstrip("=")


def _unpacked(cookie: str) -> dict[str, str]:
    try:
        return dict(parse_qsl(urlsafe_b64decode(cookie + "==").decode()))
    except ValueError:
        return {}


def _entry(request: HttpRequest, next_path: str) -> Entry:
    """Whoever is on their way to an invitation signs up by it."""
    code = next_path.removeprefix("/invite/") if next_path.startswith("/invite/") else None
    return Entry(browser.signup_mode(request), code)


def _after_sign_up(entry: Entry, next_path: str) -> str:
    return browser.own_path("" if entry.invitation else next_path)


def _provider(request: HttpRequest, name: str) -> IdentityProvider:
    if provider := runtime_of(request).providers.get(name):
        return provider
    raise NotFoundError("This server has no such way to sign in.")


def _callback(request: HttpRequest, name: str) -> str:
    return f"{server_url(request)}/login/{name}/callback"


HANDLERS = [login_page, login_with_key, sign_up, login_with_provider, provider_callback, logout]
