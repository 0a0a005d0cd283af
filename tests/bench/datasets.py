"""The labelled data sets, read from a folder outside the project."""

import json
from dataclasses import dataclass
from pathlib import Path

FILES = {
    "turns": "locomo-turns.jsonl",
    "facts": "locomo-facts.jsonl",
    "preferences": "preferences.jsonl",
}


@dataclass
class Tenant:
    memories: list[dict]
    """Ready to be stored."""
    covers: list[set[str]]
    """For each memory, the evidence that it holds."""
    questions: list[dict]


def load(folder: Path, name: str) -> list[Tenant]:
    lines = (folder / FILES[name]).read_text(encoding="utf-8").splitlines()
    return [
        Tenant(
            [_fields(memory) for memory in tenant["memories"]],
            [set(memory["covers"]) for memory in tenant["memories"]],
            tenant["questions"],
        )
        for tenant in map(json.loads, lines)
    ]


def halves(tenants):
    """The tenants that weights are fitted on, and those held out."""
    return tenants[: len(tenants) // 2], tenants[len(tenants) // 2 :]


def recall(question, covered):
    evidence = set(question["evidence"])
    return len(evidence & set().union(*covered)) / len(evidence)


def _fields(memory):
    fields = {
        "content": memory["content"],
        "occurred_at": memory["at"],
        "session": memory["session"],
    }
    return {name: value for name, value in fields.items() if value is not None}
