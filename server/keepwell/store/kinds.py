"""The kinds of memory."""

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


_EVIDENCE = {Kind.TURN, Kind.OBSERVATION, Kind.SUMMARY, Kind.INSIGHT}
LAYERS: dict[str, Layer] = {
    kind: Layer.EVIDENCE if kind in _EVIDENCE else Layer.DURABLE for kind in Kind
}
