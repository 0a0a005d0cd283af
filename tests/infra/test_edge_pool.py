import numpy as np
import psutil

from keepwell_infra.edge import pool, seal
from keepwell_infra.edge.pool import EdgeIndexes
from keepwell_infra.index import Filter, Lookup, Mark, Point
from tests.harness import wait_for

VECTOR = np.ones(4, np.float32)


def put(indexes, name, point_id):
    with indexes.open(name) as index:
        index.reset("epoch")
        index.apply([Point(point_id, VECTOR, {1: 1.0}, [], {})], [], 1)


def test_only_a_bounded_set_stays_open_and_the_rest_reopen_whole(tmp_path):
    indexes = EdgeIndexes(tmp_path, 4, [], max_open=3)
    for number in range(12):
        put(indexes, f"shard{number}", number)
    mapped = {m.path for m in psutil.Process().memory_maps() if m.path.startswith(str(tmp_path))}
    assert len({path.removeprefix(f"{tmp_path}/").partition("/")[0] for path in mapped}) == 3
    for number in range(12):
        with indexes.open(f"shard{number}") as index:
            assert index.mark == Mark("epoch", 1)
            assert index.search([Lookup(VECTOR, Filter(), 5)]) == [[number]]
    indexes.close()


def test_the_mark_is_saved_once_an_idle_shard_has_been_flushed(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0.2)
    indexes = EdgeIndexes(tmp_path, 4, [], max_open=3)
    put(indexes, "a", 1)
    assert wait_for(lambda: seal.read(tmp_path / "a")) == Mark("epoch", 1)
    with indexes.open("a") as index:
        index.apply([], [1], 2)
        assert seal.read(tmp_path / "a") is None
    indexes.close()
