"""What searches leave behind, audit rows and counts of use, is written later, all at once.

So a search never waits for the disk. A crash loses the last second of it.
"""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from keepwell.store import scoped
from keepwell.store.tables import versions
from keepwell.store.trail import Entry, Trail
from keepwell_infra.sql import Database
from keepwell_infra.sql_types import among
from keepwell_tenants.tables import tenants

log = logging.getLogger(__name__)

_MAX_ENTRIES = 50_000

_EXISTING = sa.select(tenants.c.id).where(among(tenants.c.id, "ids"))
_COUNT_USES = (
    scoped.update(versions)
    .where(versions.c.origin == sa.bindparam("used"), versions.c.valid_to.is_(None))
    .values(uses=versions.c.uses + sa.bindparam("times"))
)


@dataclass
class _Pending:
    entries: list[Entry] = field(default_factory=list)
    uses: Counter[int] = field(default_factory=Counter)


class Backlog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pending: defaultdict[str, _Pending] = defaultdict(_Pending)
        self._size = 0
        self._lock = threading.Lock()
        self._flushing = threading.Lock()

    def add(self, tenant_id: str, entries: Sequence[Entry], used_origins: Iterable[int]) -> None:
        with self._lock:
            if self._size >= _MAX_ENTRIES:  # The database has long been refusing writes.
                return
            self._pending[tenant_id].entries.extend(entries)
            self._pending[tenant_id].uses.update(used_origins)
            self._size += len(entries) or 1
            if self._size >= _MAX_ENTRIES:
                log.error("The audit backlog is full; searches go unrecorded until it is written")

    def flush(self) -> None:
        """When this returns, all that was added before it is in SQL."""
        with self._flushing:
            with self._lock:
                taken, self._pending, self._size = self._pending, defaultdict(_Pending), 0
            try:
                if taken:
                    self._write(taken)
            except Exception:
                for tenant_id, pending in taken.items():
                    self.add(tenant_id, pending.entries, pending.uses.elements())
                raise

    def _write(self, taken: dict[str, _Pending]) -> None:
        with self._database.write() as connection:
            for tenant_id in connection.scalars(_EXISTING, {"ids": taken}).all():
                sql, pending = scoped.TenantSql(connection, tenant_id), taken[tenant_id]
                Trail(sql).add(pending.entries)
                uses = ({"used": origin, "times": n} for origin, n in pending.uses.items())
                sql.run_many(_COUNT_USES, uses)
