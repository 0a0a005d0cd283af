"""A bounded set of open shards. Each costs a thread, memory maps and some 20 ms to open."""

import tempfile
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from keepwell_infra.edge.shard import Shard
from keepwell_infra.errors import VectorIndexError
from keepwell_infra.periodic import repeating

_IDLE_SECONDS = 10.0


@dataclass
class _Seat:
    shard: Shard
    lock: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0
    last_used: float = 0.0


class EdgeIndexes:
    def __init__(
        self, folder: Path, dimensions: int, indexed_numbers: Sequence[str], max_open: int
    ) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._dimensions = dimensions
        self._indexed_numbers = indexed_numbers
        self._max_open = max_open
        self._seats: OrderedDict[str, _Seat] = OrderedDict()  # Least recently used first.
        self._lock = threading.Lock()
        self._jobs = ExitStack()
        self._jobs.enter_context(repeating("flush shards", _IDLE_SECONDS / 2, self._flush_idle))

    @contextmanager
    def open(self, name: str) -> Iterator[Shard]:
        with self._borrow(name) as seat:
            seat.shard.load()
            seat.last_used = time.monotonic()
            with self._lock:
                self._seats.move_to_end(name)
            yield seat.shard
        self._evict()

    def drop(self, name: str) -> None:
        with self._borrow(name) as seat:
            seat.shard.destroy()

    def check(self) -> None:
        try:
            self._folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise VectorIndexError(f"The index folder is unusable: {error.strerror}.") from error

    def close(self) -> None:
        self._jobs.close()
        for name in list(self._seats):
            self._close(name)

    @contextmanager
    def _borrow(self, name: str) -> Iterator[_Seat]:
        with self._lock:
            if name not in self._seats:
                shard = Shard(self._folder / name, self._dimensions, self._indexed_numbers)
                self._seats[name] = _Seat(shard)
            seat = self._seats[name]
            seat.users += 1
        try:
            with seat.lock:
                yield seat
        finally:
            with self._lock:
                seat.users -= 1
                if not seat.users and seat.shard.mark is None:
                    del self._seats[name]

    def _evict(self) -> None:
        with self._lock:
            excess = len(self._seats) - self._max_open
            if excess <= 0:
                return
            unused = [name for name, seat in self._seats.items() if not seat.users]
        for name in unused[:excess]:
            self._close(name)

    def _close(self, name: str) -> None:
        # A shard that fails to close has logged why, and is rebuilt when next needed.
        with self._borrow(name) as seat, suppress(VectorIndexError):
            seat.shard.close()

    def _flush_idle(self) -> None:
        """A flush holds the GIL, so it waits until the shard's user has gone quiet."""
        quiet_since = time.monotonic() - _IDLE_SECONDS
        with self._lock:
            seats = list(self._seats.items())
        for name, seat in seats:
            if seat.shard.unsealed and seat.last_used < quiet_since:
                with self._borrow(name) as borrowed, suppress(VectorIndexError):
                    borrowed.shard.flush()
