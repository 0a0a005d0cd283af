"""Keeping replies small, since all of a reply goes into the assistant's context."""

from typing import Any

from pydantic import BaseModel

from keepwell.memories.models import Memory
from keepwell.retrieval.models import Hit
from keepwell.text import passages

# Claude Code warns at 10,000 tokens of output and cuts at 25,000.
_CHARS_PER_REPLY = 20_000
_CHARS_PER_MEMORY = 4_000
_READ_IT_ALL = "get_memories gives all of it"
_OMITTED = {"__all__": {"passage", "created_at", "updated_at"}}


def shorten[M: Memory](memories: list[M]) -> list[M]:
    """A long memory gives way to the passage that matched, or else to its opening."""
    room = min(_CHARS_PER_MEMORY, _CHARS_PER_REPLY // max(len(memories), 1))
    return [_shortened(memory, max(room, passages.MAX_CHARACTERS)) for memory in memories]


def cut(text: str) -> str:
    return text if len(text) <= _CHARS_PER_MEMORY else f"{text[:_CHARS_PER_MEMORY]} …"


def structured(result: BaseModel) -> dict[str, Any]:
    omitted = {"results": _OMITTED, "items": _OMITTED}
    return result.model_dump(mode="json", exclude_none=True, exclude=omitted)


def _shortened[M: Memory](memory: M, room: int) -> M:
    if memory.metadata and len(str(memory.metadata)) > room // 2:
        memory = memory.model_copy(update={"metadata": {"omitted": _READ_IT_ALL}})
    if len(memory.content) <= room:
        return memory
    part = memory.passage if isinstance(memory, Hit) else memory.content[:room]
    note = f"[part of {len(memory.content):,} characters; {_READ_IT_ALL}]"
    return memory.model_copy(update={"content": f"{part} … {note}"})
