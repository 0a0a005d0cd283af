"""The two rules that move a hit above where its own total would put it."""

import math
from dataclasses import dataclass, replace
from functools import cache

from keepwell.retrieval import weights
from keepwell.store.kinds import LAYERS, Kind, Layer
from keepwell.store.records import Candidate
from keepwell.text import encoding


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    row: int
    total: float
    relevance: float
    """The total without the priors."""
    exact: tuple[float, ...]
    """The signals in which a difference is never a near-tie."""
    strong: bool
    lift: float = 0
    """The part of `total` that a rule here added."""

    @property
    def score(self) -> float:
        return round(1 / (1 + math.exp((weights.MIDPOINT - self.total) / weights.SPREAD)), 4)

    @property
    def durable(self) -> bool:
        return LAYERS[self.candidate.kind] is Layer.DURABLE


def later_twin_first(ranked: list[Ranked]) -> None:
    """Of two statements that say nearly the same and match about equally, the later holds."""
    terms = cache(lambda packed: frozenset(encoding.unpack(packed)))

    def supersedes(later: Ranked, earlier: Ranked) -> bool:
        one, other = later.candidate, earlier.candidate
        gap = abs(earlier.relevance - later.relevance)
        if gap > weights.TWIN_GAP or one.digest == other.digest:
            return False
        if (one.told_at, one.stated_at, one.serial) < (
            other.told_at,
            other.stated_at,
            other.serial,
        ):
            return False
        ours, theirs = terms(one.terms), terms(other.terms)
        if 2 * len(ours & theirs) < max(len(ours), len(theirs), 1):
            return False
        return (
            gap <= weights.LOOSE_TWIN_GAP
            or len(ours ^ theirs) <= 1
            or encoding.dense(one.vector) @ encoding.dense(other.vector) >= weights.TWIN_COSINE
        )

    for place, hit in enumerate(ranked):
        if hit.candidate.kind != Kind.TURN:
            alike = (at for at in range(place) if ranked[at].exact == hit.exact)
            above = (at for at in alike if ranked[at].candidate.kind != Kind.TURN)
            _lift(ranked, place, next((at for at in above if supersedes(hit, ranked[at])), place))


def unbury(ranked: list[Ranked], limit: int) -> None:
    """However much raw material matches better, strong durable memories get a share of places."""
    step = weights.DURABLE_EVERY
    for owed, place in enumerate(range(step - 1, min(limit, len(ranked)), step), 1):
        if sum(each.durable for each in ranked[: place + 1]) < owed:
            below = (at for at in range(place + 1, len(ranked)) if ranked[at].durable)
            _lift(ranked, next((at for at in below if ranked[at].strong), place), place)


def _lift(ranked: list[Ranked], source: int, target: int) -> None:
    if source != target:
        hit, total = ranked.pop(source), ranked[target].total
        ranked.insert(target, replace(hit, total=total, lift=hit.lift + total - hit.total))
