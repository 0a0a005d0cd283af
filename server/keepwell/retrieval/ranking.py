"""From candidates to an ordered, graded answer."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from keepwell.retrieval import weights
from keepwell.retrieval.candidates import Gathered
from keepwell.retrieval.grading import grade
from keepwell.retrieval.models import Contribution, Explanation
from keepwell.retrieval.ordering import Ranked, later_twin_first, unbury
from keepwell.retrieval.priors import priors
from keepwell.retrieval.probe import Probe
from keepwell.retrieval.signals import measure
from keepwell.store.kinds import LAYERS, Kind, Layer

_EXACT = ("verbatim", "coverage", "literal", "speaker")
_BEYOND_LIMIT = 10  # A twin just past the limit may belong within it.


class Ranking:
    def __init__(self, probe: Probe, gathered: Gathered, passages: int, shared: bool) -> None:
        self._candidates = gathered.overlap.candidates[: gathered.eligible]
        self._weights = weights.HYBRID if probe.meaning else weights.KEYWORD
        measured = measure(probe, gathered.overlap)
        self._signals = {name: column[: gathered.eligible] for name, column in measured.items()}
        self._signals |= priors(self._candidates, probe.now)
        self._signals["shared"] = np.full(len(self._candidates), float(shared))
        self._is_turn = np.array([each.kind == Kind.TURN for each in self._candidates])
        self._probe = probe
        self._passages = passages

    def best(self, limit: int) -> list[Ranked]:
        """Each memory once, by its best passage. A doubtful answer is cut short."""
        relevance = self._weighted(self._weights)
        totals = relevance + self._weighted(weights.PRIORS)
        strong, sensible = grade(self._probe, self._signals, self._is_turn, self._passages)
        if not strong.any():
            limit = min(limit, weights.WEAK_HITS)
        order = np.lexsort(([-each.serial for each in self._candidates], -totals))
        exact = [*zip(*(self._signals[name].tolist() for name in _EXACT), strict=True)]
        rows = [*zip(totals.tolist(), relevance.tolist(), exact, strong.tolist(), strict=True)]
        found: dict[int, Ranked] = {}
        durable = 0
        for row in order[sensible[order]].tolist():
            candidate = self._candidates[row]
            owed = LAYERS[candidate.kind] is Layer.DURABLE and durable < limit
            if (len(found) < limit + _BEYOND_LIMIT or owed) and candidate.origin not in found:
                found[candidate.origin] = Ranked(candidate, row, *rows[row])
                durable += owed
        ranked = [*found.values()]
        later_twin_first(ranked)
        unbury(ranked, limit)
        return ranked[:limit]

    def explain(self, ranked: Ranked) -> Explanation:
        parts = {
            name: Contribution(
                value=round(self._signals[name][ranked.row], 4),
                weight=weight.turn if self._is_turn[ranked.row] else weight.note,
            )
            for name, weight in (self._weights | weights.PRIORS).items()
        }
        parts["lift"] = Contribution(value=round(ranked.lift, 4), weight=1)
        return Explanation(
            total=round(ranked.total, 4),
            cosine=round(self._signals["cosine"][ranked.row], 4),
            signals={name: part for name, part in parts.items() if part.value and part.weight},
        )

    def _weighted(self, table: Mapping[str, weights.Weight]) -> NDArray[np.float64]:
        columns = np.array([self._signals[name] for name in table])
        as_turn, as_note = np.array([*table.values()]).T @ columns
        return np.asarray(np.where(self._is_turn, as_turn, as_note))
