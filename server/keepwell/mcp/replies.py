"""Results as short text for an assistant."""

from keepwell.mcp.brevity import cut
from keepwell.memories.inspect import Related, Stats, Wholes
from keepwell.memories.models import Cleared, Deleted, Listing, Memory, NewMemory, Page, Saved
from keepwell.retrieval.models import Found, Hit, Search

NOTHING_FOUND = "No relevant memories found."


def saved(_request: object, result: Saved) -> str:
    verb = {"created": "Stored", "updated": "Updated", "unchanged": "Already stored"}[result.status]
    details = [
        f"id: {result.id}",
        *_labelled(team=result.team, key=result.key, namespace=result.namespace),
    ]
    return "\n".join([f"{verb}. [{', '.join(details)}, version {result.version}]", *_notes(result)])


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


def cleared(_request: object, result: Cleared) -> str:
    return f"Deleted {result.deleted} memories. {_counts(result.namespaces)}".strip()


def wholes(_request: object, result: Wholes) -> str:
    lines = []
    for memory in result.memories:
        lines.append(f"- {_entry(memory, f'version {memory.version}')}")
        lines += [
            f"   Version {past.version}, {past.valid_from:%Y-%m-%d} to {past.valid_to:%Y-%m-%d}: "
            f"{_indented(past.content)}"
            for past in memory.history
        ]
    missing = [f"Not found: {', '.join(result.not_found)}"] if result.not_found else []
    return "\n".join(lines + missing)


def related(_request: object, result: Related) -> str:
    lines = [
        f"- {_entry(each, f'{each.relationship_type}: {each.strength}')}" for each in result.results
    ]
    return "\n".join(lines) or "That memory has no related ones."


def stats(_request: object, result: Stats) -> str:
    return (
        f"{result.total} memories, and {result.expired} expired. {result.pinned} pinned.\n"
        f"By kind: {_counts(result.by_kind)}\nBy namespace: {_counts(result.by_namespace)}"
    )


def remembered_as_mcp_memory(draft: NewMemory, result: Saved) -> str:
    text = "(your text, without its secrets)" if result.redacted else _indented(cut(draft.content))
    return "\n".join([f"Remembered: {text}", f"[id: {result.id}]", *_notes(result)])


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


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name or '(global)'}: {count}" for name, count in counts.items())


def _notes(result: Saved) -> list[str]:
    notes = [f"Secrets were removed: {', '.join(result.redacted)}."] if result.redacted else []
    if result.similar is None:
        notes.append("Similar memories could not be looked up.")
    elif result.similar:
        notes.append("These similar memories also stay. If one is now wrong, update or delete it:")
        notes += [f"- {_indented(each.content)} [id: {each.id}]" for each in result.similar]
    return notes


def _labelled(**values: object) -> list[str]:
    return [f"{name}: {value}" for name, value in values.items() if value]


def _entry(memory: Memory, *more: str) -> str:
    details = [
        f"id: {memory.id}",
        str(memory.occurred_at.date()),
        memory.kind,
        *_labelled(
            team=memory.team_name,
            key=memory.key,
            namespace=memory.namespace,
            author=memory.author,
            tags=" ".join(memory.tags),
            importance=memory.importance,
            expires=memory.expires_at and memory.expires_at.date(),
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
