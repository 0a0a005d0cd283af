"""The search use case."""

from dataclasses import replace

from keepwell.memories.models import memory_fields
from keepwell.memories.reach import select
from keepwell.memories.sizes import check_sizes
from keepwell.retrieval.candidates import PER_LOOKUP, gather
from keepwell.retrieval.models import Found, Hit, Search
from keepwell.retrieval.probe import make_probe
from keepwell.retrieval.ranking import Ranked, Ranking
from keepwell.services import Services
from keepwell.store.reader import Reader
from keepwell.store.selection import Selection
from keepwell_tenants.scope import Scope


def search_memories(services: Services, scope: Scope, search: Search) -> Found:
    check_sizes(services.settings, search)
    services.settings.check("max_search_results", "limit", search.limit)
    with services.store.read(scope) as reader:
        collection = reader.collection()
        if collection is None:
            return Found(results=[], other_namespaces=[])
        passages = collection.passage_count
        selection = replace(select(scope, search), began_at=collection.seq)
        probe = make_probe(services.model, reader, search, passages, selection.now)

        def rank(selection: Selection, limit: int) -> Ranking | None:
            gathered = gather(services.store, reader, probe, selection, limit)
            return Ranking(probe, gathered, passages) if gathered else None

        ranking = rank(selection, search.limit)
        hits = _hits(reader, ranking, search) if ranking else []
        elsewhere: list[Ranked] = []
        if search.namespace is None and not any(hit.strength == "strong" for hit in hits):
            others = replace(selection, namespaces=None, except_namespaces=selection.namespaces)
            if ranking := rank(others, PER_LOOKUP):
                elsewhere = ranking.best(PER_LOOKUP)
    namespaces = dict.fromkeys(each.candidate.namespace for each in elsewhere if each.strong)
    return Found(results=hits, other_namespaces=[*namespaces])


def _hits(reader: Reader, ranking: Ranking, search: Search) -> list[Hit]:
    best = [each for each in ranking.best(search.limit) if each.score >= search.min_score]
    versions = reader.with_serials([each.candidate.serial for each in best])
    return [
        Hit(
            **memory_fields(version),
            score=each.score,
            strength="strong" if each.strong else "weak",
            passage=version.content[each.candidate.start : each.candidate.stop],
            explain=ranking.explain(each) if search.explain else None,
        )
        for each in best
        if (version := versions.get(each.candidate.serial))  # Unless deleted meanwhile.
    ]
