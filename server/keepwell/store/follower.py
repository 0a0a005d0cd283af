"""The index follows SQL: before it answers, it applies the changes after its mark.

That one step gives read-your-writes, recovery after a crash, and a rebuild without the model.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched

from keepwell.store.reader import Reader
from keepwell.store.records import Collection, Version, points_of, split_tags
from keepwell.store.selection import facets_of, numbers_of
from keepwell.text import bm25, encoding
from keepwell.text.terms import digest_term
from keepwell_infra.index import Index, Point

# Applying points holds the GIL, so other requests get their turn between pieces.
_PIECE = 128


def catch_up(index: Index, reader: Reader, collection: Collection) -> None:
    mark = index.mark
    if mark is None or mark.epoch != collection.epoch or mark.seq > collection.seq:
        index.reset(collection.epoch)
        applied = 0
    else:
        applied = mark.seq
    if applied == collection.seq:
        return
    # Rows newer than `collection` are applied too: a row that changes meanwhile moves to the end,
    # and must not be missed. The mark does not pass `collection`, and a repeat is harmless.
    read = applied
    while changed := reader.changed_since(read, _PIECE):
        for points in batched(_points(reader, changed), _PIECE, strict=False):
            index.apply(points, [], applied)
        if len(changed) < _PIECE:
            break
        read = changed[-1].seq
    index.apply([], reader.points_erased_since(applied), collection.seq)


def _points(reader: Reader, changed: Sequence[Version]) -> Iterator[Point]:
    owners = {
        point: version
        for version in changed
        for point in points_of(version.serial, version.passage_count)
    }
    for piece in batched(owners, _PIECE, strict=False):
        for point, passage in reader.passages(piece).items():
            version = owners[point]
            terms = encoding.unpack(passage.terms)
            counts = Counter(terms)
            counts.update(encoding.label_terms(version.key, split_tags(version.tags)))
            counts[digest_term(version.digest)] += 1
            yield Point(
                id=point,
                dense=encoding.dense(passage.vector),
                sparse={term: bm25.term_weight(n, len(terms)) for term, n in counts.items()},
                facets=facets_of(version),
                numbers=numbers_of(version),
            )
