import sqlalchemy as sa

from keepwell_infra.sql import metadata


def _reference(name: str, table: str, *, key: bool = False, null: bool = False) -> sa.Column[str]:
    target = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Text, target, nullable=null, primary_key=key)


def owner_column(*, primary_key: bool = False) -> sa.Column[str]:
    return _reference("tenant_id", "tenants", key=primary_key)


tenants = sa.Table(
    "tenants",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("suspended", sa.Boolean, nullable=False),
    sa.Column("rate_limit", sa.Integer),
    sa.Column("max_memories", sa.Integer),
    sa.Column("created_at", sa.BigInteger, nullable=False),
)

# A URL, a key, a browser's session, or an OAuth grant, whose secrets are in `oauth_tokens`.
credentials = sa.Table(
    "credentials",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owner_column(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("secret_hash", sa.Text, unique=True),
    sa.Column("permissions", sa.JSON, nullable=False),
    sa.Column("namespaces", sa.JSON(none_as_null=True)),
    sa.Column("teams", sa.JSON(none_as_null=True)),
    sa.Column("toolset", sa.Text),
    sa.Column("client_id", sa.Text),
    _reference("signed_in_with", "credentials", null=True),
    sa.Column("expires_at", sa.BigInteger),
    sa.Column("last_used_at", sa.BigInteger),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Index("ix_credentials_tenant", "tenant_id"),
    sa.Index("ix_credentials_signed_in_with", "signed_in_with"),
)

identities = sa.Table(
    "identities",
    metadata,
    sa.Column("issuer", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    owner_column(),
    sa.Index("ix_identities_tenant", "tenant_id"),
)

memberships = sa.Table(
    "memberships",
    metadata,
    _reference("member_id", "tenants", key=True),
    _reference("team_id", "tenants", key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Index("ix_memberships_team", "team_id"),
)

invitations = sa.Table(
    "invitations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("secret_hash", sa.Text, nullable=False, unique=True),
    _reference("team_id", "tenants"),
    _reference("inviter_id", "tenants"),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False),
    sa.Index("ix_invitations_team", "team_id"),
)

# Registered, or known by a metadata document, in which case the id is its URL.
oauth_clients = sa.Table(
    "oauth_clients",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("secret_hash", sa.Text),
    sa.Column("redirect_uris", sa.JSON, nullable=False),
    sa.Column("saved_at", sa.BigInteger, nullable=False),
)

# Codes, access tokens and refresh tokens. A spent one stays until it expires, to catch a replay.
oauth_tokens = sa.Table(
    "oauth_tokens",
    metadata,
    sa.Column("secret_hash", sa.Text, primary_key=True),
    _reference("credential_id", "credentials"),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("audience", sa.Text, nullable=False),
    sa.Column("redirect_uri", sa.Text),
    sa.Column("code_challenge", sa.Text),
    sa.Column("spent", sa.Boolean, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False),
    sa.Index("ix_oauth_tokens_credential", "credential_id"),
    sa.Index("ix_oauth_tokens_expiry", "expires_at"),
)

oauth_devices = sa.Table(
    "oauth_devices",
    metadata,
    sa.Column("secret_hash", sa.Text, primary_key=True),
    sa.Column("user_code_hash", sa.Text, nullable=False, unique=True),
    sa.Column("client_id", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("approved", sa.Boolean),
    _reference("credential_id", "credentials", null=True),
    sa.Column("polled_at", sa.BigInteger, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False),
)

admin_audit = sa.Table(
    "admin_audit",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("tenant_id", sa.Text),
    sa.Column("details", sa.JSON, nullable=False),
)

server_state = sa.Table(
    "server_state",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)
