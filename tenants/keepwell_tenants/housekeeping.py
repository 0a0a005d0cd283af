"""Removing what has expired and means nothing any more."""

import sqlalchemy as sa

from keepwell_infra import clock
from keepwell_infra.sql import Database
from keepwell_tenants.tables import credentials, invitations, oauth_devices, oauth_tokens


def remove_expired(database: Database) -> None:
    c, now = credentials.c, clock.now()
    # An expired token stays a while, so that its holder is not taken for someone guessing.
    long_ago = now - 7 * clock.DAY
    has_token = sa.exists().where(oauth_tokens.c.credential_id == c.id)
    with database.write() as connection:
        for statement in (
            oauth_tokens.delete().where(oauth_tokens.c.expires_at < long_ago),
            oauth_devices.delete().where(oauth_devices.c.expires_at < now - clock.DAY),
            invitations.delete().where(invitations.c.expires_at < now),
            credentials.delete().where(c.kind == "session", c.expires_at < now),
            credentials.delete().where(c.kind == "grant", c.created_at < long_ago, ~has_token),
        ):
            connection.execute(statement)
