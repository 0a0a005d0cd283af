"""From candidates to an ordered, graded answer."""

from dataclasses import dataclass

import numpy as np

from keepwell.retrieval import weights
from keepwell.retrieval.candidates import Gathered
from keepwell.retrieval.models import Contribution, Explanation
from keepwell.retrieval.probe import Probe
from keepwell.retrieval.signals import Signals, measure
from keepwell.store.kinds import Kind
from keepwell.store.records import Candidate


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    row: int
    total: float
    strong: bool

    @property
    def score(self) -> float:
        return round(float(1 / (1 + np.exp((weights.MIDPOINT - self.total) / weights.SPREAD))), 4)


class Ranking:
    def __init__(self, probe: Probe, gathered: Gathered, passages: int) -> None:
        self._overlap = gathered.overlap
        self._weights = weights.HYBRID if probe.meaning else weights.KEYWORD
        self.signals: Signals = measure(probe, self._overlap)
        self.signals.setdefault("constant", np.ones(len(self._overlap.candidates)))
        self._eligible = gathered.eligible
        self._passages = passages

    def best(self, limit: int) -> list[Ranked]:
        """Each memory once, by its best passage. A doubtful answer is cut short."""
        candidates, signals = self._overlap.candidates, self.signals
        table = np.array([*self._weights.values()])
        as_turn, as_note = table.T @ np.array([signals[name] for name in self._weights])
        is_turn = np.array([each.kind == Kind.TURN for each in candidates])
        totals = np.where(is_turn, as_turn, as_note)[: self._eligible]

        cosine = self._overlap.cosine
        strong = (
            (cosine >= weights.STRONG_COSINE)
            | (signals["coverage"] >= weights.STRONG_COVERAGE)
            | (signals["verbatim"] > 0)
        )
        sensible = strong | (cosine >= self._noise_floor()) | (signals["coverage"] > 0)
        if signals.get("window") is not None and strong[: self._eligible].any():
            # A bare "Yes, the blue one" matches nothing itself, yet answers the turn before it.
            sensible |= is_turn & (signals["window"] > signals["maxsim"])
        if not strong[: self._eligible].any():
            limit = min(limit, weights.WEAK_HITS)

        ranked: dict[int, Ranked] = {}
        newest_first = [-each.serial for each in candidates[: self._eligible]]
        for row in np.lexsort((newest_first, -totals)).tolist():
            candidate = candidates[row]
            if sensible[row] and candidate.serial not in ranked:
                ranked[candidate.serial] = Ranked(candidate, row, totals[row], bool(strong[row]))
                if len(ranked) == limit:
                    break
        return [*ranked.values()]

    def explain(self, ranked: Ranked) -> Explanation:
        is_turn = ranked.candidate.kind == Kind.TURN
        parts = {
            name: Contribution(
                value=round(self.signals[name][ranked.row], 4),
                weight=weight.turn if is_turn else weight.note,
            )
            for name, weight in self._weights.items()
        }
        return Explanation(
            total=round(ranked.total, 4),
            cosine=round(self._overlap.cosine[ranked.row], 4),
            signals={name: part for name, part in parts.items() if part.value and part.weight},
        )

    def _noise_floor(self) -> float:
        sizes, floors = zip(*weights.NOISE_COSINE.items(), strict=True)
        return float(np.interp(np.log(max(self._passages, 1)), np.log(sizes), floors))
