"""BM25, in the two halves that the index and the scorer share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_K = 1.2
_B = 0.3
# Fixed, so that a stored weight never goes stale. With so small a b the value hardly matters.
_TYPICAL_TERMS = 16


def term_weight[T: (float, NDArray[np.float64])](count: T, length: T) -> T:
    return count * (_K + 1) / (count + _K * (1 - _B + _B * length / _TYPICAL_TERMS))


def idf(holders: ArrayLike, total: float) -> NDArray[np.float64]:
    """How telling a term is that `holders` of `total` passages hold."""
    held = np.minimum(holders, total)
    return np.asarray(np.log1p((total - held + 0.5) / (held + 0.5)))
