"""Changing one tenant's rows, inside one transaction."""

import uuid
from collections import Counter
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from keepwell.store import scoped, texts
from keepwell.store.kinds import LAYERS, Kind, Layer
from keepwell.store.reader import CURRENT, Reader
from keepwell.store.records import (
    STATEMENT_FIELDS,
    VERSION_COLUMNS,
    Statement,
    Version,
    points_of,
    split_tags,
    token_term,
)
from keepwell.store.tables import collections, passages, term_counts, tombstones, versions
from keepwell.store.trail import Entry, entry
from keepwell.text import encoding, terms
from keepwell.text.encoding import Passage
from keepwell_infra import clock
from keepwell_infra.sql_types import among
from keepwell_tenants.errors import NotFoundError
from keepwell_tenants.scope import Scope
from keepwell_tenants.secret import new_id

_SLOTS_PER_SESSION = 1 << 24

_v = versions.c
# SQLite and PostgreSQL spell an upsert alike, but SQLAlchemy has no shared way to build one.
_LOCK_COLLECTION = sa.text("""
    INSERT INTO collections
        (tenant_id, epoch, seq, memory_count, passage_count, durable_versions, evidence_versions)
    SELECT id, :epoch, 0, 0, 0, 0, 0 FROM tenants WHERE id = :tenant
    ON CONFLICT (tenant_id) DO UPDATE SET seq = collections.seq
    RETURNING seq, memory_count, passage_count, durable_versions, evidence_versions
""")
_ADD_HOLDERS = sa.text("""
    INSERT INTO term_counts (tenant_id, term, holders) VALUES (:tenant, :term, :change)
    ON CONFLICT (tenant_id, term) DO UPDATE SET holders = term_counts.holders + excluded.holders
""")
_DROP_UNHELD = scoped.delete(term_counts).where(
    among(term_counts.c.term, "terms"), term_counts.c.holders <= 0
)
_SAVE_COLLECTION = scoped.update(collections)
_INSERT_VERSION = scoped.insert(versions)
_UPDATE_VERSION = scoped.update(versions).where(_v.serial == sa.bindparam("of_serial"))
_DELETE_VERSIONS = (
    scoped.delete(versions)
    .where(among(_v.id, "ids"))
    .returning(_v.serial, _v.passage_count, _v.kind, _v.text_id)
)
_STILL_CURRENT = scoped.select(versions, "serial").where(
    among(_v.serial, "serials"), _v.valid_to.is_(None)
)
_ALIKE = CURRENT.where(
    _v.digest == sa.bindparam("digest"),
    _v.namespace == sa.bindparam("namespace"),
    sa.or_(_v.kind != Kind.TURN, _v.session.is_(None)),
    sa.or_(sa.bindparam("any_key", type_=sa.Boolean), _v.key.is_(None)),
    sa.or_(
        sa.bindparam("any_date", type_=sa.Boolean),
        ~_v.dated,
        _v.occurred_at == sa.bindparam("occurred_at"),
    ),
)
_INSERT_PASSAGE = scoped.insert(passages)
_DELETE_PASSAGES = scoped.delete(passages).where(among(passages.c.point, "points"))
_INSERT_TOMBSTONE = scoped.insert(tombstones)
_LAST_SLOT = scoped.select(versions, sa.func.max(_v.slot)).where(
    _v.session == sa.bindparam("session"),
    _v.namespace == sa.bindparam("namespace"),
    _v.slot.is_not(None),
)


class Writer(Reader):
    """Holds the tenant's counter row locked, so a tenant's writes happen one after another."""

    def __init__(self, sql: scoped.TenantSql, scope: Scope) -> None:
        super().__init__(sql, scope)
        self._entries: list[Entry] = []
        rows = sql.rows(_LOCK_COLLECTION, epoch=new_id())
        if not rows:
            raise NotFoundError("This account has been deleted.")
        self._seq: int
        self.memory_count: int
        self._seq, self.memory_count, self._passage_count, durable, evidence = rows[0]
        self._layer_sizes = {Layer.DURABLE: durable, Layer.EVIDENCE: evidence}
        self._holders: Counter[int] = Counter()
        self.now = clock.now()

    def add(
        self,
        statement: Statement,
        encoded: Sequence[Passage],
        previous: Version | None = None,
        *,
        restated: bool = True,
    ) -> Version:
        """Make a memory, or the version that follows `previous`."""
        self.scope.require_namespace(statement.namespace)
        # History stays in order even if the clock has been set back.
        since = max(self.now, previous.valid_from) if previous else self.now
        if previous:
            self._sql.run(
                _UPDATE_VERSION, of_serial=previous.serial, valid_to=since, seq=self._next_seq()
            )
            self._count(previous, self.passages_of(previous), -1)
            if (previous.content, previous.namespace) != (statement.content, statement.namespace):
                self.links.cut([previous.origin])
        serial = self._next_seq()
        version = Version(
            **{name: getattr(statement, name) for name in STATEMENT_FIELDS},
            id=previous.id if previous else str(uuid.uuid7()),
            version=previous.version + 1 if previous else 1,
            serial=serial,
            seq=serial,
            origin=previous.origin if previous else serial,
            created_at=previous.created_at if previous else since,
            valid_from=since,
            valid_to=None,
            slot=self._slot(statement, serial, previous),
            digest=terms.digest(statement.content),
            marks=encoding.marks(
                statement.content, statement.author, statement.key, split_tags(statement.tags)
            ),
            passage_count=len(encoded),
            stated_at=previous.stated_at if previous and not restated else since,
            uses=previous.uses if previous else 0,
            text_id=texts.keep(self._sql, statement.content, statement.metadata),
        )
        self._sql.run(_INSERT_VERSION, **{name: getattr(version, name) for name in VERSION_COLUMNS})
        placed = zip(points_of(serial, len(encoded)), encoded, strict=True)
        self._sql.run_many(
            _INSERT_PASSAGE, ({"point": point, **passage._asdict()} for point, passage in placed)
        )
        self._count(version, encoded, +1)
        self._layer_sizes[LAYERS[version.kind]] += 1
        return version

    def mark_restated(self, current: Version) -> None:
        self._sql.run(_UPDATE_VERSION, of_serial=current.serial, stated_at=self.now)

    def repeated_by(self, statement: Statement) -> Version | None:
        """The memory that already says this, if any. Turns of a session never repeat one."""
        if statement.kind == Kind.TURN and statement.session:
            return None
        alike = self._versions(
            _ALIKE,
            digest=terms.digest(statement.content),
            namespace=statement.namespace,
            any_key=statement.key is None,
            any_date=not statement.dated,
            occurred_at=statement.occurred_at,
        )
        text = terms.canonical(statement.content)
        same = [each for each in alike if terms.canonical(each.content) == text]
        return max(
            same,
            key=lambda each: (each.dated == statement.dated, not each.key, each.serial),
            default=None,
        )

    def still_current(self, serials: Iterable[int]) -> set[int]:
        return {serial for (serial,) in self._sql.rows(_STILL_CURRENT, serials=serials)}

    def erase(self, memories: Sequence[Version]) -> None:
        """Destroy every version of these memories, and their links."""
        ids = [current.id for current in memories]
        for current in memories:
            self._count(current, self.passages_of(current), -1)
        doomed = self._sql.rows(_DELETE_VERSIONS, ids=ids)
        for serial, count, kind, _ in doomed:
            self._layer_sizes[LAYERS[kind]] -= 1
            self._sql.run(_DELETE_PASSAGES, points=points_of(serial, count))
            self._sql.run(
                _INSERT_TOMBSTONE, seq=self._next_seq(), serial=serial, passage_count=count
            )
        texts.destroy(self._sql, [text_id for *_, text_id in doomed])
        self.links.cut([current.origin for current in memories])

    def record(self, action: str, **details: object) -> None:
        """Add an audit row to this transaction."""
        self._entries.append(entry(self.scope, self.now, action, **details))

    def finish(self) -> None:
        self.trail.add(self._entries)
        changes = {term: change for term, change in self._holders.items() if change}
        self._sql.run_many(
            _ADD_HOLDERS, ({"term": term, "change": change} for term, change in changes.items())
        )
        if lowered := [term for term, change in changes.items() if change < 0]:
            self._sql.run(_DROP_UNHELD, terms=lowered)
        self._sql.run(
            _SAVE_COLLECTION,
            seq=self._seq,
            memory_count=self.memory_count,
            passage_count=self._passage_count,
            durable_versions=self._layer_sizes[Layer.DURABLE],
            evidence_versions=self._layer_sizes[Layer.EVIDENCE],
        )

    def _next_seq(self) -> int:
        self._seq += 1
        return self._seq

    def _slot(self, statement: Statement, serial: int, previous: Version | None) -> int | None:
        session, namespace = statement.session, statement.namespace
        if session is None:
            return None
        if previous and (previous.session, previous.namespace) == (session, namespace):
            return previous.slot
        last: int | None = self._sql.run(_LAST_SLOT, session=session, namespace=namespace).scalar()
        return serial * _SLOTS_PER_SESSION if last is None else last + 1

    def _count(self, version: Version, encoded: Sequence[Passage], change: int) -> None:
        self.memory_count += change
        self._passage_count += change * len(encoded)
        labels = encoding.label_terms(version.key, split_tags(version.tags))
        for passage in encoded:
            tokens = map(token_term, encoding.unpack(passage.tokens))
            for term in {*encoding.unpack(passage.terms), *labels, *tokens}:
                self._holders[term] += change
