"""The routes of a person's credentials and account."""

from litestar import Router, delete, get, patch, post
from litestar.params import FromPath, JSONBody

from keepwell.accounts import credentials, deletion
from keepwell.accounts.credentials import (
    CredentialChange,
    Credentials,
    IssuedCredential,
    NewCredential,
)
from keepwell.accounts.deletion import Confirmation
from keepwell.http.context import HttpRequest, caller_of
from keepwell.rest.query import documenting, from_query
from keepwell_tenants.credentials import Credential

_ONE = "/credentials/{credential_id:str}"


@get("/credentials")
async def list_credentials(request: HttpRequest) -> Credentials:
    """List your URLs, keys, connected apps and browser sessions, with their last use."""
    return await caller_of(request).run(credentials.list_credentials)


@post("/credentials")
async def create_credential(
    request: HttpRequest, data: JSONBody[NewCredential]
) -> IssuedCredential:
    """Make a URL or a key."""
    return await caller_of(request).run(credentials.create_credential, data)


@patch(_ONE)
async def change_credential(
    request: HttpRequest, credential_id: FromPath[str], data: JSONBody[CredentialChange]
) -> Credential:
    """Rename or limit a credential."""
    return await caller_of(request).run(credentials.change_credential, credential_id, data)


@post(f"{_ONE}/rotate", status_code=200)
async def rotate_credential(request: HttpRequest, credential_id: FromPath[str]) -> IssuedCredential:
    """Give a URL or a key a new secret."""
    return await caller_of(request).run(credentials.rotate_credential, credential_id)


@delete(_ONE)
async def revoke_credential(request: HttpRequest, credential_id: FromPath[str]) -> None:
    """End a credential, and close its streams."""
    await caller_of(request).run(credentials.revoke_credential, credential_id)


@delete("/account", operation_class=documenting(Confirmation))
async def delete_account(request: HttpRequest) -> None:
    """Destroy your account and its memories. What you wrote to a team stays with the team."""
    await caller_of(request).run(deletion.delete_account, from_query(Confirmation, request))


router = Router(
    "/v1",
    route_handlers=[
        *(list_credentials, create_credential, change_credential, rotate_credential),
        *(revoke_credential, delete_account),
    ],
    tags=["Account"],
    security=[{"key": []}],
)
