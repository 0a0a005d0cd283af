"""The search use case."""

from dataclasses import replace

from keepwell.memories.intake import admitted
from keepwell.memories.models import memory_fields
from keepwell.memories.reach import select
from keepwell.retrieval.candidates import PER_LOOKUP, gather
from keepwell.retrieval.models import Found, Hit, Search
from keepwell.retrieval.probe import make_probe
from keepwell.retrieval.ranking import Ranking
from keepwell.services import Services
from keepwell.store.kinds import LAYERS
from keepwell.store.reader import Reader
from keepwell.store.records import Version
from keepwell.store.selection import Selection
from keepwell.store.trail import entry
from keepwell_infra import clock
from keepwell_tenants.scope import Scope

_AUDITED_HITS = 10


def search_memories(services: Services, scope: Scope, search: Search) -> Found:
    search = admitted(services.settings, search)
    services.settings.check("max_search_results", "limit", search.limit)
    now = clock.now()
    with services.store.read(scope) as reader:
        served, elsewhere = _search(services, reader, select(scope, search), search, now)
    _record(services, scope, search, served, now)
    return Found(results=[hit for hit, _ in served], other_namespaces=elsewhere)


def _search(
    services: Services, reader: Reader, selection: Selection, search: Search, now: int
) -> tuple[list[tuple[Hit, Version]], list[str]]:
    collection = reader.collection()
    if collection is None:
        return [], []
    selection = replace(selection, began_at=collection.seq)
    probe = make_probe(services.model, reader, search, collection.passage_count, now)

    def rank(selection: Selection, limit: int) -> Ranking | None:
        gathered = gather(services.store, reader, probe, selection, limit)
        return Ranking(probe, gathered, collection.passage_count) if gathered else None

    ranking = rank(selection, search.limit)
    served = _hits(reader, ranking, search) if ranking else []
    if search.namespace is not None or any(hit.strength == "strong" for hit, _ in served):
        return served, []
    others = replace(selection, namespaces=None, except_namespaces=selection.namespaces)
    ranking = rank(others, PER_LOOKUP)
    elsewhere = ranking.best(PER_LOOKUP) if ranking else []
    return served, [*dict.fromkeys(each.candidate.namespace for each in elsewhere if each.strong)]


def _hits(reader: Reader, ranking: Ranking, search: Search) -> list[tuple[Hit, Version]]:
    best = [each for each in ranking.best(search.limit) if each.score >= search.min_score]
    versions = reader.with_serials([each.candidate.serial for each in best])
    return [
        (
            Hit(
                **memory_fields(version),
                score=each.score,
                strength="strong" if each.strong else "weak",
                passage=version.content[each.candidate.start : each.candidate.stop],
                explain=ranking.explain(each) if search.explain else None,
            ),
            version,
        )
        for each in best
        if (version := versions.get(each.candidate.serial))  # Unless deleted meanwhile.
    ]


def _record(
    services: Services, scope: Scope, search: Search, served: list[tuple[Hit, Version]], now: int
) -> None:
    shown = [
        {"id": v.id, "version": v.version, "status": v.status(now), "layer": LAYERS[v.kind]}
        for _, v in served[:_AUDITED_HITS]
    ]
    # Only the best hit counts as used, or whatever ranks well would go on to rank better.
    used = [v.origin for hit, v in served[:1] if hit.strength == "strong" and not search.automatic]
    row = entry(scope, now, "search", served=shown, total=len(served))
    services.store.backlog.add(scope.tenant_id, [row], used)
