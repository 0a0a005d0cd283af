"""Use cases that look closely: whole memories, their history and links, and a store's totals."""

from collections import Counter
from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel, Field

from keepwell.memories.fields import Input, Name, Namespace, NamespaceOrAll, TeamName
from keepwell.memories.intake import admitted
from keepwell.memories.models import Memory, Reference, memory_fields
from keepwell.memories.reach import holder_of, locate, namespaces_to_read, widest_default
from keepwell.services import Services
from keepwell.store.links import LinkType
from keepwell.store.reader import ABOVE_ALL
from keepwell.store.records import Version
from keepwell.store.selection import Selection
from keepwell_infra import clock
from keepwell_tenants.errors import InvalidInputError, NotFoundError
from keepwell_tenants.scope import Scope

_VERSIONS_WITH_EACH = 10


class Past(Memory):
    """A version, with the time in which it was current."""

    valid_from: datetime
    valid_to: datetime | None


class HistoryListing(Input):
    limit: int = Field(50, ge=1)
    cursor: str | None = Field(
        None, pattern=r"^[0-9]{0,9}$", description="The last page's next_cursor."
    )


class History(BaseModel):
    items: list[Past]
    next_cursor: str | None


class Wanted(Input):
    ids: list[Name] = Field([], max_length=1000, fail_fast=True)
    keys: list[Name] = Field([], max_length=1000, fail_fast=True)
    namespace: Namespace | None = Field(None, description="Where the keys are.")
    team: TeamName = Field(None, description="Whose the keys are, if not your own.")
    history: bool = Field(True, description="Include each memory's last 10 earlier versions.")


class Whole(Memory):
    history: list[Past] = Field(description="Earlier versions, newest first.")


class Wholes(BaseModel):
    memories: list[Whole]
    not_found: list[str]


class LinkListing(Input):
    relationship_type: LinkType | None = None
    limit: int = Field(10, ge=1)


class Linked(Memory):
    relationship_type: LinkType
    strength: float


class Related(BaseModel):
    results: list[Linked]


class StatsRequest(Input):
    namespace: NamespaceOrAll | None = Field(None, description="Count only this one.")
    team: TeamName = Field(None, description="Count this team's memories, not your own.")


class Stats(BaseModel):
    total: int = Field(description="Memories that have not expired.")
    expired: int
    pinned: int
    versions: int
    by_kind: dict[str, int]
    by_namespace: dict[str, int] = Field(description='"" is the global memories.')


def get_history(
    services: Services, scope: Scope, reference: Reference, listing: HistoryListing
) -> History:
    """Newest first, the current version included."""
    services.settings.check("max_page", "limit", listing.limit)
    with services.store.read(holder_of(services, scope, reference)) as reader:
        current = locate(reader, reference)
        below = min(int(listing.cursor or ABOVE_ALL), current.version + 1)
        found = reader.history(current.id, below, listing.limit)
    # By number, since versions in a namespace out of reach are missing from the page.
    rest = below - listing.limit
    items = [_past(each, reader.scope) for each in found]
    return History(items=items, next_cursor=str(rest) if rest > 1 else None)


def get_memories(services: Services, scope: Scope, wanted: Wanted) -> Wholes:
    wanted = admitted(services.settings, wanted)
    references = [(each, Reference(id=each)) for each in wanted.ids]
    references += [
        (key, Reference(key=key, namespace=wanted.namespace, team=wanted.team))
        for key in wanted.keys
    ]
    if not references:
        raise InvalidInputError("ids: give at least one id or key.")
    services.settings.check("max_search_results", "ids", len(references), "ids and keys")
    found: dict[str, Whole] = {}
    missing = dict.fromkeys(name for name, _ in references)
    earlier = _VERSIONS_WITH_EACH if wanted.history else 0
    for name, reference in references:
        holder = holder_of(services, scope, reference)
        with services.store.read(holder) as reader, suppress(NotFoundError):
            current = locate(reader, reference)
            history = [
                _past(each, holder) for each in reader.history(current.id, current.version, earlier)
            ]
            found[current.id] = Whole(**memory_fields(current, holder), history=history)
            services.store.backlog.add(holder.tenant_id, [], [current.origin])
            missing.pop(name, None)
    return Wholes(memories=[*found.values()], not_found=[*missing])


def get_related(
    services: Services, scope: Scope, reference: Reference, listing: LinkListing
) -> Related:
    """One hop, strongest first."""
    services.settings.check("max_search_results", "limit", listing.limit)
    scope = holder_of(services, scope, reference)
    with services.store.read(scope) as reader:
        origin = locate(reader, admitted(services.settings, reference)).origin
        links = {
            link.source + link.target - origin: link
            for link in reader.links.at(origin)
            if listing.relationship_type in (None, link.type)
        }
        others = reader.with_origins(links, Selection(now=clock.now()))
    results = [
        Linked(
            **memory_fields(others[other], scope),
            relationship_type=link.type,
            strength=link.strength,
        )
        for other, link in links.items()
        if other in others
    ]
    return Related(results=results[: listing.limit])


def get_stats(services: Services, scope: Scope, request: StatsRequest) -> Stats:
    named = admitted(services.settings, request).namespace
    namespaces = namespaces_to_read(scope, widest_default(scope) if named is None else named)
    with services.store.read(scope.in_team(request.team)) as reader:
        tallies = reader.tallies(Selection(now=None, namespaces=namespaces), clock.now())
    by_kind: Counter[str] = Counter()
    by_namespace: Counter[str] = Counter()
    for tally in tallies:
        by_kind[tally.kind] += tally.memories - tally.expired
        by_namespace[tally.namespace] += tally.memories - tally.expired
    return Stats(
        total=by_kind.total(),
        expired=sum(tally.expired for tally in tallies),
        pinned=sum(tally.pinned for tally in tallies),
        versions=sum(tally.versions for tally in tallies),
        by_kind=dict(+by_kind),
        by_namespace=dict(+by_namespace),
    )


def _past(version: Version, scope: Scope) -> Past:
    until = None if version.valid_to is None else clock.to_datetime(version.valid_to)
    since = clock.to_datetime(version.valid_from)
    return Past(**memory_fields(version, scope), valid_from=since, valid_to=until)
