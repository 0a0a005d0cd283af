"""Requests and replies. MCP's schemas and the OpenAPI specification are made from these."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import from_json

from keepwell.memories.fields import (
    Fraction,
    Input,
    KindName,
    Label,
    Moment,
    MomentOrEndOfDay,
    Namespace,
    NamespaceOrAll,
    Tags,
    TeamName,
    Text,
)
from keepwell.store.kinds import Kind
from keepwell.store.records import Version, split_tags
from keepwell_infra.clock import to_datetime
from keepwell_tenants.scope import Scope


class MemoryFields(Input):
    key: Label = Field(None, description="A stable name. Storing under it again updates it.")
    kind: KindName = None
    namespace: Namespace | None = Field(
        None, description='Usually the project. "" is global, for facts about the person.'
    )
    tags: Tags | None = None
    importance: Fraction | None = None
    pinned: bool | None = None
    author: Label = None
    session: Label = Field(None, description="The conversation that this is a part of.")
    occurred_at: Moment = Field(None, description="When it happened, if not now (ISO 8601).")
    expires_at: Moment = Field(None, description="When it stops being true (ISO 8601).")
    metadata: dict[str, Any] | None = None
    team: TeamName = Field(None, description="Share it with this team (name or id).")


class NewMemory(MemoryFields):
    content: Text = Field(description="One self-contained statement.")
    replaces: Label = Field(None, description="The id of a memory that this one supersedes.")


class NewMemories(Input):
    memories: list[NewMemory] = Field(min_length=1, fail_fast=True)


class Edit(MemoryFields):
    """Only the fields given change. `null` returns a field to its default."""

    content: Text | None = None
    expected_version: int | None = Field(
        None, ge=1, description="Refuse the edit unless the memory is at this version."
    )
    restore_version: int | None = Field(
        None, ge=1, description="Bring back this earlier version, as a new one."
    )


class Reference(Input):
    """Names one memory: by id, or by key within a namespace."""

    id: Label = None
    key: Label = None
    namespace: Namespace | None = None
    team: TeamName = None


class Filters(Input):
    team: TeamName = Field(None, description='Only this team\'s (name or id). "" is only your own.')
    namespace: NamespaceOrAll | None = Field(
        None, description='Only this one. "*" is all; "" is the global memories.'
    )
    tags: Tags | None = Field(None, description="Any may match.")
    kind: KindName = None
    author: Label = None
    min_importance: Fraction | None = None
    after: Moment = Field(None, description="Happened at or after this ISO date or time.")
    before: Moment = Field(None, description="Happened before this ISO date or time.")
    as_of: MomentOrEndOfDay = Field(None, description="What was believed at this ISO date or time.")


class Listing(Filters):
    limit: int = Field(50, ge=1)
    cursor: str | None = Field(
        None, pattern=r"^[0-9]{0,18}$", description="The last page's next_cursor."
    )
    offset: int = Field(0, ge=0, le=2**31)
    include_expired: bool = False


class TrailListing(Input):
    limit: int = Field(50, ge=1)
    cursor: str | None = Field(
        None, pattern=r"^([0-9a-f]{32})?$", description="The last page's next_cursor."
    )


class Clear(Input):
    team: TeamName = Field(None, description="Clear this team's memories, not your own.")
    confirm: bool = Field(description="Must be true.")
    namespace: NamespaceOrAll | None = Field(
        None, description="Only this one. Without it: this connection's home, or else everything."
    )


class Memory(BaseModel):
    id: str
    content: str
    key: str | None
    kind: Kind
    namespace: str | None
    tags: list[str]
    importance: float
    pinned: bool
    author: str | None
    author_id: str | None = Field(description="In a team: the member who wrote the text.")
    team: str | None = Field(description="The id of the team that holds it. Null for your own.")
    team_name: str | None
    session: str | None
    metadata: dict[str, Any]
    version: int
    occurred_at: datetime
    expires_at: datetime | None
    created_at: datetime
    updated_at: datetime


SaveStatus = Literal["created", "updated", "unchanged"]


class Neighbour(BaseModel):
    id: str
    key: str | None
    content: str = Field(description="Its first 200 characters.")
    similarity: float


class Saved(BaseModel):
    id: str
    status: SaveStatus
    version: int
    key: str | None
    namespace: str | None
    team: str | None
    redacted: list[str] = Field(description="The kinds of secret that were removed.")
    similar: list[Neighbour] | None = Field(
        description="Close memories in the namespace. Null if they could not be looked up."
    )


class SavedBatch(BaseModel):
    results: list[Saved] = Field(description="In the order of the request.")


class Deleted(BaseModel):
    id: str
    status: Literal["deleted"]


class Cleared(BaseModel):
    deleted: int
    namespaces: dict[str, int] = Field(description='How many in each. "" is the global memories.')


class Stretch(BaseModel):
    """A page without the count, for a caller that walks through all of them."""

    items: list[Memory]
    next_cursor: str | None


class Page(Stretch):
    total: int


def memory_fields(version: Version, scope: Scope) -> dict[str, Any]:
    return {
        "id": version.id,
        "content": version.content,
        "key": version.key,
        "kind": version.kind,
        "namespace": version.namespace or None,
        "tags": split_tags(version.tags),
        "importance": version.importance,
        "pinned": version.pinned,
        "author": version.author,
        "author_id": version.author_id,
        "team": scope.team and scope.team.id,
        "team_name": scope.team and scope.team.name,
        "session": version.session,
        "metadata": from_json(version.metadata),
        "version": version.version,
        "occurred_at": to_datetime(version.occurred_at),
        "expires_at": None if version.expires_at is None else to_datetime(version.expires_at),
        "created_at": to_datetime(version.created_at),
        "updated_at": to_datetime(version.valid_from),
    }


def to_memory(version: Version, scope: Scope) -> Memory:
    return Memory(**memory_fields(version, scope))
