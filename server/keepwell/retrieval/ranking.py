"""From candidates to an ordered, graded answer."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from keepwell.retrieval import weights
from keepwell.retrieval.candidates import Gathered
from keepwell.retrieval.models import Contribution, Explanation
from keepwell.retrieval.probe import Probe
from keepwell.retrieval.signals import measure
from keepwell.store.kinds import LAYERS, Kind, Layer
from keepwell.store.records import Candidate


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    row: int
    total: float
    strong: bool
    lift: float = 0
    """The part of `total` that keeps a durable memory from being buried."""

    @property
    def score(self) -> float:
        return round(1 / (1 + math.exp((weights.MIDPOINT - self.total) / weights.SPREAD)), 4)

    @property
    def durable(self) -> bool:
        return LAYERS[self.candidate.kind] is Layer.DURABLE


class Ranking:
    def __init__(self, probe: Probe, gathered: Gathered, passages: int) -> None:
        self._candidates = gathered.overlap.candidates[: gathered.eligible]
        self._weights = weights.HYBRID if probe.meaning else weights.KEYWORD
        measured = measure(probe, gathered.overlap)
        self._signals = {name: column[: gathered.eligible] for name, column in measured.items()}
        self._is_turn = np.array([each.kind == Kind.TURN for each in self._candidates])
        self._passages = passages

    def best(self, limit: int) -> list[Ranked]:
        """Each memory once, by its best passage. A doubtful answer is cut short."""
        columns = np.array([self._signals[name] for name in self._weights])
        as_turn, as_note = np.array([*self._weights.values()]).T @ columns
        totals = np.where(self._is_turn, as_turn, as_note)
        strong, sensible = self._grades()
        if not strong.any():
            limit = min(limit, weights.WEAK_HITS)
        order = np.lexsort(([-each.serial for each in self._candidates], -totals))
        ranked: dict[int, Ranked] = {}
        for row in order[sensible[order]].tolist():
            candidate = self._candidates[row]
            wanted = len(ranked) < limit or LAYERS[candidate.kind] is Layer.DURABLE
            if wanted and candidate.origin not in ranked:
                ranked[candidate.origin] = Ranked(candidate, row, totals[row], bool(strong[row]))
        return _unburied([*ranked.values()], limit)

    def explain(self, ranked: Ranked) -> Explanation:
        parts = {
            name: Contribution(
                value=round(self._signals[name][ranked.row], 4),
                weight=weight.turn if self._is_turn[ranked.row] else weight.note,
            )
            for name, weight in self._weights.items()
        }
        parts["lift"] = Contribution(value=round(ranked.lift, 4), weight=1)
        return Explanation(
            total=round(ranked.total, 4),
            cosine=round(self._signals["cosine"][ranked.row], 4),
            signals={name: part for name, part in parts.items() if part.value and part.weight},
        )

    def _grades(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which candidates are strong, and which are more than noise."""
        signals = self._signals
        strong = (
            (signals["cosine"] >= weights.STRONG_COSINE)
            | (signals["coverage"] >= weights.STRONG_COVERAGE)
            | (signals["verbatim"] > 0)
        )
        sizes, floors = zip(*weights.NOISE_COSINE.items(), strict=True)
        floor = np.interp(math.log(max(self._passages, 1)), np.log(sizes), floors)
        sensible = strong | (signals["cosine"] >= floor) | (signals["coverage"] > 0)
        if "window" in signals and strong.any():
            # A bare "Yes, the blue one" matches nothing itself, yet answers the turn before it.
            sensible |= self._is_turn & (signals["window"] > signals["maxsim"])
        return strong, sensible


def _unburied(ranked: list[Ranked], limit: int) -> list[Ranked]:
    """However much raw material matches better, strong durable memories get a share of places."""
    step = weights.DURABLE_EVERY
    for owed, place in enumerate(range(step - 1, min(limit, len(ranked)), step), 1):
        if sum(each.durable for each in ranked[: place + 1]) >= owed:
            continue
        below = range(place + 1, len(ranked))
        if found := next((at for at in below if ranked[at].durable and ranked[at].strong), None):
            lifted, total = ranked.pop(found), ranked[place].total
            ranked.insert(place, replace(lifted, total=total, lift=total - lifted.total))
    return ranked[:limit]
