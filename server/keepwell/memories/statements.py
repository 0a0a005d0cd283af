"""Turning the fields of a request into the statement that is stored."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from keepwell.memories.models import Edit, NewMemory
from keepwell.memories.sizes import metadata_json
from keepwell.store.kinds import Kind
from keepwell.store.records import (
    GLOBAL,
    STATEMENT_FIELDS,
    Statement,
    Version,
    join_tags,
)
from keepwell.text.terms import canonical
from keepwell_infra.clock import to_instant
from keepwell_tenants.scope import Scope

_STORED_FORMS: dict[str, Callable[[Any], Any]] = {
    "tags": join_tags,
    "metadata": metadata_json,
    "occurred_at": to_instant,
    "expires_at": to_instant,
}


def first_statement(draft: NewMemory, namespace: str, now: int) -> Statement:
    kind = Kind.TURN if draft.session else Kind.FACT
    defaults = replace(_plain(draft.content, now), namespace=namespace, kind=kind)
    return replace(defaults, **_given(draft))


def restatement(draft: NewMemory, previous: Version, now: int) -> Statement:
    """Stored over an existing memory. Fields not given stay, but not the dates of an old text."""
    if canonical(draft.content) == canonical(previous.content):
        return replace(replace(_revived(previous, now), **_given(draft)), content=previous.content)
    undated = replace(previous.statement, occurred_at=now, dated=False, expires_at=None)
    return replace(undated, **_given(draft))


def edited(edit: Edit, current: Version, restored: Version | None, now: int) -> Statement:
    # Whoever rewrites an expired memory wants it back.
    basis = _revived(restored or current, now) if restored or edit.content else current.statement
    defaults = _plain(basis.content, current.created_at)
    cleared = {name for name in edit.model_fields_set if getattr(edit, name) is None}
    if "occurred_at" in cleared:
        cleared.add("dated")
    resets = {name: getattr(defaults, name) for name in cleared.intersection(STATEMENT_FIELDS)}
    return replace(basis, **resets, **_given(edit))


def signed(statement: Statement, scope: Scope, previous: Version | None) -> Statement:
    """In a team, the author is whoever wrote the text, whatever the request says."""
    if scope.team is None:
        return statement
    if previous and previous.content == statement.content:
        return replace(statement, author=previous.author, author_id=previous.author_id)
    return replace(statement, author=scope.actor_name, author_id=scope.actor_id)


def _revived(version: Version, now: int) -> Statement:
    statement = version.statement
    return replace(statement, expires_at=None) if statement.expired(now) else statement


def _plain(content: str, now: int) -> Statement:
    """Every field at its default."""
    return Statement(
        content=content,
        namespace=GLOBAL,
        kind=Kind.FACT,
        occurred_at=now,
        dated=False,
        key=None,
        tags=join_tags([]),
        importance=0.5,
        pinned=False,
        author=None,
        author_id=None,
        session=None,
        expires_at=None,
        metadata="{}",
    )


def _given(request: NewMemory | Edit) -> dict[str, Any]:
    given = {
        name: _STORED_FORMS[name](value) if name in _STORED_FORMS else value
        for name in request.model_fields_set.intersection(STATEMENT_FIELDS)
        if (value := getattr(request, name)) is not None
    }
    return given | {"dated": True} if "occurred_at" in given else given
