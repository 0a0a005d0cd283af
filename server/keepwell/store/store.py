"""Opens a tenant's rows and index for a Scope."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from keepwell.store import scoped
from keepwell.store.backlog import Backlog
from keepwell.store.follower import catch_up
from keepwell.store.reader import Reader
from keepwell.store.writer import Writer
from keepwell_infra.errors import VectorIndexError
from keepwell_infra.index import Indexes, Lookup, Mark
from keepwell_infra.sql import Database
from keepwell_tenants.scope import Permission, Scope


class Store:
    def __init__(self, database: Database, indexes: Indexes) -> None:
        self._database = database
        self._indexes = indexes
        self.backlog = Backlog(database)

    @contextmanager
    def read(self, scope: Scope) -> Iterator[Reader]:
        scope.require(Permission.READ)
        with self._database.read() as connection:
            yield Reader(scoped.TenantSql(connection, scope.tenant_id), scope)

    @contextmanager
    def write(self, scope: Scope) -> Iterator[Writer]:
        """All of the block's changes are durable when it ends, or none is."""
        scope.require(Permission.WRITE)
        with self._database.write() as connection:
            writer = Writer(scoped.TenantSql(connection, scope.tenant_id), scope)
            yield writer
            writer.finish()

    def look_up(self, reader: Reader, lookups: Sequence[Lookup]) -> list[list[int]]:
        """Search the index of the reader's tenant, with all that the reader has seen."""
        try:
            return self._look_up(reader, lookups)
        except VectorIndexError:
            # The failed index has lost its mark, so this rebuilds it.
            return self._look_up(reader, lookups)

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """What the block deletes is in no file of the database once it ends."""
        try:
            yield
        finally:
            self._database.empty_log()

    def drop_index(self, scope: Scope) -> None:
        """Always safe, as it is rebuilt when next needed."""
        self._indexes.drop(scope.tenant_id)

    def _look_up(self, reader: Reader, lookups: Sequence[Lookup]) -> list[list[int]]:
        with self._indexes.open(reader.tenant_id) as index:
            seen = reader.last_seen
            if seen is None or index.mark != Mark(seen.epoch, seen.seq):
                # Read while we hold the index, so that its mark cannot be ahead of what we read.
                collection = reader.collection()
                if collection is None:
                    return [[] for _ in lookups]
                catch_up(index, reader, collection)
            return index.search(lookups)
