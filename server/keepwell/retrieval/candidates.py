"""The passages worth scoring: the index's best by meaning and by words, and their neighbours."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from keepwell.retrieval.matching import Overlap, overlap
from keepwell.retrieval.probe import Probe
from keepwell.store.kinds import Kind, Layer
from keepwell.store.reader import Reader
from keepwell.store.records import POINTS_PER_VERSION
from keepwell.store.selection import OCCURRED, Selection, facets, serial_facets
from keepwell.store.store import Store
from keepwell.text.terms import digest_term
from keepwell_infra import clock
from keepwell_infra.index import AnyRange, Dense, Lookup, Range, Sparse

PER_LOOKUP = 30
_PASSAGES_PER_MEMORY = 5
_EXPANDED = 15
_NEIGHBOURS = (-1, 1, 2)
WINDOW = (-2, -1, 0, 1)
_WHOLE_TEXT_WEIGHT = 1000.0


@dataclass(frozen=True, slots=True)
class Gathered:
    overlap: Overlap
    eligible: int
    """The passages after this many are there only to fill their neighbours' windows."""


def gather(
    store: Store, reader: Reader, probe: Probe, selection: Selection, limit: int
) -> Gathered | None:
    seen = reader.last_seen
    mixed = not seen or bool(seen.durable_versions and seen.evidence_versions)
    lookups = _lookups(probe, selection, max(PER_LOOKUP, limit), mixed)
    points = _find(lambda some: store.look_up(reader, some), lookups)
    candidates = reader.candidates_at(points, selection)
    if not candidates:
        return None
    found = overlap(probe, candidates)
    return _with_neighbours(reader, probe, selection, found)


def _lookups(probe: Probe, selection: Selection, limit: int, mixed: bool) -> list[Lookup]:
    words: Sparse = dict(zip(probe.terms.tolist(), probe.idf.tolist(), strict=True))
    words[digest_term(probe.digest)] = _WHOLE_TEXT_WEIGHT
    vectors: list[Dense | Sparse] = [probe.meaning.weighted, words] if probe.meaning else [words]
    selected = selection.index_filter()
    # Each layer has its own places, so that thousands of turns cannot crowd out one fact.
    filters = [selected.also(facets("layer", [layer])) for layer in Layer] if mixed else [selected]
    if probe.periods:
        ranges = [Range(OCCURRED, start, stop + clock.DAY) for start, stop in probe.periods]
        filters.append(selected.also(AnyRange(ranges)))
    return [Lookup(vector, where, limit) for where in filters for vector in vectors]


def _find(
    look_up: Callable[[Sequence[Lookup]], list[list[int]]], lookups: list[Lookup]
) -> list[int]:
    """A long note can fill a lookup with its passages, so such a lookup is repeated without it."""
    points: set[int] = set()
    while lookups:
        crowded = []
        for lookup, matches in zip(lookups, look_up(lookups), strict=True):
            passages: Counter[int] = Counter()
            for point in matches:
                serial = point // POINTS_PER_VERSION
                passages[serial] += 1
                if passages[serial] <= _PASSAGES_PER_MEMORY:
                    points.add(point)
            missing = lookup.limit - len(passages)
            if len(matches) == lookup.limit and missing > lookup.limit // 8:
                rest = lookup.filter.without(serial_facets(passages))
                crowded.append(Lookup(lookup.vector, rest, missing))
        lookups = crowded
    return sorted(points)


def _with_neighbours(
    reader: Reader, probe: Probe, selection: Selection, found: Overlap
) -> Gathered:
    """An answer is often in the turn before or after the one that matches the question."""
    held = {each.slot for each in found.candidates}
    best = (found.candidates[row] for row in np.argsort(-found.rough_score)[:_EXPANDED].tolist())
    turns = [each.slot for each in best if each.slot is not None and each.kind == Kind.TURN]
    if not turns or probe.meaning is None:
        return Gathered(found, len(found.candidates))
    near = {slot + step for slot in turns for step in _NEIGHBOURS}
    windows = {slot + step for slot in near.union(turns) for step in WINDOW}
    added = reader.candidates_in(sorted((near | windows) - held), selection)
    added.sort(key=lambda each: each.slot not in near)
    eligible = len(found.candidates) + sum(each.slot in near for each in added)
    return Gathered(found + overlap(probe, added) if added else found, eligible)
