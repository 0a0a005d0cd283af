"""Random stores, edits, expiries, deletes and restarts, checked against a dictionary."""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from keepwell.memories import erase, inspect, read, write
from keepwell.memories.models import Edit, Listing, NewMemory, Reference
from keepwell.retrieval.models import Search
from keepwell.retrieval.search import search_memories
from keepwell.services import open_services
from keepwell.settings import Settings
from keepwell_tenants.accounts import create_tenant
from keepwell_tenants.errors import ConflictError
from keepwell_tenants.scope import OWNER, Scope

WORDS = ["walrus", "saffron", "glacier", "trombone"]
words, namespaces = st.sampled_from(WORDS), st.sampled_from(["", "shop"])
choice = st.integers(0, 99)


@dataclass(frozen=True)
class Expected:
    texts: tuple[str, ...]
    """One for each version."""
    namespace: str
    key: str | None
    expired: bool = False


class Memories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.running = tempfile.TemporaryDirectory(), ExitStack()
        self.start()
        with self.services.database.write() as connection:
            self.scope = Scope(create_tenant(connection, "someone").id, "test", OWNER)
        self.model, self.moments = {}, []

    def start(self):
        self.services = self.running.enter_context(
            open_services(Settings(data_dir=self.folder.name))
        )

    def teardown(self):
        self.running.close()
        self.folder.cleanup()

    def run(self, use_case, *arguments):
        return use_case(self.services, self.scope, *arguments)

    def pick(self, number):
        return list(self.model)[number % len(self.model)]

    def revise(self, memory_id, text, **changes):
        old = self.model[memory_id]
        new = replace(old, **changes)
        if new != old or text != old.texts[-1]:
            self.model[memory_id] = replace(new, texts=(*old.texts, text))

    @rule(word=words, namespace=namespaces, key=st.sampled_from([None, "a", "b"]))
    def store(self, word, namespace, key):
        here = {i: m for i, m in self.model.items() if m.namespace == namespace}
        keyed = [i for i, m in here.items() if key and m.key == key]
        same = [i for i, m in here.items() if m.texts[-1] == word and not (key and m.key)]
        saved = self.run(write.store_memory, NewMemory(content=word, namespace=namespace, key=key))
        if keyed or same:
            assert saved.id in (keyed or same)
            self.revise(saved.id, word, key=key or here[saved.id].key, expired=False)
        else:
            assert saved.id not in self.model
            self.model[saved.id] = Expected((word,), namespace, key)

    @precondition(lambda self: self.model)
    @rule(number=choice, word=words, by_store=st.booleans())
    def edit_or_replace(self, number, word, by_store):
        memory_id = self.pick(number)
        if by_store:
            self.run(write.store_memory, NewMemory(content=word, replaces=memory_id))
        else:
            self.run(write.edit_memory, Reference(id=memory_id), Edit(content=word))
        self.revise(memory_id, word, expired=False)

    @precondition(lambda self: self.model)
    @rule(number=choice, namespace=namespaces)
    def move(self, number, namespace):
        memory_id = self.pick(number)
        moved, request = self.model[memory_id], (Reference(id=memory_id), Edit(namespace=namespace))
        taken = {(m.namespace, m.key) for i, m in self.model.items() if m.key and i != memory_id}
        if (namespace, moved.key) in taken:
            with pytest.raises(ConflictError):
                self.run(write.edit_memory, *request)
        else:
            self.run(write.edit_memory, *request)
            self.revise(memory_id, moved.texts[-1], namespace=namespace)

    @precondition(lambda self: self.model)
    @rule(number=choice, expired=st.booleans())
    def expire_or_revive(self, number, expired):
        memory_id = self.pick(number)
        edit = Edit(expires_at="2020-01-01" if expired else None)
        self.run(write.edit_memory, Reference(id=memory_id), edit)
        self.revise(memory_id, self.model[memory_id].texts[-1], expired=expired)

    @precondition(lambda self: self.model)
    @rule(number=choice)
    def delete(self, number):
        memory_id = self.pick(number)
        self.run(erase.delete_memory, Reference(id=memory_id))
        del self.model[memory_id]

    @rule()
    def restart(self):
        self.running.close()
        self.start()

    @rule(word=words, namespace=namespaces, moment=st.none() | choice)
    def search(self, word, namespace, moment):
        as_of, then = (
            (None, self.model) if moment is None else self.moments[moment % len(self.moments)]
        )
        expected = {
            i
            for i, m in then.items()
            if (m.texts[-1], m.namespace, m.expired) == (word, namespace, False) and i in self.model
        }
        for mode in ("keyword", "hybrid"):
            search = Search(query=word, namespace=namespace, as_of=as_of, mode=mode, limit=100)
            hits = self.run(search_memories, search).results
            assert {hit.id for hit in hits[: len(expected)]} == expected
            assert all(
                hit.content == then[hit.id].texts[-1] != word for hit in hits[len(expected) :]
            )

    @invariant()
    def lists_and_histories_agree(self):
        listed = self.run(read.list_memories, Listing(namespace="*")).items
        assert [item.id for item in listed] == [i for i, m in self.model.items() if not m.expired][
            ::-1
        ]
        for memory_id, expected in self.model.items():
            history = self.run(
                inspect.get_history, Reference(id=memory_id), inspect.HistoryListing()
            )
            assert tuple(each.content for each in reversed(history.items)) == expected.texts
        self.moments.append((datetime.now(UTC), dict(self.model)))


TestMemories = Memories.TestCase
TestMemories.settings = settings(max_examples=20, stateful_step_count=40)
