"""`search` and `fetch`, in the shapes that ChatGPT's connectors need."""

from typing import Any

from pydantic import BaseModel

from keepwell.http.context import Caller
from keepwell.mcp.tool import Effect, Tool
from keepwell.memories.fields import Input, Name, Text
from keepwell.memories.models import Memory, Reference
from keepwell.memories.reach import widest_default
from keepwell.memories.read import get_memory
from keepwell.retrieval.models import Search
from keepwell.retrieval.search import search_memories

_TITLE_CHARS = 160


class Query(Input):
    query: Text


class Id(Input):
    id: Name


class Citation(BaseModel):
    id: str
    title: str
    url: str


class Citations(BaseModel):
    results: list[Citation]


class Document(Citation):
    text: str
    metadata: dict[str, Any]


async def _search(caller: Caller, request: Query) -> Citations:
    search = Search(query=request.query, namespace=widest_default(caller.scope))
    found = await caller.run(search_memories, search)
    return Citations(results=[_cite(caller, hit, hit.passage) for hit in found.results])


async def _fetch(caller: Caller, request: Id) -> Document:
    memory = await caller.run(get_memory, Reference(id=request.id))
    about = memory.model_dump(mode="json", exclude={"id", "content"}, exclude_none=True)
    return Document(
        **dict(_cite(caller, memory, memory.content)), text=memory.content, metadata=about
    )


def _cite(caller: Caller, memory: Memory, text: str) -> Citation:
    title = " ".join(text[:_TITLE_CHARS].split()) + "…" * (len(text) > _TITLE_CHARS)
    return Citation(id=memory.id, title=title, url=f"{caller.server_url}/v1/memories/{memory.id}")


SEARCH = Tool(
    name="search",
    description="Search the user's long-term memory. Use fetch to read a result in full.",
    effect=Effect.READS,
    arguments=Query,
    listed=["query"],
    result=Citations,
    run=_search,
    say=lambda _request, result: result.model_dump_json(),
)
FETCH = Tool(
    name="fetch",
    description="Read one memory in full, by the id that search gave.",
    effect=Effect.READS,
    arguments=Id,
    listed=["id"],
    result=Document,
    run=_fetch,
    say=lambda _request, result: result.model_dump_json(),
)
