"""The kinds of memory, each with its layer and the days in which its recency halves."""

from enum import StrEnum


class Layer(StrEnum):
    DURABLE = "durable"
    EVIDENCE = "evidence"
    """Raw or derived material."""


class Kind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    DECISION = "decision"
    CONSTRAINT = "constraint"
    REJECTED = "rejected"
    PROCEDURE = "procedure"
    EVENT = "event"
    TURN = "turn"
    OBSERVATION = "observation"
    SUMMARY = "summary"
    INSIGHT = "insight"


_TRAITS = {
    Kind.FACT: (Layer.DURABLE, 180),
    Kind.PREFERENCE: (Layer.DURABLE, 365),
    Kind.DECISION: (Layer.DURABLE, 365),
    Kind.CONSTRAINT: (Layer.DURABLE, 730),
    Kind.REJECTED: (Layer.DURABLE, 365),
    Kind.PROCEDURE: (Layer.DURABLE, 730),
    Kind.EVENT: (Layer.DURABLE, 30),
    Kind.TURN: (Layer.EVIDENCE, 14),
    Kind.OBSERVATION: (Layer.EVIDENCE, 7),
    Kind.SUMMARY: (Layer.EVIDENCE, 30),
    Kind.INSIGHT: (Layer.EVIDENCE, 90),
}
LAYERS: dict[str, Layer] = {kind: layer for kind, (layer, _) in _TRAITS.items()}
HALF_LIFE_DAYS: dict[str, int] = {kind: days for kind, (_, days) in _TRAITS.items()}
