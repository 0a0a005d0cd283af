"""The SQL engine: connections for reading, and durable transactions for writing."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from keepwell_infra.errors import DatabaseError

Connection = sa.Connection

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # In WAL mode, NORMAL may lose the last commits at a power cut.
    "fullfsync = ON",  # On macOS a plain fsync does not reach the disk.
    "secure_delete = ON",
    "foreign_keys = ON",
    "cache_size = -8192",
)


class Database:
    def __init__(self, path: Path, connections: int) -> None:
        path.touch(mode=0o600)
        self.engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"isolation_level": None, "timeout": 30},
            hide_parameters=True,
            pool_size=connections,
            pool_use_lifo=True,  # The connection used last has the warm page cache.
        )
        sa.event.listen(self.engine, "connect", _configure)
        # SQLite has one writer. Waiting here is prompt; its own busy handler sleeps and polls.
        self._writing = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """Each statement sees all that was committed before it."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError, sa.exc.ProgrammingError:
            raise  # Our fault, not an outage.
        except sa.exc.DatabaseError as error:
            raise DatabaseError(f"The database failed: {error.orig}.") from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, which is on disk when the block ends."""
        with self._writing, self.read() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def empty_log(self) -> None:
        """The write-ahead log keeps old copies of pages. Move it into the database, and cut it."""
        with self._writing, self.read() as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise DatabaseError("The database's log could not be emptied, as it is in use.")

    def check(self) -> None:
        with self.read() as connection:
            connection.execute(sa.text("SELECT version_num FROM alembic_version")).one()

    def close(self) -> None:
        self.engine.dispose()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}").close()
