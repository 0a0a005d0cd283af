"""The size limits. Each is a setting, and a refusal names both the field and the setting."""

from pydantic import BaseModel, Field

from keepwell_tenants.errors import InvalidInputError


class Limits(BaseModel, frozen=True):
    max_body_bytes: int = Field(1_000_000, ge=1024, description="Bytes in a request body.")
    max_memory_chars: int = Field(
        100_000, ge=1, le=10_000_000, description="Characters in a memory."
    )
    max_query_chars: int = Field(4_000, ge=1, description="Characters in a query.")
    max_namespace_chars: int = Field(128, ge=1, description="Characters in a namespace.")
    max_key_chars: int = Field(256, ge=1, description="Characters in a key, author or session.")
    max_tags: int = Field(20, ge=1, le=500, description="Tags on a memory or in a filter.")
    max_tag_chars: int = Field(64, ge=1, description="Characters in a tag.")
    max_metadata_bytes: int = Field(16_384, ge=2, description="Bytes of metadata, as JSON.")
    max_metadata_depth: int = Field(8, ge=1, le=64, description="Levels of nesting in metadata.")
    max_batch: int = Field(1_000, ge=1, description="Memories in one batch.")
    max_search_results: int = Field(100, ge=10, description="The largest `limit` of a search.")
    max_page: int = Field(1_000, ge=50, description="The largest `limit` of a list.")
    max_memories: int = Field(1_000_000, ge=1, description="Memories per tenant.")
    max_teams: int = Field(20, ge=0, description="Teams that one person is in.")
    max_streams: int = Field(20, ge=1, description="Open streams per user.")

    def check(self, setting: str, field: str, size: int, unit: str = "") -> None:
        if size > (limit := getattr(self, setting)):
            amount = f"{size:,} {unit}".rstrip()
            raise InvalidInputError(
                f"{field}: {amount} is over the limit of {limit:,} (KEEPWELL_{setting.upper()})."
            )
