"""Fitting weights to labelled questions, with a listwise softmax loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_STEPS = 30
_RIDGE = 1e-4


class Example(NamedTuple):
    signals: NDArray[np.float64]
    """One row per candidate, one column per signal."""
    relevant: NDArray[np.bool_]


def fit(examples: Sequence[Example]) -> NDArray[np.float64]:
    """The loss is convex, so damped Newton steps from zero reach its one minimum."""
    usable = [example for example in examples if example.relevant.any()]
    size = usable[0].signals.shape[1]
    weights = np.zeros(size)
    for _ in range(_STEPS):
        slope, curvature = _RIDGE * weights, _RIDGE * np.eye(size)
        for signals, relevant in usable:
            totals = signals @ weights
            chances = np.exp(totals - totals.max())
            chances /= chances.sum()
            centred = signals - chances @ signals
            slope = slope - centred[relevant].mean(axis=0) / len(usable)
            curvature = curvature + (centred.T * chances) @ centred / len(usable)
        step = np.linalg.solve(curvature, slope)
        weights = weights - step / (1 + np.sqrt(step @ slope))
    return weights
