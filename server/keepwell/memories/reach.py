"""Which namespaces a request reaches, and which memory it names."""

from keepwell.memories.fields import ALL
from keepwell.memories.models import Filters, Reference
from keepwell.services import Services
from keepwell.store.reader import Reader
from keepwell.store.records import GLOBAL, Version
from keepwell.store.selection import Selection
from keepwell_infra import clock
from keepwell_tenants.errors import InvalidInputError, NotFoundError
from keepwell_tenants.scope import Permission, Scope


def namespace_to_write(scope: Scope, named: str | None) -> str:
    fallback = scope.namespaces[0] if scope.namespaces and not scope.reaches(GLOBAL) else GLOBAL
    namespace = (scope.home or fallback) if named is None else named
    scope.require_namespace(namespace)
    return namespace


def namespaces_to_read(scope: Scope, named: str | None) -> list[str] | None:
    """None for all."""
    if named is None:
        usual = [scope.home, GLOBAL] if scope.home else [GLOBAL]
        return [*filter(scope.reaches, usual)] or namespaces_to_read(scope, ALL)
    if named == ALL:
        return None if scope.namespaces is None else [*scope.namespaces]
    scope.require_namespace(named)
    return [named]


def widest_default(scope: Scope) -> str | None:
    """The namespace for callers that know of none: all, unless the connection has a home."""
    return None if scope.home else ALL


def select(scope: Scope, filters: Filters, *, expired: bool = False) -> Selection:
    as_of = clock.to_instant(filters.as_of) if filters.as_of else None
    return Selection(
        now=None if expired else clock.now() if as_of is None else as_of,
        as_of=as_of,
        namespaces=namespaces_to_read(scope, filters.namespace),
        kinds=[filters.kind] if filters.kind else None,
        tags=filters.tags or (),
        author=filters.author,
        min_importance=filters.min_importance,
        after=clock.to_instant(filters.after) if filters.after else None,
        before=clock.to_instant(filters.before) if filters.before else None,
    )


def holder_of(services: Services, scope: Scope, reference: Reference) -> Scope:
    """An id is enough to name a team's memory. A key is the person's unless a team is given."""
    if reference.team is None and reference.id and scope.teams and scope.allows(Permission.READ):
        for each in scope.with_teams():
            with services.store.read(each) as reader:
                if reader.current(reference.id):
                    return each
    return scope.in_team(reference.team)


def locate(reader: Reader, reference: Reference) -> Version:
    scope = reader.scope
    if reference.id:
        if found := reader.current(reference.id):
            return found
        advice = "Search or list to get its id."
        if scope.teams:
            advice += " To replace a team's memory, give its team. Memories do not move to a team."
        raise NotFoundError(f"No memory with that id was found. {advice}")
    if not reference.key:
        raise InvalidInputError("id: give the memory's id or its key.")
    holders = reader.with_key(reference.key)
    usual = [namespace_to_write(scope, None), GLOBAL]
    for namespace in usual if reference.namespace is None else [reference.namespace]:
        if namespace in holders:
            return holders[namespace]
    if not holders:
        raise NotFoundError("No memory with that key was found. Search or list to get its id.")
    # Recall's callers name a memory by its key alone, whatever its namespace.
    if len(holders) == 1 and reference.namespace is None and not scope.home:
        return next(iter(holders.values()))
    names = ", ".join(f'"{namespace}"' for namespace in sorted(holders)[:10])
    raise NotFoundError(f"That key was not found here. Give one of its namespaces: {names}.")
