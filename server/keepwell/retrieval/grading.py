"""Which candidates are strong matches, and which are more than noise."""

import math

import numpy as np
from numpy.typing import NDArray

from keepwell.retrieval import weights
from keepwell.retrieval.probe import Probe
from keepwell.retrieval.signals import Signals

type Flags = NDArray[np.bool_]


def grade(probe: Probe, signals: Signals, is_turn: Flags, passages: int) -> tuple[Flags, Flags]:
    cosine, coverage, literal = signals["cosine"], signals["coverage"], signals["literal"]
    own_text, in_period = signals["verbatim"] > 0, signals["when"] >= weights.IN_PERIOD
    if probe.only_when and in_period.any():
        return own_text | in_period, own_text | in_period
    strong = (
        (cosine + weights.COSINE_PER_COVERAGE * coverage >= weights.STRONG_COSINE)
        | (coverage >= weights.STRONG_COVERAGE)
        | (literal >= weights.STRONG_COVERAGE)
    )
    if 2 * probe.idf[probe.literal].sum() >= probe.idf.sum() > 0:
        # Mostly identifiers or CJK. To the model, any other such text is a close match.
        strong &= literal >= weights.LEAST_LITERAL
    strong |= own_text
    sizes, floors = zip(*weights.NOISE_COSINE.items(), strict=True)
    floor = np.interp(math.log(max(passages, 1)), np.log(sizes), floors)
    sensible = strong | (cosine >= floor) | (coverage > 0)
    if "window" in signals and strong.any():
        # A bare "Yes, the blue one" matches nothing itself, yet answers the turn before it.
        sensible |= is_turn & (signals["window"] > signals["maxsim"])
    return strong, sensible
