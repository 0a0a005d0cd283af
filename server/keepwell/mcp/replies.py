"""Results as short text for an assistant."""

from keepwell.mcp.brevity import cut
from keepwell.memories.models import Deleted, Listing, Memory, NewMemory, Page, Saved
from keepwell.retrieval.models import Found, Hit, Search

NOTHING_FOUND = "No relevant memories found."


def saved(_request: object, result: Saved) -> str:
    verb = {"created": "Stored", "updated": "Updated", "unchanged": "Already stored"}[result.status]
    details = [f"id: {result.id}", *_labelled(key=result.key, namespace=result.namespace)]
    return f"{verb}. [{', '.join(details)}, version {result.version}]"


def deleted(_request: object, result: Deleted) -> str:
    return f"Deleted. [id: {result.id}]"


def found(_search: Search, result: Found) -> str:
    lines = [
        f"{place}. {_entry(hit, f'score: {hit.score:.4f}', *_weakness(hit))}"
        for place, hit in enumerate(result.results, 1)
    ]
    return "\n".join([*(lines or [NOTHING_FOUND]), *_advice(result)])


def page(listing: Listing, result: Page) -> str:
    start = f" from number {listing.offset + 1}" if listing.offset else ""
    lines = [f"{len(result.items)} of {result.total} memories{start}, newest first."]
    lines += [f"- {_entry(memory)}" for memory in result.items]
    if result.next_cursor:
        lines.append(f'For more, pass cursor "{result.next_cursor}".')
    if not result.total and listing.namespace is None:
        lines.append('Pass namespace "*" to include every namespace.')
    return "\n".join(lines)


def remembered_as_mcp_memory(draft: NewMemory, result: Saved) -> str:
    return f"Remembered: {_indented(cut(draft.content))}\n[id: {result.id}]"


def found_as_mcp_memory(_search: Search, result: Found) -> str:
    lines = [
        f"{_indented(hit.content)} (score: {hit.score:.4f}) "
        f"[{', '.join([f'id: {hit.id}', str(hit.occurred_at.date()), *_weakness(hit)])}]"
        for hit in result.results
    ]
    return "\n".join(
        [*(["Found memories:", *lines] if lines else [NOTHING_FOUND]), *_advice(result)]
    )


def _indented(text: str) -> str:
    """So that no line of a memory can pass for another entry, or for a line of ours."""
    return "\n   ".join(text.splitlines())


def _labelled(**values: object) -> list[str]:
    return [f"{name}: {value}" for name, value in values.items() if value]


def _entry(memory: Memory, *more: str) -> str:
    details = [
        f"id: {memory.id}",
        str(memory.occurred_at.date()),
        memory.kind,
        *_labelled(
            key=memory.key,
            namespace=memory.namespace,
            author=memory.author,
            tags=" ".join(memory.tags),
            importance=memory.importance,
        ),
        *more,
    ]
    return f"{_indented(memory.content)}\n   [{', '.join(details)}]"


def _weakness(hit: Hit) -> list[str]:
    return ["weak match"] if hit.strength == "weak" else []


def _advice(result: Found) -> list[str]:
    advice = []
    if result.results and all(hit.strength == "weak" for hit in result.results):
        advice.append("These are only weak matches, and may be unrelated.")
    if result.other_namespaces:
        names = ", ".join(result.other_namespaces)
        advice.append(f"Other namespaces hold strong matches; pass one as namespace: {names}")
    return advice
