"""How well each of some passages matches a probe, by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keepwell.retrieval.probe import Meaning, Probe
from keepwell.store.records import Candidate
from keepwell.text import bm25, encoding

type Column = NDArray[np.float64]

_TOKENS_AT_ONCE = 32  # Bounds the memory that a long query takes.


@dataclass(frozen=True, slots=True)
class Overlap:
    """One row per passage."""

    candidates: list[Candidate]
    counts: NDArray[np.float64]
    """How often the passage holds each query term."""
    bm25: Column
    """Divided by the sum of the query terms' IDF."""
    cosine: Column
    weighted_cosine: Column

    @property
    def rough_score(self) -> Column:
        return self.weighted_cosine + 0.5 * self.bm25

    def __add__(self, other: Overlap) -> Overlap:
        return Overlap(
            self.candidates + other.candidates,
            np.concatenate([self.counts, other.counts]),
            np.concatenate([self.bm25, other.bm25]),
            np.concatenate([self.cosine, other.cosine]),
            np.concatenate([self.weighted_cosine, other.weighted_cosine]),
        )


def overlap(probe: Probe, candidates: list[Candidate]) -> Overlap:
    counts, lengths = count_terms(probe.terms, [each.terms for each in candidates])
    cosine = weighted_cosine = np.zeros(len(candidates))
    if probe.meaning:
        packed = b"".join([each.vector for each in candidates])
        vectors = encoding.dense(packed).reshape(len(candidates), -1)
        cosine = (vectors @ probe.meaning.vector).astype(np.float64)
        weighted_cosine = (vectors @ probe.meaning.weighted).astype(np.float64)
    keywords = share(bm25.term_weight(counts, lengths[:, None]), probe.idf)
    return Overlap(candidates, counts, keywords, cosine, weighted_cosine)


def share(values: NDArray[np.float64] | NDArray[np.bool_], weights: Column) -> Column:
    """The weighted mean of each row, or 0 if nothing has weight."""
    return np.asarray(values @ weights / (weights.sum() or 1))


def count_terms(
    wanted: NDArray[np.uint32], packed: Sequence[bytes]
) -> tuple[NDArray[np.float64], Column]:
    """How often each packed list holds each of the sorted `wanted`, and each list's length."""
    held = np.frombuffer(b"".join(packed), encoding.HASH)
    lengths = np.array([*map(len, packed)]) // encoding.HASH.itemsize
    counts = np.zeros((len(packed), len(wanted)))
    if len(wanted) and len(held):
        places = np.searchsorted(wanted, held) % len(wanted)
        found = wanted[places] == held
        np.add.at(counts, (np.repeat(np.arange(len(packed)), lengths)[found], places[found]), 1)
    return counts, lengths.astype(np.float64)


def token_matches(meaning: Meaning, bits: Sequence[bytes]) -> tuple[NDArray[np.float64], Column]:
    """Each query token's best match (-1 to 1) in each passage, and each passage's token count."""
    width = meaning.bits.shape[1]
    lengths = np.array([*map(len, bits)]) // width
    starts = lengths.cumsum() - lengths
    # One row per 64-bit word, so that each XOR runs over contiguous memory.
    stored = np.frombuffer(b"".join(bits), np.uint64).reshape(-1, width // 8).T.copy()
    query = meaning.bits.view(np.uint64)
    nearest = []
    for first in range(0, len(query), _TOKENS_AT_ONCE):
        tokens = query[first : first + _TOKENS_AT_ONCE]
        distances = np.zeros((len(tokens), stored.shape[1]), np.uint16)
        for word, row in enumerate(stored):
            distances += np.bitwise_count(tokens[:, word, None] ^ row)
        nearest.append(np.minimum.reduceat(distances, starts, axis=1))
    return 1 - np.concatenate(nearest).T / (width * 4), lengths.astype(np.float64)
