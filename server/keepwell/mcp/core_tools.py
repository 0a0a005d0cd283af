"""The tools that every connection lists, and MCP Memory's names for two of them."""

from dataclasses import replace

from pydantic import Field

from keepwell.http.context import Caller
from keepwell.mcp import replies
from keepwell.mcp.brevity import shorten
from keepwell.mcp.tool import Effect, Tool
from keepwell.memories import erase, read, write
from keepwell.memories.fields import Label
from keepwell.memories.models import Deleted, Edit, Listing, NewMemory, Page, Reference, Saved
from keepwell.memories.reach import widest_default
from keepwell.retrieval.models import Found, Search
from keepwell.retrieval.search import search_memories


class Update(Edit):
    id: Label = None
    key: Label = Field(None, description="Names the memory when id is not given.")


async def _update(caller: Caller, update: Update) -> Saved:
    """With an id, `key` and `namespace` are new values. Without one, they name the memory."""
    naming = {"id", "team"} if update.id else {"id", "team", "key", "namespace"}
    reference = Reference(**update.model_dump(include=naming))
    edit = Edit(**update.model_dump(exclude=naming, exclude_unset=True))
    return await caller.run(write.edit_memory, reference, edit)


async def _retrieve(caller: Caller, search: Search) -> Found:
    found = await caller.run(search_memories, search)
    return found.model_copy(update={"results": shorten(found.results)})


async def _retrieve_anywhere(caller: Caller, search: Search) -> Found:
    if search.namespace is None:
        search = search.model_copy(update={"namespace": widest_default(caller.scope)})
    return await _retrieve(caller, search)


async def _list(caller: Caller, listing: Listing) -> Page:
    page = await caller.run(read.list_memories, listing)
    return page.model_copy(update={"items": shorten(page.items)})


STORE = Tool(
    name="store_memory",
    description="Save a fact, preference or decision for later conversations. Call it when asked "
    "to remember, and unprompted when you learn something lasting.",
    effect=Effect.ADDS,
    arguments=NewMemory,
    listed=[
        *("content", "key", "kind", "namespace", "tags", "importance", "author"),
        *("occurred_at", "expires_at", "replaces", "team"),
    ],
    result=Saved,
    run=lambda caller, draft: caller.run(write.store_memory, draft),
    say=replies.saved,
)
RETRIEVE = Tool(
    name="retrieve_memory",
    description="Search the user's memory by meaning and keyword. Call it at the start of a task, "
    "and before answering anything that may depend on the user or on earlier work.",
    effect=Effect.READS,
    arguments=Search,
    listed=["query", "limit", "namespace", "tags", "min_importance", "after", "before", "as_of"],
    result=Found,
    run=_retrieve,
    say=replies.found,
)
UPDATE = Tool(
    name="update_memory",
    description="Correct a memory, named by id or key. Only the fields given change, and "
    "earlier versions are kept. An empty expires_at brings back an expired memory.",
    effect=Effect.ADDS,
    arguments=Update,
    listed=[
        "id",
        "key",
        "content",
        "namespace",
        "tags",
        "importance",
        "pinned",
        "expires_at",
        "expected_version",
        "restore_version",
    ],
    result=Saved,
    run=_update,
    say=replies.saved,
)
DELETE = Tool(
    name="delete_memory",
    description="Destroy a memory for good, named by id or key.",
    effect=Effect.DESTROYS,
    arguments=Reference,
    listed=["id", "key", "namespace"],
    result=Deleted,
    run=lambda caller, reference: caller.run(erase.delete_memory, reference),
    say=replies.deleted,
)
LIST = Tool(
    name="list_memories",
    description="Browse memories, newest first.",
    effect=Effect.READS,
    arguments=Listing,
    listed=["namespace", "tags", "author", "limit", "cursor", "include_expired", "team"],
    result=Page,
    run=_list,
    say=replies.page,
)
ADD_TO_MCP_MEMORY = replace(
    STORE,
    name="addToMCPMemory",
    main_argument=("thingToRemember", "content"),
    say=replies.remembered_as_mcp_memory,
)
SEARCH_MCP_MEMORY = replace(
    RETRIEVE,
    name="searchMCPMemory",
    main_argument=("informationToGet", "query"),
    run=_retrieve_anywhere,
    say=replies.found_as_mcp_memory,
)
