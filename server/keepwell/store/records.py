"""Rows as values. Instants are microseconds (`keepwell_infra.clock`)."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import NamedTuple

GLOBAL = ""
"""The namespace of memories that have none."""

POINTS_PER_VERSION = 1 << 16
"""A passage's point is its version's serial times this, plus its place in the text."""


def points_of(serial: int, passage_count: int) -> range:
    return range(serial * POINTS_PER_VERSION, serial * POINTS_PER_VERSION + passage_count)


def token_term(token_id: int) -> int:
    """Model tokens share `term_counts` with terms, whose hashes are never negative."""
    return -1 - token_id


def join_tags(tags: Iterable[str]) -> str:
    """`,a,b,`: no tag holds a comma, so any database finds one with LIKE."""
    return ",".join(["", *tags, ""])


def split_tags(tags: str) -> list[str]:
    return tags.split(",")[1:-1]


class Collection(NamedTuple):
    """A tenant's counters."""

    epoch: str
    seq: int
    """The number of the last change. It rises inside the write, so its order is commit order."""
    memory_count: int
    passage_count: int
    durable_versions: int
    evidence_versions: int


@dataclass(slots=True)
class Statement:
    """What a caller says about a memory."""

    content: str
    metadata: str
    namespace: str
    kind: str
    occurred_at: int
    dated: bool
    """The caller gave `occurred_at`."""
    key: str | None
    tags: str
    importance: float
    pinned: bool
    author: str | None
    author_id: str | None
    """In a team: the member who wrote it."""
    session: str | None
    expires_at: int | None

    def expired(self, now: int) -> bool:
        return self.expires_at is not None and self.expires_at <= now


@dataclass(slots=True)
class Version(Statement):
    id: str
    version: int
    serial: int
    """The number of the change that made this row. Never reused within the tenant."""
    seq: int
    """The number of the change that last touched this row."""
    origin: int
    """The serial of version 1, which orders lists."""
    created_at: int
    valid_from: int
    valid_to: int | None
    """None while this is the current version."""
    slot: int | None
    """The place in its session. Neighbours have consecutive slots."""
    digest: int
    marks: bytes
    passage_count: int
    stated_at: int
    """When this text was last stored, a repeat included."""
    uses: int
    text_id: int

    def status(self, now: int) -> str:
        if self.valid_to is not None:
            return "superseded"
        return "expired" if self.expired(now) else "active"

    @property
    def first_point(self) -> int:
        return self.serial * POINTS_PER_VERSION

    @property
    def statement(self) -> Statement:
        return Statement(**{name: getattr(self, name) for name in STATEMENT_FIELDS})


STATEMENT_FIELDS = tuple(field.name for field in fields(Statement))
VERSION_COLUMNS = tuple(field.name for field in fields(Version))[2:]
"""All but the content and the metadata, which are in `texts`."""


class Candidate(NamedTuple):
    """A passage, with the fields of its memory that ranking reads."""

    point: int
    start: int
    stop: int
    asks: bool
    vector: bytes
    bits: bytes
    terms: bytes
    serial: int
    origin: int
    slot: int | None
    digest: int
    marks: bytes
    namespace: str
    kind: str
    session: str | None
    occurred_at: int
    dated: bool
    stated_at: int
    importance: float
    pinned: bool
    uses: int

    @property
    def told_at(self) -> int:
        """The moment from which its age counts."""
        return self.occurred_at if self.dated else self.stated_at


class Tally(NamedTuple):
    namespace: str
    kind: str
    memories: int
    expired: int
    pinned: int
    versions: int
