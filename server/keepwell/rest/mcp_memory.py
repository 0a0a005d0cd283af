"""MCP Memory's three routes, with its JSON shapes."""

import json
from collections.abc import AsyncIterator
from typing import Any

from litestar import Response, Router, delete, get, put
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, JSONBody
from litestar.response import Stream
from pydantic import BaseModel

from keepwell.http.access import HAS_HOME
from keepwell.http.context import HttpRequest, caller_of
from keepwell.http.failures import describe
from keepwell.memories import erase, read, write
from keepwell.memories.fields import Text
from keepwell.memories.models import Edit, Listing, Reference, Stretch
from keepwell.memories.reach import widest_default

_PAGE = 200


class Content(BaseModel):
    content: Text


class Success(BaseModel):
    success: bool = True


class IdAndContent(BaseModel):
    id: str
    content: str


class AllMemories(Success):
    memories: list[IdAndContent]


@get(
    media_type="application/json",
    responses={200: ResponseSpec(AllMemories, generate_examples=False, description="All of them")},
)
async def list_by_url(request: HttpRequest) -> Stream:
    """List every memory, newest first, without pages."""
    caller = caller_of(request)
    limit = min(_PAGE, caller.runtime.services.settings.max_page)

    async def page_at(cursor: str | None) -> Stretch:
        listing = Listing(namespace=widest_default(caller.scope), limit=limit, cursor=cursor)
        return await caller.run(read.list_stretch, listing)

    async def pieces(page: Stretch) -> AsyncIterator[str]:
        yield '{"success":true,"memories":[' + _items(page)
        while page.next_cursor:
            page = await page_at(page.next_cursor)
            yield "," * bool(page.items) + _items(page)
        yield "]}"

    # The first page is read before the reply begins, so that a failure still gets its status.
    return Stream(pieces(await page_at(None)), media_type="application/json")


@put("/{memory_id:str}")
async def edit_by_url(
    request: HttpRequest, memory_id: FromPath[str], data: JSONBody[Content]
) -> Success:
    """Replace a memory's text."""
    edit = Edit(content=data.content.strip())
    await caller_of(request).run(write.edit_memory, Reference(id=memory_id), edit)
    return Success()


@delete("/{memory_id:str}", status_code=200)
async def delete_by_url(request: HttpRequest, memory_id: FromPath[str]) -> Success:
    """Destroy a memory."""
    await caller_of(request).run(erase.delete_memory, Reference(id=memory_id))
    return Success()


def _items(page: Stretch) -> str:
    return ",".join(json.dumps({"id": item.id, "content": item.content}) for item in page.items)


def _failure(_request: HttpRequest, error: Exception) -> Response[Any]:
    failure = describe(error)
    return failure.response({"success": False, "error": failure.message})


router = Router(
    "/{user_id:str}/memories",
    route_handlers=[list_by_url, edit_by_url, delete_by_url],
    exception_handlers={Exception: _failure},
    opt=HAS_HOME,
    tags=["MCP Memory"],
)
