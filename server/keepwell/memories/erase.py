"""Use cases that destroy memories. When one returns, their text is in none of our files."""

from collections import Counter

from keepwell.memories.fields import ALL
from keepwell.memories.intake import admitted
from keepwell.memories.models import Clear, Cleared, Deleted, Reference
from keepwell.memories.reach import holder_of, locate, namespaces_to_read
from keepwell.services import Services
from keepwell.store.reader import ABOVE_ALL
from keepwell.store.selection import Selection
from keepwell_tenants.errors import InvalidInputError
from keepwell_tenants.scope import Permission, Scope

_PIECE = 100


def delete_memory(services: Services, scope: Scope, reference: Reference) -> Deleted:
    scope = holder_of(services, scope, reference)
    scope.require(Permission.WRITE)
    with services.store.erasing(), services.store.write(scope) as writer:
        current = locate(writer, admitted(services.settings, reference))
        writer.erase([current])
        writer.record("delete", memory_id=current.id, version=current.version)
    return Deleted(id=current.id, status="deleted")


def clear_memories(services: Services, scope: Scope, request: Clear) -> Cleared:
    """In pieces, newest first, so that others can write meanwhile and later saves are spared."""
    scope = scope.in_team(request.team)
    scope.require(Permission.CLEAR)
    if not request.confirm:
        raise InvalidInputError("confirm: must be true. This destroys memories for good.")
    named = admitted(services.settings, request).namespace
    namespaces = namespaces_to_read(scope, (scope.home or ALL) if named is None else named)
    selection, below = Selection(now=None, namespaces=namespaces), ABOVE_ALL
    removed: Counter[str] = Counter()
    with services.store.erasing():
        while below:
            with services.store.write(scope) as writer:
                piece = writer.page(selection, below, 0, _PIECE)
                writer.erase(piece)
                if piece or not removed:
                    writer.record("clear", total=len(piece))
            removed.update(version.namespace for version in piece)
            below = piece[-1].origin if len(piece) == _PIECE else 0
    if not writer.memory_count:
        services.store.drop_index(scope)
    return Cleared(deleted=removed.total(), namespaces=dict(removed))
