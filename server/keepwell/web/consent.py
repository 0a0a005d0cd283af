"""The pages on which a person lets an app in."""

from typing import Any

from litestar import Response, get, post

from keepwell.accounts import authorizing
from keepwell.accounts.authorizing import Consent, Question
from keepwell.http.access import BROWSER, spend_for_address
from keepwell.http.context import HttpRequest, caller_of, runtime_of
from keepwell.http.oauth_requests import (
    Fields,
    first,
    learn_client,
    oauth_message,
    parse_fields,
    read_form,
)
from keepwell.web import browser


@get("/oauth/authorize")
async def authorize_page(request: HttpRequest) -> Response[Any]:
    fields, signed_in = _query(request), browser.visitor(request) is not None
    await learn_client(request, fields)
    asked = await runtime_of(request).run(
        authorizing.ask, oauth_message(request, fields), signed_in
    )
    if not isinstance(asked, Question):
        return browser.redirect(asked.headers["Location"])
    return (
        browser.page(request, "consent", question=asked)
        if signed_in
        else browser.to_sign_in(request)
    )


@post("/oauth/authorize", opt=BROWSER)
async def authorize(request: HttpRequest) -> Response[Any]:
    message, consent = oauth_message(request, _query(request)), _consent(await read_form(request))
    reply = await caller_of(request).run(authorizing.decide, message, consent)
    return browser.redirect(reply.headers["Location"])


@get("/device", opt=BROWSER)
async def device_page(request: HttpRequest) -> Response[Any]:
    if not (user_code := first(_query(request), "user_code")):
        return browser.page(request, "device")
    spend_for_address(request, "code entries")  # It is short enough to guess.
    question = await runtime_of(request).run(authorizing.ask_for_device, user_code)
    return browser.page(request, "consent", question=question, user_code=user_code.upper())


@post("/device", opt=BROWSER)
async def authorize_device(request: HttpRequest) -> Response[Any]:
    spend_for_address(request, "code entries")
    user_code, consent = first(_query(request), "user_code"), _consent(await read_form(request))
    await caller_of(request).run(authorizing.decide_for_device, user_code, consent)
    title = "Connected" if consent else "Declined"
    return browser.page(request, "message", title=title, text="You can go back to your terminal.")


def _query(request: HttpRequest) -> Fields:
    return parse_fields(request.scope["query_string"])


def _consent(form: Fields) -> Consent | None:
    if first(form, "decision") != "allow":
        return None
    return Consent(
        read_only="read_only" in form,
        extra=form.get("extra", []),
        namespace=first(form, "namespace").strip() or None,
        teams=form.get("team", None if first(form, "teams") == "all" else []),  # A tick wins.
    )


HANDLERS = [authorize_page, authorize, device_page, authorize_device]
