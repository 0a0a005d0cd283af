"""Typed edges between memories, which are named here by their `origin`."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa

from keepwell.store import scoped
from keepwell.store.tables import links
from keepwell_infra.sql_types import among


class LinkType(StrEnum):
    SIMILAR = "similar"


class Link(NamedTuple):
    source: int
    target: int
    type: str
    strength: float


_l = links.c
_ENDS = (_l.source, _l.target)
_AT = [scoped.select(links, *Link._fields).where(end == sa.bindparam("origin")) for end in _ENDS]
_CUT = [scoped.delete(links).where(among(end, "origins")) for end in _ENDS]
_COUNT = scoped.select(links, sa.func.count())
_ADD = sa.text("""
    INSERT INTO links (tenant_id, source, target, type, strength)
    VALUES (:tenant, :source, :target, :type, :strength) ON CONFLICT DO NOTHING
""")


class Links:
    def __init__(self, sql: scoped.TenantSql) -> None:
        self._sql = sql

    def at(self, origin: int) -> list[Link]:
        """In either direction, strongest first."""
        found = (Link(*row) for query in _AT for row in self._sql.rows(query, origin=origin))
        return sorted(found, key=lambda link: -link.strength)

    def count(self) -> int:
        return int(self._sql.run(_COUNT).scalar_one())

    def add(self, new: Iterable[Link]) -> None:
        self._sql.run_many(_ADD, (link._asdict() for link in new))

    def cut(self, origins: Sequence[int]) -> None:
        for statement in _CUT:
            self._sql.run(statement, origins=origins)
