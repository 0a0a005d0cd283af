"""SQL is the truth: whatever happens to the process or the index, no acknowledged save is lost."""

import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import pytest

from keepwell.memories.models import NewMemories, NewMemory
from keepwell.memories.write import store_memories, store_memory
from keepwell.retrieval.models import Search
from keepwell.retrieval.search import search_memories
from keepwell_infra.errors import ModelError, VectorIndexError
from tests.harness import Server, wait_for
from tests.samples import NOTES


def test_after_kill_9_during_writes_every_acknowledged_save_is_listed_and_found(tmp_path):
    acknowledged, numbers = {}, itertools.count(1000)

    def write(user):
        with suppress(httpx2.TransportError):
            for number in itertools.islice(numbers, 500):
                text = f"Locker {number} holds parcel P{number}"
                acknowledged[user.store(text)] = text
                user.search(text)  # So that the index has unflushed changes too.

    with Server(tmp_path) as server, ThreadPoolExecutor(4) as pool:
        user = server.new_user()
        for goal in (20, 70, 130):
            writers = [pool.submit(write, user) for _ in range(4)]
            wait_for(lambda goal=goal: len(acknowledged) >= goal)
            server.kill()
            for writer in writers:
                writer.result()
            server.start()
            assert set(user.listed()) >= set(acknowledged.values())
            assert all(user.search(text)[0]["id"] == key for key, text in acknowledged.items())


def test_a_cleanly_closed_shard_is_reused_and_catches_up(tmp_path):
    with Server(tmp_path) as server:
        user = server.new_user()
        ids = user.store_all(NOTES)
        user.search("anything")
        segments = server.data_dir / "index" / user.id / "segments"
        before = list(segments.iterdir())
        user.delete(ids[0])
        user.store("Plays the oboe")
        for _ in range(3):
            server.restart()
            assert user.found("oboe")[0] == "Plays the oboe"
            assert user.found("penicillin", mode="keyword") == []
        assert list(segments.iterdir()) == before


def found(services, scope, query, **fields):
    results = search_memories(services, scope, Search(query=query, **fields)).results
    return [hit.content for hit in results]


def fill(services, scope):
    store_memories(services, scope, NewMemories(memories=[{"content": note} for note in NOTES]))
    assert found(services, scope, "beagle")[0] == NOTES[3]


def break_model(services, monkeypatch):
    def fail(*_arguments):
        raise RuntimeError

    monkeypatch.setattr(services.model._model, "onnx_embed", fail)


def overwrite(pattern, junk):
    def damage(folder):
        (path,) = folder.glob(pattern)
        with path.open("r+b" if junk else "wb") as file:
            file.write(junk)

    return damage


# Edge loads the last three without an error.
@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        overwrite("seal.json", b"{"),
        overwrite("edge_config.json", b""),
        overwrite("**/mutable_id_tracker.mappings", b""),
        overwrite("**/vector_storage-sparse/deleted/flags_a.dat", b"\xff" * 99),
        overwrite("**/chunk_0.mmap", b"\xa7" * 9999),
    ],
)
def test_a_damaged_shard_is_rebuilt_without_the_model(services, new_scope, monkeypatch, damage):
    scope = new_scope()
    for each in (scope, new_scope(), new_scope()):  # The last two push the first out.
        fill(services, each)
    damage(services.settings.data_dir / "index" / scope.tenant_id)
    with monkeypatch.context() as patch:
        break_model(services, patch)
        assert found(services, scope, "beagle", mode="keyword") == [NOTES[3]]
    assert found(services, scope, "which medicines must I avoid?")[0] == NOTES[0]


def test_a_shard_deleted_while_open_is_rebuilt(services, new_scope):
    scope = new_scope()
    fill(services, scope)
    shutil.rmtree(services.settings.data_dir / "index")
    store_memory(services, scope, NewMemory(content="Plays the oboe"))
    for _ in range(2):
        assert found(services, scope, "oboe")[0] == "Plays the oboe"
        assert found(services, scope, "beagle")[0] == NOTES[3]
        fill(services, new_scope())
        fill(services, new_scope())


def test_an_index_that_cannot_be_built_is_an_error_and_not_an_empty_answer(services, new_scope):
    scope = new_scope()
    obstacle = services.settings.data_dir / "index" / scope.tenant_id
    obstacle.touch()
    saved = store_memory(services, scope, NewMemory(content="Plays the oboe"))
    assert saved.similar is None
    with pytest.raises(VectorIndexError):
        found(services, scope, "oboe")
    obstacle.unlink()
    assert found(services, scope, "oboe") == ["Plays the oboe"]


def test_a_failing_model_fails_the_save(services, new_scope, monkeypatch):
    break_model(services, monkeypatch)
    with pytest.raises(ModelError):
        store_memory(services, new_scope(), NewMemory(content="Gate code is 4417"))


def test_a_database_restored_from_a_copy_does_not_trust_the_newer_index(tmp_path):
    with Server(tmp_path) as server:
        user, database = server.new_user(), server.data_dir / "keepwell.db"
        user.store("Plays the oboe")
        server.stop()
        copy = database.read_bytes()
        server.start()
        user.store("Keeps bees")
        server.stop()
        database.write_bytes(copy)
        server.start()
        user.store("Allergic to penicillin", namespace="health")
        assert user.found("penicillin", namespace="health") == ["Allergic to penicillin"]
