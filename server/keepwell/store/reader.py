"""Reading one tenant's rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from keepwell.store import scoped, texts
from keepwell.store.links import Links
from keepwell.store.records import (
    POINTS_PER_VERSION,
    VERSION_COLUMNS,
    Candidate,
    Collection,
    Tally,
    Version,
    points_of,
)
from keepwell.store.selection import Selection
from keepwell.store.tables import collections, passages, term_counts, tombstones, versions
from keepwell.store.tables import texts as text_table
from keepwell.store.trail import Trail
from keepwell.text.encoding import Passage
from keepwell_infra.sql_types import among
from keepwell_tenants.scope import Scope

ABOVE_ALL = 2**63 - 1

_v, _p = versions.c, passages.c
_STRIDE = sa.literal_column(str(POINTS_PER_VERSION), sa.BigInteger)

_COLLECTION = scoped.select(collections, *Collection._fields)
VERSIONS = scoped.select(versions, text_table.c.body, *VERSION_COLUMNS).where(
    text_table.c.id == _v.text_id, scoped.owned(text_table)
)
CURRENT = VERSIONS.where(_v.valid_to.is_(None))
_HISTORY = (
    VERSIONS.where(
        _v.id == sa.bindparam("id"), _v.version < sa.bindparam("below", type_=sa.BigInteger)
    )
    .order_by(_v.version.desc())
    .limit(sa.bindparam("limit"))
)
_BY_ORIGINS = VERSIONS.where(among(_v.origin, "origins"))
_BY_KEY = CURRENT.where(_v.key == sa.bindparam("key"))
_BY_SERIALS = VERSIONS.where(among(_v.serial, "serials"))
_PAGE = (
    VERSIONS.where(_v.origin < sa.bindparam("below"))
    .order_by(_v.origin.desc())
    .limit(sa.bindparam("limit"))
    .offset(sa.bindparam("offset"))
)
_COUNT = scoped.select(versions, sa.func.count())
_TALLIES = scoped.select(
    versions,
    "namespace",
    "kind",
    sa.func.count(),
    sa.func.count().filter(_v.expires_at <= sa.bindparam("moment")),
    sa.func.count().filter(_v.pinned),
    sa.func.sum(_v.version),
).group_by(_v.namespace, _v.kind)
_CHANGED = (
    VERSIONS.where(_v.seq > sa.bindparam("seq")).order_by(_v.seq).limit(sa.bindparam("limit"))
)
_ERASED = scoped.select(tombstones, "serial", "passage_count").where(
    tombstones.c.seq > sa.bindparam("seq")
)
_PASSAGES = scoped.select(passages, "point", *Passage._fields).where(among(_p.point, "points"))
_HOLDERS = scoped.select(term_counts, "term", "holders").where(among(term_counts.c.term, "terms"))
_CANDIDATES = scoped.select(
    passages, *(_p[name] if name in _p else _v[name] for name in Candidate._fields)
).where(scoped.owned(versions))
_AT_POINTS = _CANDIDATES.where(among(_p.point, "points"), _v.serial == _p.point // _STRIDE)
_AT_SLOTS = _CANDIDATES.where(among(_v.slot, "slots"), _p.point == _v.serial * _STRIDE)


class Reader:
    """Never gives a version or a candidate from a namespace that the scope does not reach."""

    def __init__(self, sql: scoped.TenantSql, scope: Scope) -> None:
        self.scope = scope
        self._sql = sql
        self.tenant_id = sql.tenant_id
        self.links = Links(sql)
        self.trail = Trail(sql)
        self.last_seen: Collection | None = None

    def collection(self) -> Collection | None:
        """None until the tenant's first write."""
        rows = self._sql.rows(_COLLECTION)
        self.last_seen = Collection(*rows[0]) if rows else None
        return self.last_seen

    def current(self, memory_id: str) -> Version | None:
        return next(iter(self.history(memory_id, ABOVE_ALL, 1)), None)

    def history(self, memory_id: str, below: int, limit: int) -> list[Version]:
        """Newest first, of the versions whose number is under `below`."""
        return self._versions(_HISTORY, id=memory_id, below=below, limit=limit)

    def with_origins(self, origins: Iterable[int], selection: Selection) -> dict[int, Version]:
        statement, values = selection.narrow(_BY_ORIGINS)
        return {each.origin: each for each in self._versions(statement, **values, origins=origins)}

    def tallies(self, selection: Selection, now: int) -> list[Tally]:
        statement, values = selection.narrow(_TALLIES)
        return [Tally(*row) for row in self._sql.rows(statement, **values, moment=now)]

    def with_key(self, key: str) -> dict[str, Version]:
        """By namespace."""
        return {found.namespace: found for found in self._versions(_BY_KEY, key=key)}

    def with_serials(self, serials: Iterable[int]) -> dict[int, Version]:
        return {found.serial: found for found in self._versions(_BY_SERIALS, serials=serials)}

    def page(self, selection: Selection, below: int, offset: int, limit: int) -> list[Version]:
        """Newest first, of those whose origin is under `below`."""
        statement, values = selection.narrow(_PAGE)
        return self._versions(statement, **values, below=below, offset=offset, limit=limit)

    def count(self, selection: Selection) -> int:
        statement, values = selection.narrow(_COUNT)
        return int(self._sql.run(statement, **values).scalar_one())

    def changed_since(self, seq: int, limit: int) -> list[Version]:
        """For the index, which all of the tenant's credentials share, so from every namespace."""
        return self._all_versions(_CHANGED, seq=seq, limit=limit)

    def points_erased_since(self, seq: int) -> list[int]:
        return [point for row in self._sql.rows(_ERASED, seq=seq) for point in points_of(*row)]

    def passages(self, points: Iterable[int]) -> dict[int, Passage]:
        return {row[0]: Passage(*row[1:]) for row in self._sql.rows(_PASSAGES, points=points)}

    def passages_of(self, version: Version) -> list[Passage]:
        found = self.passages(points_of(version.serial, version.passage_count))
        return [found[point] for point in sorted(found)]

    def holders(self, terms: Iterable[int]) -> dict[int, int]:
        """How many passages hold each term. Terms that none holds are left out."""
        return {row[0]: row[1] for row in self._sql.rows(_HOLDERS, terms=terms)}

    def candidates_at(self, points: Sequence[int], selection: Selection) -> list[Candidate]:
        return self._candidates(_AT_POINTS, selection, points=points) if points else []

    def candidates_in(self, slots: Sequence[int], selection: Selection) -> list[Candidate]:
        """The first passage of each of these places in sessions."""
        return self._candidates(_AT_SLOTS, selection, slots=slots) if slots else []

    def _candidates(
        self, statement: sa.Select[Any], selection: Selection, **wanted: Sequence[int]
    ) -> list[Candidate]:
        narrowed, values = selection.narrow(statement)
        found = map(Candidate._make, self._sql.rows(narrowed, **values, **wanted))
        return [each for each in found if self.scope.reaches(each.namespace)]

    def _versions(self, statement: sa.Select[Any], /, **values: Any) -> list[Version]:
        found = self._all_versions(statement, **values)
        return [each for each in found if self.scope.reaches(each.namespace)]

    def _all_versions(self, statement: sa.Select[Any], /, **values: Any) -> list[Version]:
        return [
            Version(*texts.read(row[0]), *row[1:]) for row in self._sql.rows(statement, **values)
        ]
