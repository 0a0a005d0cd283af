"""The parts that use cases work with, opened once per process."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import filelock

from keepwell.migrations import migrate
from keepwell.settings import Settings, StartupError
from keepwell.store.across_tenants import prune_audit
from keepwell.store.pairing import pair
from keepwell.store.selection import INDEXED_NUMBERS
from keepwell.store.store import Store
from keepwell_infra import clock
from keepwell_infra.edge.pool import EdgeIndexes
from keepwell_infra.embedding import DIMENSIONS, Embedder
from keepwell_infra.index import Indexes
from keepwell_infra.periodic import repeating
from keepwell_infra.sql import Database
from keepwell_tenants.authenticator import Authenticator
from keepwell_tenants.housekeeping import remove_expired

DATABASE_FILE = "keepwell.db"
THREADS = 16
"""How many use cases run at once."""


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    database: Database
    indexes: Indexes
    store: Store
    model: Embedder
    authenticator: Authenticator


@contextmanager
def open_services(settings: Settings) -> Iterator[Services]:
    folder = settings.data_dir
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(folder / "server.lock", timeout=0))
            database = stack.enter_context(closing(Database(folder / DATABASE_FILE, THREADS)))
            migrate(database)
            pair(database, folder / "index")
        except filelock.Timeout:
            raise StartupError(
                f"Another Keepwell server is already using the data folder {folder}. "
                f"Stop it, or give this one its own with KEEPWELL_DATA_DIR."
            ) from None
        except OSError as error:
            raise StartupError(
                f"Cannot use the data folder {folder} (KEEPWELL_DATA_DIR): {error.strerror}."
            ) from None
        stack.callback(pair, database, folder / "index")
        indexes = EdgeIndexes(folder / "index", DIMENSIONS, INDEXED_NUMBERS, settings.open_shards)
        stack.callback(indexes.close)
        database.empty_log()  # A crash may have come between a delete and this step.
        model, store = Embedder(settings.model_dir), Store(database, indexes)

        def prune() -> None:
            prune_audit(database, clock.now() - settings.audit_days * clock.DAY)
            remove_expired(database)

        authenticator = Authenticator(database)
        stack.callback(authenticator.save_last_uses)
        stack.enter_context(repeating("save last uses", 60, authenticator.save_last_uses))
        stack.callback(store.backlog.flush)
        stack.enter_context(repeating("write the audit backlog", 1, store.backlog.flush))
        stack.enter_context(repeating("prune old rows", 3600, prune))
        yield Services(settings, database, indexes, store, model, authenticator)
