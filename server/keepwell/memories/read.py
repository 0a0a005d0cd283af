"""Use cases that read memories without ranking them."""

from keepwell.memories.intake import admitted
from keepwell.memories.models import Listing, Memory, Page, Reference, Stretch, to_memory
from keepwell.memories.reach import holder_of, locate, select
from keepwell.services import Services
from keepwell.store.reader import ABOVE_ALL
from keepwell.store.selection import Selection
from keepwell_tenants.scope import Scope


def get_memory(services: Services, scope: Scope, reference: Reference) -> Memory:
    with services.store.read(holder_of(services, scope, reference)) as reader:
        return to_memory(locate(reader, reference), reader.scope)


def list_memories(services: Services, scope: Scope, listing: Listing) -> Page:
    stretch = list_stretch(services, scope, listing)
    with services.store.read(scope.in_team(listing.team)) as reader:
        return Page(**dict(stretch), total=reader.count(_selected(services, scope, listing)))


def list_stretch(services: Services, scope: Scope, listing: Listing) -> Stretch:
    """Newest first. An edit keeps a memory's place, so paging neither skips nor repeats."""
    services.settings.check("max_page", "limit", listing.limit)
    below = int(listing.cursor or ABOVE_ALL)
    with services.store.read(scope.in_team(listing.team)) as reader:
        found = reader.page(
            _selected(services, scope, listing), below, listing.offset, listing.limit + 1
        )
    shown = found[: listing.limit]
    return Stretch(
        items=[to_memory(each, reader.scope) for each in shown],
        next_cursor=str(shown[-1].origin) if len(found) > len(shown) else None,
    )


def _selected(services: Services, scope: Scope, listing: Listing) -> Selection:
    return select(scope, admitted(services.settings, listing), expired=listing.include_expired)
