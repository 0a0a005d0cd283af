"""The tools that the `full` toolset adds."""

from keepwell.http.context import Caller
from keepwell.mcp import replies
from keepwell.mcp.brevity import shorten
from keepwell.mcp.tool import Effect, Tool
from keepwell.memories import erase, inspect
from keepwell.memories.inspect import LinkListing, Related, Stats, StatsRequest, Wanted, Wholes
from keepwell.memories.models import Clear, Cleared, Reference


class RelatedTo(Reference, LinkListing):
    pass


async def _related(caller: Caller, request: RelatedTo) -> Related:
    related = await caller.run(inspect.get_related, request, request)
    return Related(results=shorten(related.results))


GET = Tool(
    name="get_memories",
    description="Read memories in full, with their earlier versions, by ids or keys.",
    effect=Effect.READS,
    arguments=Wanted,
    listed=["ids", "keys", "namespace", "history"],
    result=Wholes,
    run=lambda caller, wanted: caller.run(inspect.get_memories, wanted),
    say=replies.wholes,
)
RELATED = Tool(
    name="get_related_memories",
    description="List the memories linked to one, named by id or key. Strongest first.",
    effect=Effect.READS,
    arguments=RelatedTo,
    listed=["id", "key", "namespace", "relationship_type", "limit"],
    result=Related,
    run=_related,
    say=replies.related,
)
CLEAR = Tool(
    name="clear_memories",
    description="Destroy every memory, or all of one namespace, for good. Only when the user asks "
    "for exactly that. Needs the owner's key.",
    effect=Effect.DESTROYS,
    arguments=Clear,
    listed=["confirm", "namespace"],
    result=Cleared,
    run=lambda caller, request: caller.run(erase.clear_memories, request),
    say=replies.cleared,
)
STATS = Tool(
    name="memory_stats",
    description="Count the memories, by kind and by namespace.",
    effect=Effect.READS,
    arguments=StatsRequest,
    listed=["namespace"],
    result=Stats,
    run=lambda caller, request: caller.run(inspect.get_stats, request),
    say=replies.stats,
)
