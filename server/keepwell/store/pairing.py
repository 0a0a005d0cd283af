"""Keeps the index folder from being used with any database but its own.

A database restored from a copy takes the same change numbers again, for other changes, so a shard's
mark would lie. Both sides hold a token, renewed at each start and stop.
"""

import shutil
from pathlib import Path

from keepwell_infra.sql import Database
from keepwell_tenants import server_state
from keepwell_tenants.secret import new_id

_NAME = "pairing"


def pair(database: Database, index_folder: Path) -> None:
    """Empty the folder unless it belongs to this database, then renew the token."""
    path, token = index_folder / _NAME, new_id()
    with database.write() as connection:
        expected = (server_state.get(connection, _NAME) or "").encode()
        if index_folder.exists() and not (path.exists() and path.read_bytes() == expected):
            shutil.rmtree(index_folder)
        index_folder.mkdir(exist_ok=True)
        path.write_text(token)
        server_state.put(connection, _NAME, token)
