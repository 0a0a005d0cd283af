"""Linking a memory that has just been saved to its closest neighbours."""

import logging
from collections.abc import Sequence
from itertools import batched

import numpy as np

from keepwell.memories.models import Neighbour
from keepwell.services import Services
from keepwell.store.kinds import Kind
from keepwell.store.links import Link, LinkType
from keepwell.store.reader import Reader
from keepwell.store.records import POINTS_PER_VERSION, Version
from keepwell.store.selection import Selection, facets, serial_facets
from keepwell.text import encoding
from keepwell_infra import clock
from keepwell_infra.errors import PartError
from keepwell_infra.index import Lookup
from keepwell_tenants.scope import Scope

log = logging.getLogger(__name__)

SIMILAR_COSINE = 0.65
"""Low enough for "My editor is Vim" beside "My editor is Zed", which have 0.71."""
_MOST = 5
_EXCERPT_CHARS = 200
_AT_ONCE = 16  # The index holds the GIL while it searches.

type _Neighbours = list[tuple[Version, float]]


def link_similar(
    services: Services, scope: Scope, saved: Sequence[Version]
) -> dict[int, list[Neighbour]] | None:
    """Each version's neighbours, by its serial. None if a store failed; the save still stands."""
    linkable = [version for version in saved if version.kind != Kind.TURN]
    found: dict[int, _Neighbours] = {}
    try:
        with services.store.read(scope) as reader:
            for some in batched(linkable, _AT_ONCE, strict=False):
                found |= _neighbours(services, reader, some)
        if any(found.values()):
            _link(services, scope, linkable, found)
    except PartError:
        log.exception("Memories were saved, but could not be linked")
        return None
    return {serial: [_shown(*each) for each in near] for serial, near in found.items()}


def _neighbours(
    services: Services, reader: Reader, saved: Sequence[Version]
) -> dict[int, _Neighbours]:
    """Memories are compared by their first passages."""
    own = reader.passages([version.first_point for version in saved])
    present = [version for version in saved if version.first_point in own]
    vectors = [encoding.dense(own[version.first_point].vector) for version in present]
    lookups = []
    for version, vector in zip(present, vectors, strict=True):
        where = Selection(now=clock.now(), namespaces=[version.namespace]).index_filter()
        others = where.without(facets("kind", [Kind.TURN]), serial_facets([version.serial]))
        lookups.append(Lookup(vector, others, _MOST, SIMILAR_COSINE))
    matches = services.store.look_up(reader, lookups)
    points = {point for each in matches for point in each}
    if not points:
        return {}
    passages = reader.passages(points)
    versions = reader.with_serials({point // POINTS_PER_VERSION for point in points})
    found: dict[int, _Neighbours] = {}
    for version, vector, near in zip(present, vectors, matches, strict=True):
        best: dict[str, tuple[Version, float]] = {}
        for point in near:
            other = versions.get(point // POINTS_PER_VERSION)
            if other and other.id != version.id and other.namespace == version.namespace:
                cosine = float(np.dot(vector, encoding.dense(passages[point].vector)))
                best.setdefault(other.id, (other, round(min(cosine, 1), 3)))
        found[version.serial] = [*best.values()]
    return found


def _link(
    services: Services, scope: Scope, saved: Sequence[Version], found: dict[int, _Neighbours]
) -> None:
    pairs = [(one, *near) for one in saved for near in found.get(one.serial, ())]
    with services.store.write(scope) as writer:
        # Either end may have been edited or deleted since it was read.
        current = writer.still_current({each.serial for *ends, _ in pairs for each in ends})
        writer.links.add(
            Link(
                min(one.origin, other.origin),
                max(one.origin, other.origin),
                LinkType.SIMILAR,
                cosine,
            )
            for one, other, cosine in pairs
            if {one.serial, other.serial} <= current
        )


def _shown(version: Version, cosine: float) -> Neighbour:
    text = version.content
    excerpt = text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS]} …"
    return Neighbour(id=version.id, key=version.key, content=excerpt, similarity=cosine)
