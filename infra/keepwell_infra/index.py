"""What a vector index must do. It holds numbers only, and can always be rebuilt from SQL."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

type Dense = NDArray[np.float32]
type Sparse = dict[int, float]


class Mark(NamedTuple):
    """The last change that an index has applied."""

    epoch: str
    seq: int


@dataclass(frozen=True, slots=True)
class Point:
    id: int
    dense: Dense
    sparse: Sparse
    facets: Sequence[int]
    numbers: Mapping[str, float]


class Range(NamedTuple):
    """`low <= number <= high`. A point without that number is in no range."""

    number: str
    low: float | None = None
    high: float | None = None


class Facets(NamedTuple):
    any_of: Sequence[int]


class AnyRange(NamedTuple):
    any_of: Sequence[Range]


type Condition = Facets | Range | AnyRange


@dataclass(frozen=True, slots=True)
class Filter:
    must: Sequence[Condition] = field(default=())
    must_not: Sequence[Condition] = field(default=())

    def also(self, *conditions: Condition) -> Filter:
        return Filter([*self.must, *conditions], self.must_not)

    def without(self, *conditions: Condition) -> Filter:
        return Filter(self.must, [*self.must_not, *conditions])


class Lookup(NamedTuple):
    vector: Dense | Sparse
    filter: Filter
    limit: int
    min_score: float | None = None


class Index(Protocol):
    """One collection. Every method raises `VectorIndexError` when it fails."""

    @property
    def mark(self) -> Mark | None:
        """None when the collection is missing or cannot be trusted."""

    def reset(self, epoch: str) -> None:
        """Start again, empty."""

    def apply(self, upserts: Sequence[Point], deletes: Sequence[int], seq: int) -> None:
        """Change points, and move the mark to `seq`."""

    def search(self, lookups: Sequence[Lookup]) -> list[list[int]]:
        """For each lookup, the ids of the points with the highest dot product, best first."""


class Indexes(Protocol):
    def open(self, name: str) -> AbstractContextManager[Index]:
        """The caller is the collection's only user until the block ends."""

    def drop(self, name: str) -> None: ...

    def check(self) -> None:
        """Raise `VectorIndexError` unless collections can be made."""

    def close(self) -> None: ...
