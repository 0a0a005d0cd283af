"""Use cases that change memories. Text is embedded first, so no transaction waits on the model."""

from collections.abc import Sequence

from keepwell.memories import statements
from keepwell.memories.models import (
    Deleted,
    Edit,
    NewMemories,
    NewMemory,
    Reference,
    Saved,
    SavedBatch,
)
from keepwell.memories.reach import locate, namespace_to_write
from keepwell.memories.sizes import check_sizes
from keepwell.services import Services
from keepwell.store.records import Statement, Version
from keepwell.store.writer import Writer
from keepwell.text.encoding import Passage, encode
from keepwell_tenants.errors import ConflictError, ForbiddenError, InvalidInputError
from keepwell_tenants.scope import Permission, Scope


def store_memory(services: Services, scope: Scope, draft: NewMemory) -> Saved:
    check_sizes(services.settings, draft)
    return _store_all(services, scope, [draft])[0]


def store_memories(services: Services, scope: Scope, batch: NewMemories) -> SavedBatch:
    """All are stored, or none."""
    services.settings.check("max_batch", "memories", len(batch.memories), "memories")
    for place, draft in enumerate(batch.memories):
        check_sizes(services.settings, draft, f"memories.{place}.")
    return SavedBatch(results=_store_all(services, scope, batch.memories))


def edit_memory(services: Services, scope: Scope, reference: Reference, edit: Edit) -> Saved:
    scope.require(Permission.WRITE)
    check_sizes(services.settings, edit)
    if not edit.model_fields_set:
        raise InvalidInputError("Give at least one field to change, such as content.")
    encoded = encode(services.model, edit.content) if edit.content else None
    with services.store.write(scope) as writer:
        previous = locate(writer, scope, reference)
        statement = statements.edited(edit, previous)
        return _revise(writer, previous, statement, encoded or writer.passages_of(previous))


def delete_memory(services: Services, scope: Scope, reference: Reference) -> Deleted:
    with services.store.write(scope) as writer:
        current = locate(writer, scope, reference)
        writer.erase(current)
    return Deleted(id=current.id, status="deleted")


def _store_all(services: Services, scope: Scope, drafts: Sequence[NewMemory]) -> list[Saved]:
    scope.require(Permission.WRITE)
    encoded = [encode(services.model, draft.content) for draft in drafts]
    with services.store.write(scope) as writer:
        held = writer.memory_count
        saved = [_store(writer, scope, *pair) for pair in zip(drafts, encoded, strict=True)]
        if writer.memory_count > max(held, limit := services.settings.max_memories):
            raise ForbiddenError(
                f"This would pass the limit of {limit:,} memories (KEEPWELL_MAX_MEMORIES). "
                f"Nothing was stored. Delete some first."
            )
    return saved


def _store(writer: Writer, scope: Scope, draft: NewMemory, encoded: Sequence[Passage]) -> Saved:
    namespace = namespace_to_write(scope, draft.namespace)
    if draft.replaces:
        previous: Version | None = locate(writer, scope, Reference(id=draft.replaces))
    else:
        previous = writer.with_key(draft.key).get(namespace) if draft.key else None
    if previous:
        statement = statements.restatement(draft, previous, writer.now)
        return _revise(writer, previous, statement, encoded)
    statement = statements.first_statement(draft, namespace, writer.now)
    return Saved.of(writer.add(statement, encoded), "created")


def _revise(
    writer: Writer, previous: Version, statement: Statement, encoded: Sequence[Passage]
) -> Saved:
    if statement == previous.statement:
        return Saved.of(previous, "unchanged")
    holder = writer.with_key(statement.key).get(statement.namespace) if statement.key else None
    if holder and holder.id != previous.id:
        raise ConflictError(f"key: memory {holder.id} already has that key in this namespace.")
    return Saved.of(writer.add(statement, encoded, previous), "updated")
