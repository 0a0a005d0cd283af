"""The request and the reply of a search."""

from typing import Literal

from pydantic import BaseModel, Field

from keepwell.memories.fields import Fraction, Text
from keepwell.memories.models import Filters, Memory

Strength = Literal["strong", "weak"]


class Search(Filters):
    query: Text = Field(description="A question or topic, in plain words.")
    limit: int = Field(10, ge=1)
    min_score: Fraction = 0
    mode: Literal["hybrid", "keyword"] = "hybrid"
    explain: bool = Field(False, description="Show what each signal added to each hit.")
    automatic: bool = Field(False, description="No one asked for this, so it counts as no use.")


class Contribution(BaseModel):
    value: float
    weight: float


class Explanation(BaseModel):
    total: float = Field(description="The sum of value times weight, from which `score` follows.")
    cosine: float
    signals: dict[str, Contribution]


class Hit(Memory):
    score: float = Field(description="From 0 to 1. Falls with rank.")
    strength: Strength
    passage: str = Field(description="The part of `content` that matched.")
    explain: Explanation | None = None


class Found(BaseModel):
    results: list[Hit]
    other_namespaces: list[str] = Field(
        description="When nothing here is strong: the namespaces that do hold a strong match."
    )
