"""Where the text of a version lives, so that a delete can destroy every copy of it.

`secure_delete` is not enough. When SQLite rebalances a table it leaves copies of moved rows in the
gaps of pages, and about 1 deleted row in 600 survived there. So a row here never moves: it is only
appended, or overwritten in place by a value of the same size. A blanked row is used again.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from keepwell.store import scoped
from keepwell.store.tables import spare_texts, texts
from keepwell_infra.sql_types import among

_PAD = b"\xff"  # Never part of UTF-8.

_t, _s = texts.c, spare_texts.c
_APPEND = scoped.insert(texts).returning(_t.id)
_FIRST_SPARE = sa.select(_s.id).where(_s.size == sa.bindparam("wanted")).limit(1).scalar_subquery()
_CLAIM = (
    spare_texts.delete()
    .where(_s.size == sa.bindparam("wanted"), _s.id == _FIRST_SPARE)
    .returning(_s.id)
)
_REFILL = texts.update().where(_t.id == sa.bindparam("spare")).values(tenant_id=scoped.TENANT)
_SIZES = scoped.select(texts, "id", sa.func.length(_t.body)).where(among(_t.id, "ids"))
_BLANK = scoped.update(texts).where(_t.id == sa.bindparam("used"))
_OFFER = spare_texts.insert().values(id=sa.bindparam("used"), size=sa.bindparam("length"))


def keep(sql: scoped.TenantSql, content: str, metadata: str) -> int:
    body = content.encode() + _PAD + metadata.encode()
    body = body.ljust(_size_class(len(body)), _PAD)
    spare: int | None = sql.run(_CLAIM, wanted=len(body)).scalar()
    if spare is None:
        return int(sql.run(_APPEND, body=body).scalar_one())
    sql.run(_REFILL, spare=spare, body=body)
    return spare


def read(body: bytes) -> tuple[str, str]:
    """The content and the metadata."""
    content, _, metadata = body.partition(_PAD)
    return content.decode(), metadata.rstrip(_PAD).decode()


def destroy(sql: scoped.TenantSql, ids: Sequence[int]) -> None:
    sizes = sql.rows(_SIZES, ids=ids)
    nobody = "-" * len(sql.tenant_id)
    for used, size in sizes:
        sql.run(_BLANK, used=used, tenant_id=nobody, body=bytes(size))
    sql.run_many(_OFFER, ({"used": used, "length": size} for used, size in sizes))


def _size_class(size: int) -> int:
    """Rounded up by at most a quarter, so that a blanked row soon fits another text."""
    step = 1 << max(size.bit_length() - 3, 5)
    return -(-size // step) * step
