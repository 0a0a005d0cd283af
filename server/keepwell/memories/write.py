"""Use cases that store and edit. Text is embedded first, so no transaction waits on the model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from keepwell.memories import statements
from keepwell.memories.intake import admit, admitted
from keepwell.memories.models import (
    Edit,
    NewMemories,
    NewMemory,
    Reference,
    Saved,
    SavedBatch,
    SaveStatus,
)
from keepwell.memories.reach import holder_of, locate, namespace_to_write
from keepwell.memories.similar import link_similar
from keepwell.services import Services
from keepwell.store.records import Statement, Version
from keepwell.store.writer import Writer
from keepwell.text.encoding import Passage, encode
from keepwell_tenants.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
)
from keepwell_tenants.scope import Permission, Scope

_ACTIONS = {"created": "store", "updated": "update", "unchanged": "repeat"}


class _Outcome(NamedTuple):
    version: Version
    status: SaveStatus


def store_memory(services: Services, scope: Scope, draft: NewMemory) -> Saved:
    return _store_all(services, scope, [admit(services.settings, draft)])[0]


def store_memories(services: Services, scope: Scope, batch: NewMemories) -> SavedBatch:
    """All are stored, or none."""
    services.settings.check("max_batch", "memories", len(batch.memories), "memories")
    drafts = [
        admit(services.settings, draft, f"memories.{place}.")
        for place, draft in enumerate(batch.memories)
    ]
    return SavedBatch(results=_store_all(services, scope, drafts))


def edit_memory(services: Services, scope: Scope, reference: Reference, edit: Edit) -> Saved:
    if edit.team is not None:
        reference = reference.model_copy(update={"team": edit.team})
    scope = holder_of(services, scope, reference)
    scope.require(Permission.WRITE)
    edit, redacted = admit(services.settings, edit)
    if not edit.model_fields_set - {"expected_version", "team"}:
        raise InvalidInputError("Give at least one field to change, such as content.")
    encoded = encode(services.model, edit.content) if edit.content else None
    with services.store.write(scope) as writer:
        previous = locate(writer, admitted(services.settings, reference))
        if edit.expected_version not in (None, previous.version):
            raise ConflictError(
                f"expected_version: the memory is now at version {previous.version}. "
                f"Nothing was changed. Read it again, then repeat the edit."
            )
        restored = _version_to_restore(writer, previous, edit.restore_version)
        statement = statements.edited(edit, previous, restored, writer.now)
        restated = statement.content != previous.content
        encoded = encoded or writer.passages_of(restored or previous)
        outcome = _revise(writer, previous, statement, encoded, restated)
        _record(writer, [outcome])
    return _replies(services, scope, [outcome], [redacted])[0]


def _store_all(
    services: Services, scope: Scope, admitted_drafts: Sequence[tuple[NewMemory, list[str]]]
) -> list[Saved]:
    drafts, redacted = zip(*admitted_drafts, strict=True)
    targets = {scope.in_team(team) for team in {draft.team for draft in drafts}}
    if len(targets) > 1:
        raise InvalidInputError("team: a batch goes to one place, your own memory or one team's.")
    (scope,) = targets
    scope.require(Permission.WRITE)
    limit = services.settings.max_memories if scope.max_memories is None else scope.max_memories
    encoded = [encode(services.model, draft.content) for draft in drafts]
    with services.store.write(scope) as writer:
        held = writer.memory_count
        outcomes = [_store(writer, scope, *pair) for pair in zip(drafts, encoded, strict=True)]
        if writer.memory_count > max(held, limit):
            raise ForbiddenError(
                f"This would pass the limit of {limit:,} memories (KEEPWELL_MAX_MEMORIES). "
                f"Nothing was stored. Delete some first."
            )
        _record(writer, outcomes)
    return _replies(services, scope, outcomes, redacted)


def _store(writer: Writer, scope: Scope, draft: NewMemory, encoded: Sequence[Passage]) -> _Outcome:
    namespace = namespace_to_write(scope, draft.namespace)
    fresh = statements.first_statement(draft, namespace, writer.now)
    if draft.replaces:
        previous: Version | None = locate(writer, Reference(id=draft.replaces))
    else:
        keyed = writer.with_key(draft.key).get(namespace) if draft.key else None
        previous = keyed or writer.repeated_by(fresh)
    if previous is None:
        return _Outcome(writer.add(statements.signed(fresh, scope, None), encoded), "created")
    statement = statements.restatement(draft, previous, writer.now)
    if statement.content == previous.content != draft.content:
        encoded = writer.passages_of(previous)  # They mark places in the text that stays.
    return _revise(writer, previous, statement, encoded, restated=True)


def _revise(
    writer: Writer,
    previous: Version,
    statement: Statement,
    encoded: Sequence[Passage],
    restated: bool,
) -> _Outcome:
    statement = statements.signed(statement, writer.scope, previous)
    if statement == previous.statement:
        if restated:
            writer.mark_restated(previous)
        return _Outcome(previous, "unchanged")
    holder = writer.with_key(statement.key).get(statement.namespace) if statement.key else None
    if holder and holder.id != previous.id:
        raise ConflictError(f"key: memory {holder.id} already has that key in this namespace.")
    return _Outcome(writer.add(statement, encoded, previous, restated=restated), "updated")


def _version_to_restore(writer: Writer, current: Version, number: int | None) -> Version | None:
    if number is None:
        return None
    if number <= current.version and (found := writer.history(current.id, number + 1, 1)):
        return found[0]
    raise NotFoundError(
        f"restore_version: not found. This memory has versions 1 to {current.version}."
    )


def _record(writer: Writer, outcomes: Sequence[_Outcome]) -> None:
    for version, status in outcomes:
        writer.record(_ACTIONS[status], memory_id=version.id, version=version.version)


def _replies(
    services: Services, scope: Scope, outcomes: Sequence[_Outcome], redacted: Sequence[list[str]]
) -> list[Saved]:
    # A credential that only writes gets its links made, and is told nothing of them.
    reading = replace(scope, permissions=scope.permissions | {Permission.READ})
    similar = link_similar(services, reading, [outcome.version for outcome in outcomes])
    if not scope.allows(Permission.READ):
        similar = {}
    return [
        Saved(
            id=version.id,
            status=status,
            version=version.version,
            key=version.key,
            namespace=version.namespace or None,
            team=scope.team and scope.team.id,
            redacted=kinds,
            similar=None if similar is None else similar.get(version.serial, []),
        )
        for (version, status), kinds in zip(outcomes, redacted, strict=True)
    ]
