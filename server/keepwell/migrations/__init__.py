"""Alembic migrations, applied at start."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from keepwell.settings import StartupError
from keepwell_infra.sql import Database


def migrate(database: Database) -> None:
    """In one transaction, so that a crash leaves the database as it was."""
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with database.write() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise StartupError(
                f"The database was written by a newer Keepwell; upgrade this one. ({error})"
            ) from error
