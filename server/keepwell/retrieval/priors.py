"""What a memory is worth whatever the query. Together these only break near-ties."""

from collections.abc import Sequence

import numpy as np

from keepwell.retrieval.matching import Column
from keepwell.store.kinds import HALF_LIFE_DAYS, Kind
from keepwell.store.records import Candidate
from keepwell_infra.clock import DAY

_BINDING = {Kind.CONSTRAINT, Kind.DECISION}


def priors(candidates: Sequence[Candidate], now: int) -> dict[str, Column]:
    told_at, half_life, importance, pinned, binding, uses = np.array(
        [
            (c.told_at, HALF_LIFE_DAYS[c.kind], c.importance, c.pinned, c.kind in _BINDING, c.uses)
            for c in candidates
        ]
    ).T
    age_days = np.maximum(now - told_at, 0) / DAY
    habit = np.maximum(uses - 2, 0)  # One or two uses are chance.
    return {
        "recency": np.maximum(np.exp2(-age_days / half_life), pinned),  # A pin does not age.
        "importance": importance - 0.5,
        "pinned": pinned,
        "binding": binding,
        "use": habit / (habit + 8),
    }
