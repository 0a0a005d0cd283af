"""The signals that rank a candidate. `weights` says what each means and is worth."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from keepwell.retrieval.candidates import WINDOW
from keepwell.retrieval.matching import Column, Overlap, count_terms, share, token_matches
from keepwell.retrieval.probe import Probe
from keepwell.store.kinds import Kind
from keepwell.store.records import Candidate
from keepwell.text import terms
from keepwell.text.encoding import LABEL_SALT, SPEAKER_SALT
from keepwell_infra.clock import DAY

type Signals = dict[str, Column]

# People tell of an event afterwards, so the fall after a period is the gentler one.
_DAYS_BEFORE, _DAYS_AFTER = 1, 5
_JUST_OUTSIDE = 0.8
_PER_YEAR_OFF = 0.85
_TIMELESS = {Kind.FACT, Kind.PREFERENCE, Kind.CONSTRAINT, Kind.PROCEDURE}
_TIMELESS_SHARE = 0.25


def measure(probe: Probe, overlap: Overlap) -> Signals:
    candidates = overlap.candidates
    marks = [each.marks for each in candidates]
    labelled = _marked(probe, marks, LABEL_SALT)
    held = (overlap.counts > 0) | labelled
    signals = {
        "constant": np.ones(len(candidates)),
        "cosine": overlap.cosine,
        "bm25": overlap.bm25,
        "coverage": share(held, probe.idf),
        "literal": share(held, probe.idf * probe.literal),
        "label": share(labelled, probe.idf),
        "verbatim": np.array([terms.likeness(each.digest, probe.digest) for each in candidates]),
        "speaker": _flags(_marked(probe, marks, SPEAKER_SALT).any(axis=1)),
        "when": _when(probe, candidates),
    }
    if probe.meaning:
        matches, lengths = token_matches(probe.meaning, [each.bits for each in candidates])
        signals |= {
            "maxsim": matches @ probe.meaning.shares,
            "window": matches[_windows(candidates)].max(axis=1) @ probe.meaning.shares,
            "context": _best_of_group(overlap.rough_score, [*map(_group, candidates)]),
            "length": np.log1p(lengths),
            "asks": _flags([each.asks for each in candidates]),
        }
    return signals


def _flags(values: Sequence[bool] | NDArray[np.bool_] | np.bool_) -> Column:
    return np.asarray(values, np.float64)


def _marked(probe: Probe, marks: Sequence[bytes], salt: int) -> NDArray[np.bool_]:
    if not any(marks):
        return np.zeros((len(marks), len(probe.terms)), np.bool_)
    salted = probe.terms ^ np.uint32(salt)
    order = salted.argsort()
    return count_terms(salted[order], marks)[0][:, order.argsort()] > 0


def _windows(candidates: Sequence[Candidate]) -> NDArray[np.intp]:
    """For each passage, the rows of its window. Its own stands in for a turn that is not there."""
    rows = {each.slot: row for row, each in enumerate(candidates)}
    return np.array(
        [
            [
                row if each.slot is None or not step else rows.get(each.slot + step, row)
                for step in WINDOW
            ]
            for row, each in enumerate(candidates)
        ]
    )


def _group(candidate: Candidate) -> Hashable:
    if candidate.session is not None:
        return candidate.namespace, candidate.session
    return (candidate.namespace, candidate.occurred_at) if candidate.dated else candidate.point


def _best_of_group(scores: Column, groups: Sequence[Hashable]) -> Column:
    numbers: dict[Hashable, int] = {}
    members = np.array([numbers.setdefault(group, len(numbers)) for group in groups])
    best = np.full(len(numbers), -np.inf)
    np.maximum.at(best, members, scores)
    return best[members]


def _when(probe: Probe, candidates: Sequence[Candidate]) -> Column:
    if not probe.periods:
        return np.zeros(len(candidates))
    moments = np.array([each.occurred_at for each in candidates])[:, None]
    starts, stops = np.array(probe.periods).T
    early = np.maximum(starts - moments, 0) / DAY
    late = np.maximum(moments - stops - DAY, 0) / DAY
    inside = (starts <= moments) & (moments < stops)
    nearness = np.where(
        inside, 1, _JUST_OUTSIDE * np.exp(-early / _DAYS_BEFORE - late / _DAYS_AFTER)
    )
    # "In March" fits every March, and the nearest best.
    years_off = np.abs(starts - probe.now) // (365 * DAY)
    when = (nearness * _PER_YEAR_OFF ** (years_off - years_off.min())).max(axis=1)
    # The day on which a lasting fact was stored says little: "what should I cook today?"
    timeless = [not each.dated and each.kind in _TIMELESS for each in candidates]
    return np.asarray(when if probe.only_when else np.where(timeless, _TIMELESS_SHARE * when, when))
