"""The routes of a user's memories."""

from litestar import Router, delete, get, patch, post
from litestar.params import FromPath, JSONBody

from keepwell.audit.read import AuditListing, AuditPage, read_audit
from keepwell.http.context import HttpRequest, caller_of, runtime_of
from keepwell.memories import erase, inspect, read, write
from keepwell.memories.inspect import (
    History,
    HistoryListing,
    LinkListing,
    Related,
    Stats,
    StatsRequest,
)
from keepwell.memories.models import (
    Clear,
    Cleared,
    Edit,
    Listing,
    Memory,
    NewMemories,
    NewMemory,
    Page,
    Reference,
    Saved,
    SavedBatch,
)
from keepwell.rest.query import documenting, from_query
from keepwell.retrieval.models import Found, Search
from keepwell.retrieval.search import search_memories

_ONE = "/memories/{memory_id:str}"


@post("/memories")
async def store_memory(request: HttpRequest, data: JSONBody[NewMemory]) -> Saved:
    """Store a memory. It is on disk when this answers."""
    return await caller_of(request).run(write.store_memory, data)


async def _count_batch(request: HttpRequest) -> None:
    """Before its memories are validated one by one."""
    if isinstance(memories := (await request.json()).get("memories"), list):
        runtime_of(request).services.settings.check("max_batch", "memories", len(memories))


@post("/memories/batch", before_request=_count_batch)
async def store_memories(request: HttpRequest, data: JSONBody[NewMemories]) -> SavedBatch:
    """Store several memories, in order: all of them, or none."""
    return await caller_of(request).run(write.store_memories, data)


@get("/memories", operation_class=documenting(Listing))
async def list_memories(request: HttpRequest) -> Page:
    """List memories, newest first."""
    return await caller_of(request).run(read.list_memories, from_query(Listing, request))


@get(_ONE)
async def get_memory(request: HttpRequest, memory_id: FromPath[str]) -> Memory:
    """Read one memory."""
    return await caller_of(request).run(read.get_memory, Reference(id=memory_id))


@patch(_ONE)
async def edit_memory(
    request: HttpRequest, memory_id: FromPath[str], data: JSONBody[Edit]
) -> Saved:
    """Change the fields given. The memory keeps its id."""
    return await caller_of(request).run(write.edit_memory, Reference(id=memory_id), data)


@delete(_ONE)
async def delete_memory(request: HttpRequest, memory_id: FromPath[str]) -> None:
    """Destroy a memory, with every version of it."""
    await caller_of(request).run(erase.delete_memory, Reference(id=memory_id))


@post("/memories/clear", status_code=200)
async def clear_memories(request: HttpRequest, data: JSONBody[Clear]) -> Cleared:
    """Destroy every memory, or those of one namespace. Needs the `clear` permission."""
    return await caller_of(request).run(erase.clear_memories, data)


@get(f"{_ONE}/history", operation_class=documenting(HistoryListing))
async def get_history(request: HttpRequest, memory_id: FromPath[str]) -> History:
    """List a memory's versions, newest first."""
    listing = from_query(HistoryListing, request)
    return await caller_of(request).run(inspect.get_history, Reference(id=memory_id), listing)


@get(f"{_ONE}/links", operation_class=documenting(LinkListing))
async def get_links(request: HttpRequest, memory_id: FromPath[str]) -> Related:
    """List the memories linked to one, strongest first."""
    listing = from_query(LinkListing, request)
    return await caller_of(request).run(inspect.get_related, Reference(id=memory_id), listing)


@get("/stats", operation_class=documenting(StatsRequest))
async def get_stats(request: HttpRequest) -> Stats:
    """Count memories."""
    return await caller_of(request).run(inspect.get_stats, from_query(StatsRequest, request))


@get("/audit", operation_class=documenting(AuditListing))
async def get_audit(request: HttpRequest) -> AuditPage:
    """List who wrote, deleted and searched, newest first. Needs the `manage` permission."""
    return await caller_of(request).run(read_audit, from_query(AuditListing, request))


@post("/search", status_code=200)
async def search(request: HttpRequest, data: JSONBody[Search]) -> Found:
    """Find memories by meaning and by words, best first."""
    return await caller_of(request).run(search_memories, data)


router = Router(
    "/v1",
    route_handlers=[
        store_memory,
        store_memories,
        list_memories,
        get_memory,
        edit_memory,
        delete_memory,
        clear_memories,
        get_history,
        get_links,
        get_stats,
        get_audit,
        search,
    ],
    tags=["Memories"],
    security=[{"key": []}],
)
