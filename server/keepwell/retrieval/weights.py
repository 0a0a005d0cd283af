"""Every number that ranks or grades a hit. They belong to all-MiniLM-L6-v2.

`fit` refits the first table; `python -m tests.bench.refit` feeds it and prints the result.
"""

from typing import NamedTuple


class Weight(NamedTuple):
    turn: float
    note: float
    """For every kind but `turn`."""


FITTED = {
    # Each query token's best match in the passage; the mean, weighted by IDF.
    "maxsim": Weight(7.3, 17.2),
    # The same, with each token taking its best over turns -2 to +1.
    "window": Weight(16.5, 0),
    # The best rough score in the same session, or at the same given time.
    "context": Weight(5.2, 5.2),
    "bm25": Weight(0.3, 0.3),
    # 1 within a period that the query names, and falling outside it.
    "when": Weight(4.7, 4.7),
    # The query names the author, or the "Name:" that opens the text.
    "speaker": Weight(2.3, 2.3),
    # ln(1 + tokens).
    "length": Weight(0.8, -0.5),
    # The passage ends in a question mark.
    "asks": Weight(-0.6, -0.6),
}

# The data sets hold too few of these cases to fit. The behaviour tests hold them in place.
CHOSEN = {
    # Puts turns and notes on one scale.
    "constant": Weight(0, 8),
    # The query is the memory's own text.
    "verbatim": Weight(15, 15),
    # The share held, by IDF, of the query's terms that need an exact match: identifiers, CJK.
    "literal": Weight(8, 8),
    # The share, by IDF, of the query's terms that are in the memory's key and tags.
    "label": Weight(8, 8),
}

HYBRID = FITTED | CHOSEN
KEYWORD = {name: HYBRID[name] for name in ("verbatim", "literal", "label", "when", "speaker")} | {
    "bm25": Weight(8, 8),
    "coverage": Weight(8, 8),  # The share held, by IDF, of all the query's terms.
    "constant": Weight(10, 10),
}

# Within one collection they span 3.3, and a clearly better match leads by more.
PRIORS = {
    # Halves with each half-life of the memory's kind.
    "recency": Weight(0.6, 0.6),
    # Importance less 0.5.
    "importance": Weight(1.2, 1.2),
    "pinned": Weight(0.8, 0.8),
    # A constraint or a decision.
    "binding": Weight(0, 0.4),
    # Rises from 0 towards 1 with deliberate use.
    "use": Weight(0.3, 0.3),
    # It is a team's, so the person's own near-equal memory comes first.
    "shared": Weight(-2, -2),
}

# Near-twins share half of their terms. They match "about equally" within TWIN_GAP if they differ
# by one term or reach TWIN_COSINE, and otherwise within LOOSE_TWIN_GAP.
TWIN_COSINE = 0.8
TWIN_GAP = 2.5
LOOSE_TWIN_GAP = 1.0

DURABLE_EVERY = 3
"""Strong durable memories are owed every third place in an answer."""

# score = 1 / (1 + exp((MIDPOINT - total) / SPREAD))
MIDPOINT = 13.0
SPREAD = 5.0

# Grading. True paraphrases of short notes go as low as a cosine of 0.16, and the best of many
# unrelated passages reaches 0.2, so the noise floor rises with the size of the store.
STRONG_COSINE = 0.3
COSINE_PER_COVERAGE = 0.25
STRONG_COVERAGE = 0.6
LEAST_LITERAL = 0.15
IN_PERIOD = 0.82
NOISE_COSINE = {10: 0.1, 1000: 0.2}
WEAK_HITS = 3
