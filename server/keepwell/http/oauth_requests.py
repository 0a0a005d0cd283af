"""Reading the forms and OAuth requests that the web and OAuth edges share."""

from urllib.parse import parse_qs

from keepwell.accounts import authorizing
from keepwell.http.access import spend_for_address
from keepwell.http.context import HttpRequest, runtime_of, server_url
from keepwell_tenants.errors import InvalidInputError
from keepwell_tenants.oauth.documents import is_document_url
from keepwell_tenants.oauth.provider import Message

type Fields = dict[str, list[str]]


def parse_fields(encoded: bytes) -> Fields:
    """Empty values are left out, as OAuth asks."""
    try:
        return parse_qs(encoded.decode(), max_num_fields=200)
    except ValueError:
        raise InvalidInputError("body: must be a URL-encoded form.") from None


async def read_form(request: HttpRequest) -> Fields:
    return parse_fields(await request.body())


def first(fields: Fields, name: str) -> str:
    return fields.get(name, [""])[0]


def oauth_message(request: HttpRequest, fields: Fields) -> Message:
    authorization = request.headers.get("authorization", "")
    return Message(server_url(request), request.method, fields, authorization)


async def learn_client(request: HttpRequest, fields: Fields) -> None:
    """Fetch the client's metadata document, if that is how it names itself and ours is old."""
    runtime, client_id = runtime_of(request), first(fields, "client_id")
    if is_document_url(client_id) and not await runtime.run(
        authorizing.document_is_fresh, client_id
    ):
        spend_for_address(request, "registrations")
        document = await runtime.documents.fetch(client_id)
        await runtime.run(authorizing.save_document, client_id, document)
