"""The search use case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from keepwell.memories.fields import ALL
from keepwell.memories.intake import admitted
from keepwell.memories.models import memory_fields
from keepwell.memories.reach import namespaces_to_read, select
from keepwell.retrieval.candidates import PER_LOOKUP, gather
from keepwell.retrieval.models import Found, Hit, Search
from keepwell.retrieval.ordering import Ranked
from keepwell.retrieval.probe import Probe, make_probe
from keepwell.retrieval.ranking import Ranking
from keepwell.retrieval.weights import WEAK_HITS
from keepwell.services import Services
from keepwell.store.kinds import LAYERS
from keepwell.store.records import Version
from keepwell.store.selection import Selection
from keepwell.store.trail import entry
from keepwell.text.encoding import embed
from keepwell_infra import clock
from keepwell_infra.embedding import Embedding
from keepwell_tenants.scope import Permission, Scope

_AUDITED_HITS = 10


class _Source:
    """One collection, the person's or a team's, made ready for one query."""

    def __init__(
        self, services: Services, scope: Scope, search: Search, embedding: Embedding | None
    ) -> None:
        self.scope = scope
        self._services, self._query, self._embedding = services, search.query, embedding
        self._probe: Probe | None = None

    def rank(self, selection: Selection, limit: int) -> list[_Found]:
        model, store = self._services.model, self._services.store
        with store.read(self.scope) as reader:
            if (collection := reader.collection()) is None:
                return []
            size = collection.passage_count
            self._probe = self._probe or make_probe(
                model, reader, self._query, self._embedding, size, clock.now()
            )
            selection = replace(selection, began_at=collection.seq)
            if (gathered := gather(store, reader, self._probe, selection, limit)) is None:
                return []
            ranking = Ranking(self._probe, gathered, size, shared=self.scope.team is not None)
            best = ranking.best(limit)
            versions = reader.with_serials([each.candidate.serial for each in best])
        return [
            _Found(self.scope, ranking, each, version)
            for each in best
            if (version := versions.get(each.candidate.serial))  # Unless deleted meanwhile.
        ]


class _Found(NamedTuple):
    scope: Scope
    ranking: Ranking
    ranked: Ranked
    version: Version


def search_memories(services: Services, scope: Scope, search: Search) -> Found:
    """The person's memories and their teams' together, unless `team` picks one."""
    scope.require(Permission.READ)
    search = admitted(services.settings, search)
    services.settings.check("max_search_results", "limit", search.limit)
    selection = select(scope, search)
    scopes = scope.with_teams() if search.team is None else [scope.in_team(search.team)]
    embedding = embed(services.model, search.query) if search.mode == "hybrid" else None
    sources = [_Source(services, each, search, embedding) for each in scopes]
    found = _merged(sources, selection, search.limit)
    served = [each for each in found if each.ranked.score >= search.min_score]
    elsewhere: list[_Found] = []
    if search.namespace is None and not any(each.ranked.strong for each in served):
        everywhere = namespaces_to_read(scope, ALL)
        others = replace(selection, namespaces=everywhere, except_namespaces=selection.namespaces)
        elsewhere = [each for each in _merged(sources, others, PER_LOOKUP) if each.ranked.strong]
    _record(services, scope, search, served)
    return Found(
        results=[_hit(each, search.explain) for each in served],
        other_namespaces=[*dict.fromkeys(each.version.namespace for each in elsewhere)],
    )


def _merged(sources: Sequence[_Source], selection: Selection, limit: int) -> list[_Found]:
    found = [each for source in sources for each in source.rank(selection, limit)]
    found.sort(key=lambda each: -each.ranked.total)  # Stable, so each collection keeps its order.
    return found[: limit if any(each.ranked.strong for each in found) else min(limit, WEAK_HITS)]


def _hit(found: _Found, explain: bool) -> Hit:
    scope, ranking, ranked, version = found
    return Hit(
        **memory_fields(version, scope),
        score=ranked.score,
        strength="strong" if ranked.strong else "weak",
        passage=version.content[ranked.candidate.start : ranked.candidate.stop],
        explain=ranking.explain(ranked) if explain else None,
    )


def _record(services: Services, scope: Scope, search: Search, served: list[_Found]) -> None:
    """The person's trail lists every hit. A team's lists only its own, if there are any."""
    now = clock.now()
    for tenant_id in {scope.actor_id, *(each.scope.tenant_id for each in served)}:
        versions = [
            each.version for each in served if tenant_id in (scope.actor_id, each.scope.tenant_id)
        ]
        shown = [
            {"id": v.id, "version": v.version, "status": v.status(now), "layer": LAYERS[v.kind]}
            for v in versions[:_AUDITED_HITS]
        ]
        # Only the best hit counts as used, or whatever ranks well would go on to rank better.
        used = [
            best.version.origin
            for best in served[:1]
            if best.ranked.strong and best.scope.tenant_id == tenant_id and not search.automatic
        ]
        row = entry(scope, now, "search", served=shown, total=len(versions))
        services.store.backlog.add(tenant_id, [row], used)
