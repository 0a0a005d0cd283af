import sqlalchemy as sa

from keepwell_infra.sql import metadata
from keepwell_tenants.tables import owner_column

collections = sa.Table(
    "collections",
    metadata,
    owner_column(primary_key=True),
    sa.Column("epoch", sa.Text, nullable=False),
    sa.Column("seq", sa.BigInteger, nullable=False),
    sa.Column("memory_count", sa.BigInteger, nullable=False),
    sa.Column("passage_count", sa.BigInteger, nullable=False),
    sa.Column("durable_versions", sa.BigInteger, nullable=False),
    sa.Column("evidence_versions", sa.BigInteger, nullable=False),
)

_CURRENT = sa.text("valid_to IS NULL")
_CURRENT_KEYED = sa.text("valid_to IS NULL AND key IS NOT NULL")
_IN_SESSION = sa.text("slot IS NOT NULL")


def _partial(name: str, where: sa.TextClause, *columns: str, unique: bool = False) -> sa.Index:
    return sa.Index(
        name, "tenant_id", *columns, unique=unique, sqlite_where=where, postgresql_where=where
    )


# One row per version of a memory. `Version` describes the columns.
versions = sa.Table(
    "versions",
    metadata,
    owner_column(primary_key=True),
    sa.Column("serial", sa.BigInteger, primary_key=True),
    sa.Column("seq", sa.BigInteger, nullable=False),
    sa.Column("origin", sa.BigInteger, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("valid_from", sa.BigInteger, nullable=False),
    sa.Column("valid_to", sa.BigInteger),
    sa.Column("slot", sa.BigInteger),
    sa.Column("digest", sa.BigInteger, nullable=False),
    sa.Column("marks", sa.LargeBinary, nullable=False),
    sa.Column("passage_count", sa.Integer, nullable=False),
    sa.Column("namespace", sa.Text, nullable=False),
    sa.Column("key", sa.Text),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("tags", sa.Text, nullable=False),
    sa.Column("importance", sa.Double, nullable=False),
    sa.Column("pinned", sa.Boolean, nullable=False),
    sa.Column("author", sa.Text),
    sa.Column("author_id", sa.Text),
    sa.Column("session", sa.Text),
    sa.Column("occurred_at", sa.BigInteger, nullable=False),
    sa.Column("dated", sa.Boolean, nullable=False),
    sa.Column("expires_at", sa.BigInteger),
    sa.Column("stated_at", sa.BigInteger, nullable=False),
    sa.Column("uses", sa.BigInteger, nullable=False),
    sa.Column("text_id", sa.BigInteger, nullable=False),
    sa.Index("ix_versions_id", "tenant_id", "id", "version", unique=True),
    sa.Index("ix_versions_seq", "tenant_id", "seq", unique=True),
    _partial("ix_versions_listed", _CURRENT, "origin", "namespace", "expires_at"),
    _partial("ix_versions_digest", _CURRENT, "digest", "namespace", "kind"),
    _partial("ix_versions_key", _CURRENT_KEYED, "key", "namespace", unique=True),
    _partial("ix_versions_session", _IN_SESSION, "session", "namespace", "slot"),
    _partial("ix_versions_slot", _IN_SESSION, "slot"),
)

# `store.texts` says why these are apart. A cascading delete would move rows, so there is none.
_ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
texts = sa.Table(
    "texts",
    metadata,
    sa.Column("id", _ROW_ID, primary_key=True),
    sa.Column("tenant_id", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

spare_texts = sa.Table(
    "spare_texts",
    metadata,
    sa.Column("size", sa.Integer, primary_key=True),
    sa.Column("id", sa.BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

# `Passage` describes the columns. `point` is the passage's id in the index.
passages = sa.Table(
    "passages",
    metadata,
    owner_column(primary_key=True),
    sa.Column("point", sa.BigInteger, primary_key=True),
    sa.Column("start", sa.Integer, nullable=False),
    sa.Column("stop", sa.Integer, nullable=False),
    sa.Column("asks", sa.Boolean, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Column("bits", sa.LargeBinary, nullable=False),
    sa.Column("terms", sa.LargeBinary, nullable=False),
    sa.Column("tokens", sa.LargeBinary, nullable=False),
)

# How many current passages hold each term (its hash) and each model token (-1 - its id).
term_counts = sa.Table(
    "term_counts",
    metadata,
    owner_column(primary_key=True),
    sa.Column("term", sa.BigInteger, primary_key=True),
    sa.Column("holders", sa.Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Tells an index which points a delete removed.
tombstones = sa.Table(
    "tombstones",
    metadata,
    owner_column(primary_key=True),
    sa.Column("seq", sa.BigInteger, primary_key=True),
    sa.Column("serial", sa.BigInteger, nullable=False),
    sa.Column("passage_count", sa.Integer, nullable=False),
    sqlite_with_rowid=False,
)

links = sa.Table(
    "links",
    metadata,
    owner_column(primary_key=True),
    sa.Column("source", sa.BigInteger, primary_key=True),
    sa.Column("target", sa.BigInteger, primary_key=True),
    sa.Column("type", sa.Text, primary_key=True),
    sa.Column("strength", sa.Double, nullable=False),
    sa.Index("ix_links_target", "tenant_id", "target", "strength"),
    sqlite_with_rowid=False,
)

audit = sa.Table(
    "audit",
    metadata,
    owner_column(primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("at", sa.BigInteger, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("credential_id", sa.Text, nullable=False),
    sa.Column("client", sa.Text),
    sa.Column("details", sa.Text, nullable=False),
    sa.Index("ix_audit_at", "at"),
)
