"""Which memories a search or list is about, as SQL and as an index filter.

The index applies it before the top results are cut. SQL applies it again to what the index found.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from keepwell.store.kinds import LAYERS
from keepwell.store.records import Version, split_tags
from keepwell.store.tables import versions
from keepwell_infra.index import Condition, Facets, Filter, Range
from keepwell_infra.sql_types import among

OCCURRED, SINCE, UNTIL = "occurred", "since", "until"
INDEXED_NUMBERS = (OCCURRED, UNTIL)


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    now: int | None
    """What has expired by then is left out. None includes it."""
    as_of: int | None = None
    """Selects the versions that were current then."""
    began_at: int | None = None
    """The tenant's seq when a search began. A version replaced since then still counts, as the
    index may have answered before its successor came."""
    namespaces: Sequence[str] | None = None
    """None for all."""
    except_namespaces: Sequence[str] | None = None
    kinds: Sequence[str] | None = None
    tags: Sequence[str] = ()
    """Any may match."""
    author: str | None = None
    min_importance: float | None = None
    after: int | None = None
    before: int | None = None

    def narrow(self, statement: sa.Select[Any]) -> tuple[sa.Select[Any], dict[str, Any]]:
        """The statement with this selection's conditions, and their values."""
        values = {name: value for name in _SQL if (value := getattr(self, name, None)) is not None}
        if self.as_of is not None:
            values.pop("began_at", None)
        conditions = (
            tuple(values) if values.keys() & {"began_at", "as_of"} else (*values, "current")
        )
        narrowed = _narrowed(statement, conditions, len(self.tags))
        return narrowed, values | {f"tag{n}": _like(tag) for n, tag in enumerate(self.tags)}

    def index_filter(self) -> Filter:
        wanted = {
            "namespace": self.namespaces,
            "kind": self.kinds,
            "tag": self.tags or None,
            "author": self.author and [self.author],
        }
        must: list[Condition] = [
            facets(name, values) for name, values in wanted.items() if values is not None
        ]
        if self.min_importance is not None:
            must.append(Range("importance", low=self.min_importance))
        if self.after is not None or self.before is not None:
            last = None if self.before is None else self.before - 1
            must.append(Range(OCCURRED, self.after, last))
        if self.as_of is not None:
            must.append(Range(SINCE, high=self.as_of))
        must_not: list[Condition] = [Range(UNTIL, high=self.now)]
        if self.except_namespaces:
            must_not.append(facets("namespace", self.except_namespaces))
        return Filter(must, must_not)


def facets(name: str, values: Sequence[str]) -> Facets:
    return Facets([_facet(name, value) for value in values])


def serial_facets(serials: Iterable[int]) -> Facets:
    return Facets([-serial for serial in serials])


def facets_of(version: Version) -> list[int]:
    return [
        -version.serial,  # No hash is negative.
        _facet("namespace", version.namespace),
        _facet("kind", version.kind),
        _facet("layer", LAYERS[version.kind]),
        _facet("author", version.author or ""),
        *(_facet("tag", tag) for tag in split_tags(version.tags)),
    ]


def numbers_of(version: Version) -> dict[str, float]:
    numbers = {
        OCCURRED: version.occurred_at,
        SINCE: version.valid_from,
        "importance": version.importance,
    }
    if ends := [end for end in (version.valid_to, version.expires_at) if end is not None]:
        numbers[UNTIL] = min(ends)
    return numbers


def _facet(name: str, value: str) -> int:
    """A hash, so that the index holds no names."""
    return int.from_bytes(hashlib.blake2b(f"{name}:{value}".encode(), digest_size=8).digest()) >> 1


def _like(tag: str) -> str:
    return "%,{},%".format(tag.replace("!", "!!").replace("%", "!%").replace("_", "!_"))


_v = versions.c
_SQL: dict[str, sa.ColumnElement[bool]] = {
    "current": _v.valid_to.is_(None),
    "began_at": sa.or_(_v.valid_to.is_(None), _v.seq > sa.bindparam("began_at")),
    "as_of": sa.and_(
        _v.valid_from <= sa.bindparam("as_of"),
        sa.or_(_v.valid_to.is_(None), _v.valid_to > sa.bindparam("as_of")),
    ),
    "now": sa.or_(_v.expires_at.is_(None), _v.expires_at > sa.bindparam("now")),
    "namespaces": among(_v.namespace, "namespaces"),
    "except_namespaces": sa.not_(among(_v.namespace, "except_namespaces").self_group()),
    "kinds": among(_v.kind, "kinds"),
    "author": _v.author == sa.bindparam("author"),
    "min_importance": _v.importance >= sa.bindparam("min_importance"),
    "after": _v.occurred_at >= sa.bindparam("after"),
    "before": _v.occurred_at < sa.bindparam("before"),
}


@lru_cache(maxsize=512)  # Building a statement costs more than running it.
def _narrowed(statement: sa.Select[Any], conditions: tuple[str, ...], tags: int) -> sa.Select[Any]:
    statement = statement.where(*(_SQL[name] for name in conditions))
    if tags:
        likes = (_v.tags.like(sa.bindparam(f"tag{n}"), escape="!") for n in range(tags))
        statement = statement.where(sa.or_(*likes))
    return statement
