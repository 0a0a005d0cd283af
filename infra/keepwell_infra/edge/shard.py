"""One Qdrant Edge shard behind the `Index` interface."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import qdrant_edge as edge

from keepwell_infra.edge import seal
from keepwell_infra.errors import VectorIndexError
from keepwell_infra.index import (
    AnyRange,
    Condition,
    Dense,
    Facets,
    Lookup,
    Mark,
    Point,
    Range,
    Sparse,
)

log = logging.getLogger(__name__)


class Shard:
    """Not thread-safe: `EdgeIndexes` lends it to one caller at a time."""

    def __init__(self, folder: Path, dimensions: int, indexed_numbers: Sequence[str]) -> None:
        self._folder = folder
        self._dimensions = dimensions
        self._indexed_numbers = indexed_numbers
        self._loaded: edge.EdgeShard | None = None
        self.mark: Mark | None = None
        self.unsealed = False

    def load(self) -> None:
        if self._loaded or not self._folder.exists():
            return
        if mark := seal.read(self._folder):
            with suppress(VectorIndexError), self._guarded():
                self._loaded = edge.EdgeShard.load(str(self._folder))
                seal.write(self._folder, mark)  # Loading touches some files.
                self.mark = mark
        if not self._loaded:
            log.info("Shard %s was not closed cleanly or is damaged; rebuilding", self._folder.name)

    def reset(self, epoch: str) -> None:
        with self._guarded():
            self.destroy()
            self._folder.mkdir(parents=True)
            dense = edge.EdgeVectorParams(
                self._dimensions, edge.Distance.Dot, datatype=edge.VectorStorageDatatype.Float16
            )
            config = edge.EdgeConfig(
                vectors={"dense": dense},
                # Following a query's terms beats scanning all that a filter matches.
                sparse_vectors={"sparse": edge.EdgeSparseVectorParams(full_scan_threshold=100)},
                max_search_threads=1,
                wal_enabled=False,  # SQL is the log.
            )
            self._loaded = edge.EdgeShard.create(str(self._folder), config)
            create_index = edge.UpdateOperation.create_field_index
            self._edge.update(
                create_index("facets", edge.IntegerIndexParams(lookup=True, range=False))
            )
            for number in self._indexed_numbers:
                self._edge.update(create_index(number, edge.PayloadSchemaType.Float))
            self.mark, self.unsealed = Mark(epoch, 0), True

    def apply(self, upserts: Sequence[Point], deletes: Sequence[int], seq: int) -> None:
        with self._guarded():
            if not self.unsealed:
                seal.remove(self._folder)
                self.unsealed = True
            if upserts:
                self._edge.update(edge.UpdateOperation.upsert_points([*map(_point, upserts)]))
            if deletes:
                self._edge.update(edge.UpdateOperation.delete_points([*deletes]))
            self.mark = self.mark and self.mark._replace(seq=seq)

    def search(self, lookups: Sequence[Lookup]) -> list[list[int]]:
        with self._guarded():
            # As one batch, since each call is a trip to Edge's own thread and back.
            batch = edge.QueryBatchRequest([*_requests(lookups)])
            return [[int(hit.id) for hit in hits] for hits in self._edge.query_batch(batch)]

    def flush(self) -> None:
        if self.mark:
            with self._guarded():
                self._edge.flush()
                seal.write(self._folder, self.mark)
                self.unsealed = False

    def close(self) -> None:
        # Files that changed under an open shard must not be sealed as sound.
        if self.mark and (self.unsealed or seal.read(self._folder)):
            with self._guarded():
                self._edge.flush()
                self._edge.close()
                seal.write(self._folder, self.mark)
        self._unload()

    def destroy(self) -> None:
        self._unload()
        if self._folder.exists():
            shutil.rmtree(self._folder)

    @property
    def _edge(self) -> edge.EdgeShard:
        if self._loaded is None:
            raise VectorIndexError("The search index is not open.")
        return self._loaded

    def _unload(self) -> None:
        self._loaded, self.mark, self.unsealed = None, None, False

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """After a failure the shard is not trusted again, so its next user rebuilds it."""
        try:
            yield
        except BaseException as error:  # A Rust panic is not an Exception.
            self._unload()
            with suppress(OSError):
                seal.remove(self._folder)
            log.warning("Shard %s failed: %s", self._folder.name, error)
            raise VectorIndexError("The search index failed.") from error


def _sparse(vector: Sparse) -> edge.SparseVector:
    indices = sorted(vector)
    return edge.SparseVector(indices, [vector[index] for index in indices])


def _point(point: Point) -> edge.Point:
    return edge.Point(
        point.id,
        {"dense": point.dense.tolist(), "sparse": _sparse(point.sparse)},
        {"facets": [*point.facets], **point.numbers},
    )


def _query(vector: Dense | Sparse) -> edge.Query:
    if isinstance(vector, dict):
        return edge.Query.Nearest(_sparse(vector), using="sparse")
    return edge.Query.Nearest(vector.tolist(), using="dense")


def _condition(condition: Condition) -> edge.FieldCondition | edge.Filter:
    match condition:
        case Facets(any_of):
            return edge.FieldCondition("facets", match=edge.MatchAny([*any_of]))
        case Range(number, low, high):
            return edge.FieldCondition(number, range=edge.RangeFloat(gte=low, lte=high))
        case AnyRange(any_of):
            return edge.Filter(should=[*map(_condition, any_of)])


def _requests(lookups: Sequence[Lookup]) -> Iterator[edge.QueryRequest]:
    for where, alike in groupby(lookups, key=attrgetter("filter")):
        converted = edge.Filter(
            must=[*map(_condition, where.must)], must_not=[*map(_condition, where.must_not)]
        )
        for lookup in alike:
            yield edge.QueryRequest(
                lookup.limit,
                query=_query(lookup.vector),
                filter=converted,
                score_threshold=lookup.min_score,
            )
