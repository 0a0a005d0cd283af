import re
from threading import current_thread, main_thread

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.dialects import postgresql

from keepwell.memories import erase, inspect, read, write
from keepwell.memories.models import Edit, Listing, NewMemory, Reference
from keepwell.retrieval.models import Search
from keepwell.retrieval.search import search_memories
from keepwell_infra.sql import metadata


def test_the_migrations_make_the_tables_that_the_code_describes(services):
    with services.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_commit_waits_for_the_disk(services):
    with services.database.write() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


@pytest.fixture
def statements(services, new_scope):
    """The SQL of one pass through the use cases."""
    scope, seen = new_scope(), {}

    def note(_connection, _cursor, sql, values, context, many):
        if context.compiled is not None and current_thread() is main_thread():  # Not a timed job.
            seen[sql] = context.compiled.statement, values[0] if many else values

    sa.event.listen(services.database.engine, "before_cursor_execute", note)
    for text in ("Hello", "Tea or coffee?", "Tea"):
        saved = write.store_memory(services, scope, NewMemory(content=text, session="s"))
    write.store_memory(services, scope, NewMemory(content="Likes tea", key="drink"))
    write.edit_memory(services, scope, Reference(key="drink"), Edit(tags=["a"]))
    for filters in ({}, {"tags": ["a"], "namespace": "*"}, {"kind": "fact", "after": "2020-01-01"}):
        read.list_memories(services, scope, Listing(**filters))
        for query in ("tea", "zzz"):
            search_memories(services, scope, Search(query=query, **filters))
    write.store_memory(services, scope, NewMemory(content="Loves tea"))
    inspect.get_related(services, scope, Reference(key="drink"), inspect.LinkListing())
    erase.delete_memory(services, scope, Reference(id=saved.id))
    write.store_memory(services, scope, NewMemory(content="Tea"))
    services.store.backlog.flush()
    sa.event.remove(services.database.engine, "before_cursor_execute", note)
    assert len(seen) > 20
    return seen


def test_every_table_is_reached_by_an_index_that_starts_with_the_tenant(services, statements):
    with services.database.read() as connection:
        for sql, (_, values) in statements.items():
            for *_, step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values):
                assert not re.match("SCAN (spare_)?texts", step)
                if re.match("SCAN|SEARCH", step) and not re.search("json_each|tenants|texts", step):
                    narrowing = "" if "count(*)" in sql else " AND"
                    whole = "collections" in step
                    assert whole or f"(tenant_id=?{narrowing}" in step, f"{step}\n{sql}"


def test_no_statement_needs_sqlite(statements):
    for statement, _ in statements.values():
        if statement.is_select or statement.is_delete:
            assert "json_each" not in str(statement.compile(dialect=postgresql.dialect()))


def test_deleting_every_memory_returns_the_statistics_to_nothing(services, new_scope):
    scope = new_scope()
    for text in ("Likes tea", "Likes coffee. " * 90):
        write.store_memory(services, scope, NewMemory(content=text, key="drink", tags=["a"]))
    write.edit_memory(services, scope, Reference(key="drink"), Edit(tags=["b"]))
    erase.delete_memory(services, scope, Reference(key="drink"))
    with services.database.read() as connection:
        for table in ("versions", "passages", "term_counts", "links"):
            assert connection.exec_driver_sql(f"SELECT * FROM {table}").all() == []
        counts = "SELECT memory_count, passage_count FROM collections"
        assert connection.exec_driver_sql(counts).all() == [(0, 0)]
