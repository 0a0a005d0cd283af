"""A query, in the forms that it is compared in."""

from dataclasses import dataclass
from functools import cache
from string import punctuation

import numpy as np
from numpy.typing import NDArray

from keepwell.store.reader import Reader
from keepwell.store.records import token_term
from keepwell.text import bm25, encoding, periods, terms
from keepwell.text.stopwords import STOPWORDS
from keepwell_infra import clock
from keepwell_infra.embedding import Embedder, Embedding, unit

# A new tenant's counts say little: with one memory, "what" is as rare as "penicillin". So every
# tenant also counts some imagined passages, half of which hold each stop word.
_IMAGINED_PASSAGES = 20
_NO_SUBJECT = frozenset(
    terms.hashes(
        "happen go went done get got work tell told say said talk discuss save store remember "
        "memories notes plan show list anything everything user"
    )
)


@dataclass(frozen=True, slots=True)
class Meaning:
    vector: NDArray[np.float32]
    """The plain embedding, whose cosine says how good a match is."""
    weighted: NDArray[np.float32]
    """The IDF-weighted sum of the token vectors, which finds candidates better."""
    bits: NDArray[np.uint8]
    shares: NDArray[np.float64]
    """Each token's IDF, summing to 1."""


@dataclass(frozen=True, slots=True)
class Probe:
    now: int
    digest: int
    terms: NDArray[np.uint32]
    """Distinct and sorted."""
    idf: NDArray[np.float64]
    literal: NDArray[np.bool_]
    periods: list[tuple[int, int]]
    """The first instant of each, and the first after it."""
    only_when: bool
    """It names a period and no subject: "what did I do yesterday"."""
    meaning: Meaning | None
    """None in keyword mode."""


def make_probe(
    model: Embedder,
    reader: Reader,
    query: str,
    embedding: Embedding | None,
    passages: int,
    now: int,
) -> Probe:
    """One per collection, as each has its own statistics."""
    named = periods.find(query, clock.to_datetime(now).date())
    analysed = terms.analyse(query)
    hashes = sorted({term.hash for term in analysed})
    literal = {term.hash for term in analysed if term.literal}
    tokens = embedding.token_ids.tolist() if embedding else []
    holders, total = {}, _IMAGINED_PASSAGES
    # The counts cover every namespace, so scores would tell which words the hidden ones hold.
    if reader.scope.namespaces is None:
        holders = reader.holders([*hashes, *map(token_term, tokens)])
        total += passages
    common = _common_tokens(model)
    token_holders = [
        holders.get(token_term(token), 0) + (token in common) * _IMAGINED_PASSAGES / 2
        for token in tokens
    ]
    return Probe(
        now=now,
        digest=terms.digest(query),
        terms=np.array(hashes, encoding.HASH),
        idf=bm25.idf([holders.get(term, 0) for term in hashes], total),
        literal=np.array([term in literal for term in hashes], np.bool_),
        periods=[*map(_instants, named.periods)],
        only_when=bool(named.periods) and _NO_SUBJECT.issuperset(terms.hashes(named.rest)),
        meaning=_meaning(embedding, bm25.idf(token_holders, total)) if embedding else None,
    )


def _meaning(embedding: Embedding, idf: NDArray[np.float64]) -> Meaning:
    return Meaning(
        vector=embedding.vector,
        weighted=unit(idf.astype(np.float32) @ embedding.token_vectors),
        bits=encoding.sign_bits(embedding.token_vectors),
        shares=idf / idf.sum(),
    )


def _instants(period: periods.Period) -> tuple[int, int]:
    return clock.start_of(period.first), clock.start_of(period.last) + clock.DAY


@cache
def _common_tokens(model: Embedder) -> frozenset[int | None]:
    return frozenset(map(model.token_id, [*STOPWORDS, *punctuation, "[UNK]"]))
