"""What an empty database gets: an admin key and a first user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from keepwell.services import Services
from keepwell_tenants import accounts, admin_key, server_state
from keepwell_tenants.accounts import CreatedTenant

_STARTED = "first_user_made"


@dataclass(frozen=True, slots=True)
class NewSecrets:
    admin_key: str | None
    user: CreatedTenant | None


@contextmanager
def first_start(services: Services) -> Iterator[NewSecrets]:
    """Show the secrets inside the block. If that fails they are not kept, so none is ever lost."""
    with services.database.write() as connection:
        key = user = None
        if not services.settings.admin_key and not admin_key.is_generated(connection):
            key = admin_key.generate(connection)
        if not server_state.get(connection, _STARTED):
            user = accounts.create_tenant(connection, "First user")
            server_state.put(connection, _STARTED, "yes")
        yield NewSecrets(key, user)
